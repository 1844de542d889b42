/* Named spans that nest, such as markers and calls: one track of steps for each depth. */
#pragma once

#include "base/names.h"
#include "tracks/steps.h"

/* The classes of a nest's spans, whose payload is a WlName. */
typedef enum {
    WL_SPAN_NONE,
    WL_SPAN_WHOLE,
    WL_SPAN_CUT,  /* Its end was not seen, so its length is unknown. */
    WL_SPAN_PART, /* Only a part of it lies on this track. */
} WlSpanClass;

/* Starts zeroed. */
typedef struct {
    WlSteps *levels;
    guint n_levels;
    guint depth; /* While building: how many spans are open. */
} WlNest;

void wl_nest_clear(WlNest *nest);
/* The track at `level`, made if need be, for spans that overlap without nesting. */
WlSteps *wl_nest_level(WlNest *nest, guint level);
/* Spans deeper than WL_MAX_NESTING are counted but not kept; returns FALSE for those. */
gboolean wl_nest_begin(WlNest *nest, WlTime time, WlName name);
/* Ends the innermost span. Returns the track whose last but one step it is, or NULL if none. */
const WlSteps *wl_nest_end(WlNest *nest, WlTime time, WlSpanClass how);
/* Ends the span that is open on a track. */
void wl_span_end(WlSteps *track, WlTime time, WlSpanClass how);
