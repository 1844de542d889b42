/*
 * Why a stretch of one task's time took as long as it did. docs/causes.md gives the rules.
 *
 * The path (path.h) says where the time went, and the judges (judge.h) say why. What they find is
 * plain data, which report/account.h puts into words. The work is bounded, however long the
 * stretch, and any thread may ask.
 */
#pragma once

#include "explain/path.h"
#include "kernel/pass.h"

typedef struct WlJudge WlJudge;

/* The families of reasons. */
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
    WL_CAUSE_KERNEL,
    WL_CAUSE_MACHINE,
    WL_CAUSE_UNEXPLAINED,
    WL_N_CAUSES,
} WlCause;

/* "higher-priority", as in JSON. */
const char *wl_cause_name(WlCause cause);

/* What the time looked like, whatever its reason. */
typedef enum {
    WL_PART_RUNNING,       /* `task` ran: the victim, or one that it waited for. */
    WL_PART_TASK,          /* `task` held the CPU, by right. */
    WL_PART_NOT_PREEMPTED, /* `task` was on the CPU, though it should have given way. */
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

/* All the time of one kind that one judge gave to the same task or interrupt. */
typedef struct {
    const WlJudge *judge; /* NULL for WL_PART_REST. */
    WlCause cause;
    WlPartKind kind;
    WlTime length;
    guint32 task;      /* Or WL_NO_TASK. */
    int priority;      /* That `task` held. */
    guint32 interrupt; /* Or WL_NO_INTERRUPT. */
    guint32 owner;     /* Whose time it was: the victim's, or that of a task it waited for. */
    WlName
        site; /* The call or function in which it was spent, or a tracer's name for an interrupt. */
    gboolean inferred; /* No event says that this was the reason, but it is the one that fits. */
    WlTime start, end; /* Its longest piece, with any interrupts in it; */
    int cpu;           /* the CPU of that piece, or -1; */
    guint32 segment;   /* and its place on the path. */
    guint8 depth;      /* Of `owner` there. What lies deeper counts as that task's sleep. */
    gboolean on_several_cpus; /* Other pieces were elsewhere. */
    guint n_merged;           /* Of WL_PART_REST: the parts in it, or 0 if it was not examined. */
} WlPart;

typedef enum {
    WL_LINK_VICTIM,
    WL_LINK_HOLDER, /* The link before slept until this one woke it. */
    WL_LINK_CULPRIT,
} WlLinkKind;

typedef struct {
    guint32 task;
    WlLinkKind kind;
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
    const WlTrace *trace; /* Must outlive it. */
    WlSubject subject;    /* Clipped to the trace, unless a tracer measured it. */
    int priority;         /* The victim's, then. */
    int cpu;              /* Where most of the time was lost; -1 for none. */
    gboolean uncertain;
    WlPath path;

    const WlJudge *judge; /* Of the reason that took the most time. */
    WlCause cause;
    gboolean inferred;  /* As of `main`. */
    WlPart main;        /* That reason's largest part; its length is 0 if there was no time. */
    WlTime reason_time; /* Of all its parts, */
    guint n_rivals;     /* and how many tasks held the CPU in them. */
    guint32 culprit;    /* Or WL_NO_TASK. */
    int culprit_priority;
    WlWakerKind waker_kind;
    guint32 waker;
    guint32 preemptor; /* Or WL_NO_TASK. */

    GArray *parts;   /* WlPart, longest first. Their lengths add up to end - start. */
    GArray *chain;   /* WlLink, from the victim to the culprit. */
    GArray *edges;   /* WlEdge */
    GArray *boosts;  /* WlBoost: those given or received by the chain meanwhile. */
    gpointer stacks; /* See explain/code.h. */
} WlExplanation;

WlExplanation *wl_explain(const WlTrace *trace, const WlSubject *subject);
/* The same, for many in a row: `pass` keeps what it has read of the file. */
WlExplanation *wl_explain_with(const WlTrace *trace, const WlSubject *subject, WlPass *pass);
WlExplanation *wl_explain_wait(const WlTrace *trace, const WlWait *wait, WlLatencyKind kind);
WlExplanation *wl_explain_span(const WlTrace *trace, guint32 task, WlTime from, WlTime to);
WlExplanation *wl_explanation_ref(const WlExplanation *explanation);
void wl_explanation_unref(WlExplanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlExplanation, wl_explanation_unref)

/* The WlRanges that its reason took, in order. As costly as explaining it again. */
GArray *wl_explanation_reason_times(const WlExplanation *explanation);

static inline WlTime wl_explanation_length(const WlExplanation *explanation)
{
    return explanation->subject.end - explanation->subject.start;
}

/* That, to this many digits, after “≥” if the trace shows only a part of the delay. */
static inline WlLabel wl_explanation_length_label(const WlExplanation *explanation, int digits)
{
    WlTime length = wl_explanation_length(explanation);
    return explanation->subject.unfinished ? wl_format_lower_bound(length, digits)
                                           : wl_format_duration_digits(length, digits);
}

/* WL_NO_INTERRUPT unless one is the cause. */
static inline guint32 wl_blamed_interrupt(const WlExplanation *explanation)
{
    return explanation->cause == WL_CAUSE_INTERRUPT ? explanation->main.interrupt : WL_NO_INTERRUPT;
}

/* Where the longest piece of the main part lies. For an explanation that has one. */
static inline const WlSegment *wl_main_segment(const WlExplanation *explanation)
{
    return &g_array_index(explanation->path.segments, WlSegment, explanation->main.segment);
}

/* The state of the main part's owner. */
static inline const WlHop *wl_main_hop(const WlExplanation *explanation)
{
    return wl_path_hop_above(&explanation->path, wl_main_segment(explanation),
                             explanation->main.depth);
}

/* Whether the reason's other parts are too small to mention. */
static inline gboolean wl_main_part_dominates(const WlExplanation *explanation)
{
    return explanation->main.length >= explanation->reason_time - explanation->reason_time / 10;
}
