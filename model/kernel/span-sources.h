/* What each event means to the walk in spans.c. */
#pragma once

#include "kernel/spans.h"

typedef enum {
    WL_SPAN_EDGE_IGNORED,
    WL_SPAN_EDGE_ENTER,
    WL_SPAN_EDGE_LEAVE,
    WL_SPAN_EDGE_INSTANT,
} WlSpanEdgeKind;

typedef struct {
    WlSpanEdgeKind kind;
    WlName name; /* Without one, a leave ends the innermost span. */
    WlName caller;
    int depth;         /* As the event gives it, or -1. */
    WlTime start, end; /* As a leave gives them, or WL_NO_TIME. */
    gint64 value;
    guint16 flags;
} WlSpanEdge;

/* What is the same for all events of a type. Owned by the trace. */
typedef struct WlSpanPlan WlSpanPlan;

/* Of `perf record --off-cpu`. Without them, WL_SPANS_OFF_CPU has no plan and goes by the states. */
gboolean wl_has_off_cpu_samples(const WlTrace *trace);
const WlSpanPlan *wl_span_plan(const WlTrace *trace, WlSpanSource source);
/* `open` is the innermost span that the task is in, or NULL. */
WlSpanEdge wl_read_span_edge(const WlSpanPlan *plan, WlPass *pass, WlEventRef ref,
                             const WlSpan *open);
