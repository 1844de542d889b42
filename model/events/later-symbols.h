/* Names for the frames that the recorder could not resolve, from files that the user points to. */
#pragma once

#include "trace.h"

/* NULL if there are no such files. `address` is as linked, unless it `is_offset` into the file. */
const WlCode *wl_find_code_later(const WlTrace *trace, const char *path, const char *build_id,
                                 guint64 address, gboolean is_offset);
/* Where to look, for this process and those that it starts. Before any thread exists. */
void wl_choose_symbols(GStrv folders, gboolean asks_debuginfod);
