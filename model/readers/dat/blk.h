/*
 * The blk tracer publishes no format. It records struct blk_io_trace, or since Linux 6.19 struct
 * blk_io_trace2, with the common fields over the first two words.
 */
#pragma once

#include "readers/ftrace/formats.h"

/* Call once the file's own formats are read. */
void wl_blk_add_format(WlFtrace *ftrace, WlBuilder *builder);
/* Call once the events are added: the records say which structure they are, whatever the format. */
void wl_blk_settle_format(WlFtrace *ftrace, WlBuilder *builder);
