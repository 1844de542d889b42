/* What was late: the stretch of one task's time that is to be explained. */
#pragma once

#include "latency/latency.h"

typedef enum {
    WL_SUBJECT_SPAN, /* Any stretch that the user chose. */
    WL_SUBJECT_WAIT,
    WL_SUBJECT_SLEEP,
    WL_SUBJECT_MARKER,
    WL_SUBJECT_CYCLE,
    WL_SUBJECT_TRACER, /* A latency tracer's sample. */
} WlSubjectKind;

/* What was late. All but the task and the times may be zero. */
typedef struct {
    guint32 task;
    WlTime start, end;
    WlSubjectKind kind;
    WlLatencyKind latency; /* Of a wait or a cycle. */
    WlName marker;
    WlTime usual;           /* The median of its like; 0 if not known. */
    WlTime deadline;        /* The user's, which it missed; or 0. */
    WlTime period;          /* Its thread's, if it is a cycle that outlasted one; else 0. */
    gboolean unfinished;    /* It outlasted the trace, or the events that show it. */
    gboolean stopped_trace; /* A tool stopped the trace because of it. */
    guint measure;          /* Of a tracer's sample: a WlMeasure, */
    int cpu;                /* and where it was taken. */
} WlSubject;

WlSubject wl_subject_of_wait(const WlWait *wait, WlLatencyKind kind);
/* Likewise, but only as far as it certainly lasted. */
WlSubject wl_subject_of_certain_part(const WlWait *wait, WlLatencyKind kind);

static inline gboolean wl_subject_is_latency(const WlSubject *subject)
{
    return subject->kind == WL_SUBJECT_WAIT || subject->kind == WL_SUBJECT_CYCLE;
}

/*
 * What the task was doing at `time`: the wait there, else its innermost marker span, else its
 * state. Fails outside its life.
 */
gboolean wl_subject_at(const WlTrace *trace, const WlTask *task, WlTime time, WlSubject *subject);
/* One step of its states, as a sleep if a wake-up ends it. Fails if it is dead. */
gboolean wl_subject_of_state(const WlTrace *trace, const WlTask *task, guint32 step,
                             WlSubject *subject);
/* The wait of this kind that starts at `time`, or else holds it. Finds a plotted point's wait. */
gboolean wl_wait_at_time(const WlTrace *trace, const WlTask *task, WlTime time, WlLatencyKind kind,
                         WlWait *wait);
/* A latency kind's name, or "span", "sleep", "marker" or "tracer". */
const char *wl_subject_kind_name(const WlSubject *subject);
