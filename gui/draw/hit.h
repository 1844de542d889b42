/* What lies under the pointer in a row. */
#pragma once

#include "canvas.h"
#include "row-kinds.h"

/* Starts as WL_HIT_INIT. */
struct WlHit {
    WlRange span; /* WL_NO_RANGE if there is nothing. */
    guint32 task; /* Or WL_NO_TASK. */
    gboolean is_wait, is_point;
    gboolean is_explainable; /* A click asks why the task's span took so long. */
    WlWait wait;
    WlLatencyKind kind;
    char *title, *text; /* Plain text for a tooltip; may be NULL. */
};

#define WL_HIT_INIT                                          \
    {                                                        \
        .span = {WL_NO_TIME, WL_NO_TIME}, .task = WL_NO_TASK \
    }

void wl_hit_clear(WlHit *hit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlHit, wl_hit_clear)
/* Adds a line to the tooltip. */
void wl_hit_add_line(WlHit *hit, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Sets the span, within the trace, and adds a line with its start. */
void wl_hit_set_span(WlHit *hit, const WlTrace *trace, WlRange span);
void wl_hit_set_task(WlHit *hit, const WlTask *task, WlTime time);
void wl_hit_set_wait(WlHit *hit, const WlTrace *trace, const WlWait *wait, WlLatencyKind kind);

struct WlProbe {
    const WlScene *scene;
    const WlTrace *trace; /* The row's, */
    WlViewport viewport;  /* and on its clock. */
    WlBox box;            /* The row's, without its heading. */
    double x, y;
};

/* The step that is not empty under the probe, or the longest one nearby; or WL_NO_STEP. */
guint32 wl_probe_step(const WlProbe *probe, const WlSteps *steps);

/* Fills in `hit`, on the scene's clock. `probe` is of the primary trace, whichever the row's is. */
void wl_row_hit(const WlRow *row, WlProbe probe, WlHit *hit);
