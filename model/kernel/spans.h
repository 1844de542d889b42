/*
 * What a task was inside of, and for how long: calls, system calls, probes and their like.
 *
 * A source only says which events enter and leave what. One walk pairs them on a stack for each
 * task, and hands each span to a sink as it ends; charts, tables and flame graphs are such sinks.
 * Nothing is kept, so the walk needs no memory however long the trace. docs/activity.md gives the
 * rules.
 */
#pragma once

#include "kernel/pass.h"

typedef enum {
    WL_SPANS_CALL, /* function_graph; the function tracer gives instants. */
    WL_SPANS_SYSCALL,
    WL_SPANS_PROBE,
    WL_SPANS_WORK,
    WL_SPANS_TIMER,
    WL_SPANS_OFF_CPU, /* From a switch-out until the task runs again, named by its stack. */
    WL_SPANS_SAMPLE,  /* Instants, named by their innermost frame. */
    WL_N_SPAN_SOURCES,
} WlSpanSource;

typedef enum {
    WL_SEEN_WHOLE,
    WL_SEEN_PARTLY, /* One end is missing, so the length is unknown. */
    WL_SEEN_INSTANT,
} WlSeen;

typedef struct {
    WlTime start, end;
    WlTime length;  /* Of a whole span. In a timeless trace it is not end - start, and may be 0. */
    WlTime off_cpu; /* Of the length. */
    WlTime inner;   /* The length of the whole spans directly inside, */
    WlTime inner_off_cpu;   /* and their time off the CPU. */
    WlEventRef entry, exit; /* The stream is NULL for one that is missing. */
    gint64 value;           /* A system call's number and then its result; a sample's period. */
    WlName name, caller;
    guint32 task; /* Or WL_NO_TASK. */
    int cpu;
    guint16 level;
    guint8 seen;
    guint8 inner_unknown; /* Some of what was directly inside may be missing. */
} WlSpan;

typedef struct {
    WlSpanSource source;
    const WlTask *task; /* NULL for all. */
    WlRange range;
    gboolean overlapping; /* Also the spans that began before the range and reach into it. */
    gboolean local;       /* Look at no event outside the range; spans that cross it are cut. */
    WlJob *job;           /* May be NULL. */
    WlThreadShare share;  /* Whoever walks several side by side begins the job's stage. */
} WlSpanQuery;

/* `outer` are the `span->level` spans around it, outermost first; an unseen one has no name. */
typedef void (*WlSpanSink)(const WlSpan *span, const WlSpan *outer, WlPass *pass, gpointer data);

/* The spans that start in the range, inner ones before the one that holds them. */
void wl_each_span(const WlTrace *trace, const WlSpanQuery *query, WlSpanSink sink, gpointer data);

/* How many events the source has to read; 0 if the trace has none of its spans. Cheap. */
guint64 wl_span_events(const WlTrace *trace, WlSpanSource source);
/* Switches count only if there are stacks to name their spans by. Cheap. */
gboolean wl_trace_has_spans(const WlTrace *trace, WlSpanSource source);
WlRoleFunc wl_span_roles(const WlTrace *trace, WlSpanSource source);

/* The time in which the task is known to have been off the CPU. */
WlTime wl_time_off_cpu(const WlTrace *trace, const WlTask *task, WlTime from, WlTime to);
/* How far to indent an event of function_graph; -1 for any other. */
int wl_call_depth(const WlEvent *event);
