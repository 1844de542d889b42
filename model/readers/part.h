/* Loading a part of a file that is too large for memory: what is kept, and what the user is told.
 */
#pragma once

#include "readers/common/builder.h"

/* Whether it is plain from its size that the file will not fit. `file` is NULL for a folder. */
gboolean wl_part_is_needed(const WlFile *file, const WlJob *job);
/* Before any stream is added. */
void wl_part_choose(WlBuilder *builder, WlRange part);
/* Once the trace is finished. */
void wl_part_describe(WlBuilder *builder, WlRange part);
/* Adds to an error about memory how to go on. */
void wl_part_suggest(const WlBuilder *builder, GError **error);
