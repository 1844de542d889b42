/* CTF, as LTTng and `perf data convert` write it, through libbabeltrace2. */
#pragma once

#include "readers/common/builder.h"

/* Recognises a trace's metadata file, which stands for its folder. */
gboolean wl_ctf_recognise(const guint8 *head, gsize size);
gboolean wl_ctf_read(WlBuilder *builder, GError **error);
/* Reads all the traces in and under the folder as one. */
gboolean wl_ctf_read_folder(WlBuilder *builder, GError **error);
