/* Traces as text: ftrace's, `trace-cmd report`'s, `perf script`'s, and a script's lines. */
#pragma once

#include "readers/common/builder.h"

/* Text has no signature: this fails with WL_ERROR_NOT_A_TRACE if it finds no events. */
gboolean wl_text_read(WlBuilder *builder, const WlFile *file, GError **error);
gboolean wl_text_holds_script_lines(const WlFile *file);
/* Adds a script's lines to the trace read so far, as a buffer called `name`. */
gboolean wl_text_read_overlay(WlBuilder *builder, const WlFile *file, const char *name,
                              GError **error);
