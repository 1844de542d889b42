/*
 * Why a stretch of one task's time took as long as it did. docs/latency.md gives the rules.
 *
 * Every nanosecond goes to exactly one part. Time spent waiting goes to whatever held the CPU, and
 * time asleep goes to the waker, whose own time is explained in the same way. The work is bounded,
 * however long the stretch, and any thread may ask.
 */
#pragma once

#include "latency/latency.h"

#define WL_NO_INTERRUPT G_MAXUINT32

typedef enum {
    WL_CAUSE_HIGHER_PRIORITY,
    WL_CAUSE_SAME_PRIORITY,
    WL_CAUSE_FAIR_SHARE,
    WL_CAUSE_PRIORITY_INVERSION,
    WL_CAUSE_BLOCKED,
    WL_CAUSE_INTERRUPT,
    WL_CAUSE_IDLE_EXIT,
    WL_CAUSE_THROTTLED,
    WL_CAUSE_OWN_WORK,
    WL_CAUSE_UNEXPLAINED,
    WL_N_CAUSES,
} WlCause;

/* "higher-priority", as in JSON. */
const char *wl_cause_name(WlCause cause);
/* "Higher priority", translated. */
const char *wl_cause_label(WlCause cause);

typedef enum {
    WL_SUBJECT_SPAN, /* Any stretch that the user chose. */
    WL_SUBJECT_WAIT,
    WL_SUBJECT_SLEEP,
    WL_SUBJECT_MARKER,
    WL_SUBJECT_PERIOD,
    WL_SUBJECT_TRACER, /* A latency tracer's sample. */
} WlSubjectKind;

/* What was late. All but the task and the times may be zero. */
typedef struct {
    guint32 task;
    WlTime start, end;
    WlSubjectKind kind;
    WlLatencyKind latency; /* Of a wait. */
    WlName marker;
    WlTime usual;        /* The median of its like; 0 if not known. */
    WlTime deadline;     /* The user's, which it missed; or 0. */
    gboolean unfinished; /* A wait that outlasted the trace. */
    guint measure;       /* Of a tracer's sample: a WlMeasure, */
    int cpu;             /* and where it was taken. */
} WlSubject;

WlSubject wl_subject_of_wait(const WlWait *wait, WlLatencyKind kind);
/*
 * What the task was doing at `time`: the wait there, else its innermost marker span, else its
 * state. Fails outside its life.
 */
gboolean wl_subject_at(const WlTrace *trace, const WlTask *task, WlTime time, WlSubject *subject);
/* The wait of this kind that starts at `time`, or else holds it. Finds a plotted point's wait. */
gboolean wl_wait_at_time(const WlTrace *trace, const WlTask *task, WlTime time, WlLatencyKind kind,
                         WlWait *wait);
/* A latency kind's name, or "span", "sleep", "marker", "period" or "tracer". */
const char *wl_subject_kind_name(const WlSubject *subject);

typedef enum {
    WL_PART_RUNNING,       /* `task` ran: the victim, or one that it waited for. */
    WL_PART_TASK,          /* `task` held the CPU, by right. */
    WL_PART_NOT_PREEMPTED, /* `task` was on the CPU despite its lower priority; it is not blamed. */
    WL_PART_HARD_INTERRUPT,
    WL_PART_SOFT_INTERRUPT,
    WL_PART_TIMER,  /* The timer was due, and its interrupt had not come. */
    WL_PART_WAKING, /* From sched_waking to sched_wakeup. */
    WL_PART_IDLE_EXIT,
    WL_PART_MIGRATION,
    WL_PART_THROTTLED,
    WL_PART_ASLEEP,  /* Until `task` or `interrupt` woke it, if that is known. */
    WL_PART_BLOCKED, /* Likewise; also stopped. */
    WL_PART_UNKNOWN,
    WL_PART_REST, /* Small parts taken together, or time that was not examined. */
    WL_N_PART_KINDS,
} WlPartKind;

/* "hard-interrupt", as in JSON. */
const char *wl_part_kind_name(WlPartKind kind);

typedef struct {
    char *label;
    WlTime length;
    WlPartKind kind;
    WlCause cause;     /* The one that it counts towards. */
    guint32 task;      /* Or WL_NO_TASK. */
    int priority;      /* That `task` held. */
    guint32 interrupt; /* Or WL_NO_INTERRUPT. */
    guint32 owner;     /* Whose time it was: the victim's, or that of a task it waited for. */
    WlTime start, end; /* Its longest piece, with any interrupts in it. */
    int cpu;           /* Of that piece; -1 for none. */
    gboolean on_several_cpus; /* Other pieces were elsewhere. */
} WlPart;

typedef enum {
    WL_ROLE_VICTIM,
    WL_ROLE_HOLDER, /* The link before slept until this one woke it. */
    WL_ROLE_CULPRIT,
} WlRole;

/* "victim", as in JSON. */
const char *wl_role_name(WlRole role);
const char *wl_role_label(WlRole role);

typedef struct {
    guint32 task;
    WlRole role;
    int priority;
    WlTime start, end;
} WlLink;

typedef enum {
    WL_EDGE_WAKE,
    WL_EDGE_MIGRATION,
} WlEdgeKind;

/* An arrow. */
typedef struct {
    WlEdgeKind kind;
    WlTime time;
    guint32 from_task; /* WL_NO_TASK when an interrupt woke it: draw from the CPU. */
    guint32 interrupt; /* Or WL_NO_INTERRUPT. */
    guint32 to_task;
    int from_cpu, to_cpu; /* `to_cpu` is -1 if the task was not seen to run. */
} WlEdge;

typedef struct {
    WlSubject subject; /* Clipped to the trace, unless a tracer measured it. */
    int priority;      /* The victim's, then. */
    int cpu;           /* Where most of the time was lost; -1 for none. */
    gboolean uncertain;

    WlCause cause;
    guint32 culprit; /* Or WL_NO_TASK. */
    int culprit_priority;
    guint32 interrupt; /* The chief one, for WL_CAUSE_INTERRUPT; else WL_NO_INTERRUPT. */
    WlWakerKind waker_kind;
    guint32 waker;
    guint32 preemptor; /* Or WL_NO_TASK. */

    GArray *parts;    /* WlPart, longest first. Their lengths add up to end - start. */
    GArray *chain;    /* WlLink, from the victim to the culprit. */
    GArray *edges;    /* WlEdge */
    GArray *boosts;   /* WlBoost: those given or received by the chain meanwhile. */
    GPtrArray *notes; /* Sentences. */
    char *what;       /* "Wake-up latency", "Span “cycle”" */
    char *headline;   /* "behind sensor-fusion" */
    char *summary;
} WlExplanation;

WlExplanation *wl_explain(const WlTrace *trace, const WlSubject *subject);
/* Without saying what the tasks were executing, which takes reading the file. */
WlExplanation *wl_explain_briefly(const WlTrace *trace, const WlSubject *subject);
WlExplanation *wl_explain_wait(const WlTrace *trace, const WlWait *wait, WlLatencyKind kind);
WlExplanation *wl_explain_span(const WlTrace *trace, guint32 task, WlTime from, WlTime to);
WlExplanation *wl_explanation_ref(const WlExplanation *explanation);
void wl_explanation_unref(WlExplanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlExplanation, wl_explanation_unref)

static inline WlTime wl_explanation_length(const WlExplanation *explanation)
{
    return explanation->subject.end - explanation->subject.start;
}

/* "control-loop lent its priority, RT 50, to logger (RT 10) for 608 µs." */
char *wl_boost_describe(const WlTrace *trace, const WlBoost *boost);
