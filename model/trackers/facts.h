/*
 * What the trackers need of an event, taken out while its record is at hand.
 *
 * Streams are read in parallel, but trackers need one order. So each stream leaves a list of
 * small facts, and only those are merged. Each takes only the room that its kind needs, and they
 * are freed as the trackers consume them.
 */
#pragma once

#include "trace.h"

typedef enum {
    WL_FACT_NONE,
    WL_FACT_SWITCH,     /* task out in state `detail`; other in */
    WL_FACT_WAKING,     /* task, which was last on CPU `detail` */
    WL_FACT_WAKEUP,     /* task, onto CPU `detail` */
    WL_FACT_WAKEUP_NEW, /* task, onto CPU `detail` */
    WL_FACT_MIGRATE,    /* task, from `old_cpu` to CPU `detail` */
    WL_FACT_FORK,       /* task is the child */
    WL_FACT_EXEC,       /* task; other has its pid from before */
    WL_FACT_RENAME, /* task; with `detail` it is only the emitter, which may have named another */
    WL_FACT_BOOST,  /* task with its new priority; other has the old one */
    WL_FACT_HARD_ENTRY, /* interrupt */
    WL_FACT_HARD_EXIT,
    WL_FACT_SOFT_ENTRY,
    WL_FACT_SOFT_EXIT,
    WL_FACT_TIMER_START, /* timer; its time is when it is due */
    WL_FACT_TIMER_ENTRY, /* timer; its time is `now`; `detail` is set if function is a WlName */
    WL_FACT_TIMER_EXIT,
    WL_FACT_MARKER,       /* marker */
    WL_FACT_PAIR,         /* pair; `detail` is its WlPairRole */
    WL_FACT_GAP_BEGIN,    /* After its event. */
    WL_FACT_GAP_END,      /* Before its event. */
    WL_FACT_STREAM_START, /* Before a stream's first event. */
    WL_N_FACT_KINDS,
} WlFactKind;

typedef enum {
    WL_CONTEXT_UNKNOWN,
    WL_CONTEXT_TASK,
    WL_CONTEXT_SOFT,
    WL_CONTEXT_HARD,
} WlContext;

#define WL_NO_CPU G_MAXUINT16

typedef struct {
    guint32 pid : 23;
    gint32 priority : 9;
    WlName name;
} WlMention;

typedef struct {
    guint32 index; /* Of its event in the stream. */
    guint8 kind, context;
    guint16 detail;
    union {
        struct {
            WlMention task;
            union {
                WlMention other;
                guint16 old_cpu;
            };
        };
        struct {
            gint32 number;
            WlName name;
            guint64 reason; /* Of an IPI: the address of its name in the kernel, or 0. */
        } interrupt;
        struct {
            guint64 address, function;
            gint64 time;
        } timer;
        struct {
            gint64 value; /* A counter's reading, or the cookie that pairs S with F. */
            WlName name;
            gint32 pid;
            char phase;
            guint8 decimals;
        } marker;
        struct {
            guint64 keys[2];
            WlName label;
            gint32 process;
        } pair;
    };
} WlFact;

/* If not, the buffer that holds it says nothing of who runs, and losing it leaves no CPU blind. */
static inline gboolean wl_fact_is_of_scheduling(WlFactKind kind)
{
    return kind != WL_FACT_NONE && kind != WL_FACT_MARKER && kind != WL_FACT_PAIR;
}

static inline gboolean wl_fact_may_be_unpaired(const WlFact *fact)
{
    return fact->kind >= WL_FACT_HARD_ENTRY && fact->kind <= WL_FACT_TIMER_EXIT;
}

/* Where the next one lies in a log. */
static inline WlFact *wl_fact_after(const WlFact *fact)
{
    static const guint8 unused_words[WL_N_FACT_KINDS] = {
        [WL_FACT_SWITCH] = 1,     [WL_FACT_WAKING] = 2,     [WL_FACT_WAKEUP] = 2,
        [WL_FACT_MIGRATE] = 1,    [WL_FACT_HARD_ENTRY] = 1, [WL_FACT_HARD_EXIT] = 1,
        [WL_FACT_SOFT_ENTRY] = 1, [WL_FACT_SOFT_EXIT] = 1,  [WL_FACT_TIMER_EXIT] = 3,
    };
    return (WlFact *)((guint64 *)(fact + 1) - unused_words[fact->kind]);
}

/* What made a wake-up. */
typedef enum {
    WL_ORIGIN_UNKNOWN,
    WL_ORIGIN_TASK, /* The event's own. */
    WL_ORIGIN_INTERRUPT,
    WL_ORIGIN_TIMER, /* An interrupt that is a timer's handler. */
} WlOrigin;

/* Of the handlers that may be open on one CPU: a hard one, and soft ones that were preempted. */
#define WL_N_HANDLER_SLOTS 16

/* A fact with its event's time, CPU and pid, as trackers receive it. */
typedef struct {
    WlFact fact[1];
    const WlStream *stream;
    WlTime time;
    guint32 run; /* The event's, in the stream. */
    gint32 pid;
    guint32 interrupt; /* Of those two origins. */
    gint16 cpu;
    guint8 unpaired : 1; /* An entry whose kind of exit the trace does not record. */
    guint8 origin : 2;
    guint8 slot; /* Ties a timer's wake-up to the entry of its handler. */
} WlTrackedEvent;

/* How to take the fact out of the events of one type. */
typedef struct {
    WlFactKind kind;
    WlName name;
    const WlField *fields[7];
    /* For each mention, where its name, pid and priority lie as the kernel packs them; or 0. */
    guint16 packed[2];
    guint16 pair_role;
} WlFactPlan;

WlFactPlan wl_fact_plan(const WlEventType *type, WlNames *names);

typedef enum {
    WL_FACT_TAKEN,
    WL_FACT_IRRELEVANT,
    WL_FACT_UNREADABLE,
} WlFactResult;

WlFactResult wl_fact_take(const WlFactPlan *plan, const WlEvent *event, WlNames *names,
                          WlNameCache *cache, WlFact *fact);
