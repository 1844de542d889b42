/* Lengths to plot besides latencies: of marker spans, and of a task's periods. */
#pragma once

#include "trace.h"

/* Starts zeroed. */
typedef struct {
    guint level;
    guint32 step;
} WlNestPlace;

/* The whole spans of one of the task's nests, level by level, with their names as tags. */
gboolean wl_next_whole_span(const WlTask *task, const WlNest *nest, WlNestPlace *place,
                            WlPoint *span);

/* One task's spans of one name, nested or asynchronous. */
typedef struct {
    WlName name;
    guint32 task;
    guint32 count;
} WlMarkerKind;

/* WlMarkerKind, by task and then by name. Owned by the trace. */
const GArray *wl_marker_kinds(const WlTrace *trace);

/*
 * Fills the empty `series` with a point for each whole span: at its start, with its length as the
 * value and the CPU on which it began as the tag. WL_NO_NAME and WL_NO_TASK mean all.
 */
void wl_marker_durations(const WlTrace *trace, WlName name, guint32 task, WlSeries *series);
/*
 * Adds the whole spans of one of the task's nests, with their names in `task`, sorted by a tag that
 * those of one name share. So do rare names that differ only in a final number, as frames' do.
 */
void wl_spans_by_family(const WlTrace *trace, const WlTask *task, const WlNest *nest,
                        WlSeries *series);

/*
 * Fills the empty `series` with a task's periods, tagged with their CPUs. One lasts from when the
 * task starts to run a cycle until it starts to run the next.
 */
void wl_task_periods(const WlTrace *trace, const WlTask *task, WlSeries *series);

/* The points in `range`, as a view into the sorted `series`; NULL if there are none. */
const WlPoint *wl_series_slice(const WlSeries *series, WlRange range, guint32 *count);

/* A WlSeries for each CPU, holding the points with that tag. */
GArray *wl_split_by_cpu(const WlTrace *trace, const WlPoint *points, guint32 count);

/* Whether a span of this name draws one frame of an Android application. */
gboolean wl_marker_is_frame(const WlTrace *trace, WlName name);
gboolean wl_trace_has_frames(const WlTrace *trace);
gboolean wl_trace_has_marker_spans(const WlTrace *trace);
/* The spans of GPU jobs and vblanks, or NULL. See trackers/pairs.h. */
const WlNest *wl_device_spans(const WlTrace *trace);
