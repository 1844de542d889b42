/* The spans of one task or CPU, laid out for drawing. */
#pragma once

#include "kernel/spans.h"

/* What a tooltip needs of a span. */
typedef struct {
    WlEventRef entry, exit;
    WlTime start, length, off_cpu;
    guint32 task;
} WlSpanDetail;

/* Starts zeroed. */
typedef struct {
    WlNest nest;
    GPtrArray *details; /* For each level, a WlSpanDetail for every second step. */
    WlSeries instants;  /* The value is the stream's id << 32 | the index; the tag is the name. */
} WlSpanChart;

/* Both are made at the first call. On a CPU, a span shows only while its task runs there. */
const WlSpanChart *wl_task_chart(const WlTrace *trace, WlSpanSource source, guint32 task);
const WlSpanChart *wl_cpu_chart(const WlTrace *trace, WlSpanSource source, guint32 cpu);

/* The first call of either looks at the type of every event; later ones are cheap. */
gboolean wl_task_has_spans(const WlTrace *trace, WlSpanSource source, guint32 task);
gboolean wl_cpu_has_spans(const WlTrace *trace, WlSpanSource source, guint32 cpu);

const WlSpanDetail *wl_chart_detail(const WlSpanChart *chart, guint level, guint32 step);
WlEventRef wl_instant_event(const WlTrace *trace, const WlPoint *instant);
