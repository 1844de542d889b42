/* Spans and counters that programs wrote to trace_marker. */
#pragma once

#include "trackers/facts.h"

typedef struct WlMarkers WlMarkers;

WlMarkers *wl_markers_new(WlTrace *trace);
void wl_markers_free(WlMarkers *self);
/* `may_be_lost` is whether markers like it are missing where a CPU is blind. */
void wl_markers_feed(WlMarkers *self, const WlTrackedEvent *event, WlTask *writer,
                     gboolean may_be_lost);
/* As B| and E| do. */
void wl_markers_begin(WlMarkers *self, WlTask *task, WlTime time, WlName name,
                      gboolean may_be_lost);
void wl_markers_end(WlMarkers *self, WlTask *task, WlTime time, WlSpanClass how,
                    gboolean may_be_lost);
/* Returns how many markers had to be left out, being too deep or too large. */
guint64 wl_markers_finish(WlMarkers *self);
