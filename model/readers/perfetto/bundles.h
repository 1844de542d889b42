/* The kernel's events, which come in bundles of one CPU's. */
#pragma once

#include "readers/perfetto/layouts.h"

typedef struct WlBundles WlBundles;

WlBundles *wl_bundles_new(WlBuilder *builder, WlSpool *spool, WlLayouts *layouts, WlClocks *clocks);
void wl_bundles_free(WlBundles *self);

/* Returns whether it was whole. */
gboolean wl_bundles_read(WlBundles *self, const WlSequence *sequence, const WlProtoField *bundle);
/* Bundles may be missing here. */
void wl_bundles_interrupt(WlBundles *self);
void wl_bundles_take_kernel_stats(WlBundles *self, const WlProtoField *ftrace_stats);
void wl_bundles_take_buffer_stats(WlBundles *self, const WlProtoField *trace_stats);
/* That of their times, or 0 if there were none. `name` is set if ftrace alone has it. */
guint32 wl_bundles_clock(const WlBundles *self, const char **name);
/* Finishes the spool too. */
gboolean wl_bundles_finish(WlBundles *self, GError **error);
