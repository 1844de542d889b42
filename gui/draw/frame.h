/* One painting of a scene: what rows and overlays draw with. */
#pragma once

#include "arrange.h"
#include "hit.h"

struct WlFrame {
    WlCanvas *canvas;
    const WlTheme *theme;
    const WlScene *scene;
    /* While a row is drawn these are of its trace, and else of the primary one. */
    const WlTrace *trace;
    WlViewport viewport;
    const WlEventSet *filter; /* The events that get ticks; NULL for all. */

    /* A column is one device pixel wide. Column i holds the times from edges[i] until the next. */
    guint n_columns;
    double column_width;
    WlTime *edges;
};

void wl_frame_init(WlFrame *frame, WlCanvas *canvas, const WlScene *scene, WlViewport viewport);
void wl_frame_clear(WlFrame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlFrame, wl_frame_clear)

/* Draws a row of any of the scene's traces. */
void wl_row_draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box);
/* Whether the row's data is there. If not, has it derived, and says so in `box`. */
gboolean wl_row_await_data(const WlRow *row, const WlFrame *frame, WlBox box);

static inline double wl_frame_column_x(const WlFrame *frame, guint column)
{
    return frame->viewport.x + column * frame->column_width;
}

/* Every name that is drawn goes through one of these, so that a figure can replace it. */
static inline const char *wl_frame_name(const WlFrame *frame, WlNameKind kind, const char *real)
{
    return wl_shown_name(frame->canvas->namer, kind, real);
}

static inline const char *wl_frame_task_name(const WlFrame *frame, guint32 task)
{
    return wl_shown_task(frame->canvas->namer, wl_trace_task(frame->trace, task));
}

/* The part of `box` that `range` takes up; at least a pixel wide if it is in view at all. */
WlBox wl_frame_range_box(const WlFrame *frame, WlRange range, WlBox box);

/* A stretch of a track on screen: one step, or a column in which several are mixed. */
typedef struct {
    double x, width;
    gboolean is_mixed;
    guint32 step, value; /* Of a mixed column, the longest that is not empty. */
    WlRange range;       /* The whole step's, within the trace; or what the column sums up. */
    WlDigest digest;     /* Of a mixed column. */
} WlPiece;

typedef struct {
    const WlFrame *frame;
    const WlSteps *steps;
    guint column;
    guint32 position;
    WlTime resume; /* Where the last column ended, if not at its edge; else WL_NO_TIME. */
} WlSweep;

/* Goes through what is not empty of a track, from left to right, in at most one piece a column.
 * What is drawn lies within half a column of its time. */
WlSweep wl_sweep(const WlFrame *frame, const WlSteps *steps);
gboolean wl_sweep_next(WlSweep *sweep, WlPiece *piece);

/* How much of a mixed column a class fills, from 0 to 1. */
static inline double wl_piece_share(const WlPiece *piece, guint span_class)
{
    WlTime time = piece->digest.time[span_class];
    return time == 0 ? 0 : (double)time / (double)wl_range_length(piece->range);
}

/* Writes `name`, and `detail` after it if there is room, in the middle of a bar. */
void wl_frame_label(const WlFrame *frame, WlBox bar, const char *name, const char *detail,
                    WlTextStyle style, WlColor color);
/* Narrower bars get no label, so do not work one out. */
#define WL_MIN_LABELLED_WIDTH 30
/* A strip with a tick in each column that has events, darker where there are more. */
void wl_frame_ticks(const WlFrame *frame, WlBox strip, const guint32 *counts);
/* Hatches `box` wherever `blind` says so. */
void wl_frame_blind(const WlFrame *frame, const WlSteps *blind, WlBox box, const char *label);
/* A row's name in the column on the left, with a second line and a colour where given. */
void wl_frame_heading(const WlFrame *frame, WlBox box, const char *name, const char *detail,
                      WlColor swatch);
/* For a row that belongs to the one above it. */
void wl_frame_subheading(const WlFrame *frame, WlBox box, const char *name);
