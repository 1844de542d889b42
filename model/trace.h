/* A loaded trace. It never changes, so any thread may read it. */
#pragma once

#include "base/file.h"
#include "base/job.h"
#include "base/symbols.h"
#include "store/event.h"
#include "store/settings.h"
#include "store/stream.h"
#include "task.h"
#include "tracks/blind.h"
#include "tracks/series.h"

/* The classes of a CPU's `tasks`. The payload is a task's id, unless unknown. */
typedef enum {
    WL_CPU_IDLE,
    WL_CPU_BUSY,
    WL_CPU_UNKNOWN,
} WlCpuClass;

typedef enum {
    WL_INTERRUPT_SOFT,
    WL_INTERRUPT_HARD,
    WL_INTERRUPT_TIMER, /* An hrtimer's handler, which runs inside one of the others. */
    WL_N_INTERRUPT_LEVELS,
} WlInterruptLevel;

/* The classes of a CPU's `interrupts`. The payload is an interrupt's id. */
typedef enum {
    WL_INTERRUPT_NONE,
    WL_INTERRUPT_ENTERED,
    WL_INTERRUPT_RESUMED, /* The rest of one that was nested in, preempted, or already begun. */
} WlInterruptClass;

typedef struct {
    WlInterruptLevel level;
    int number;      /* Of a device's IRQ or a softirq; else -1. */
    WlName name;     /* Use wl_trace_interrupt_name(). */
    guint64 address; /* Of a timer's function. */
} WlInterrupt;

typedef struct {
    GPtrArray *streams;
    guint64 n_events;
    WlSteps tasks;
    /* A softirq's span goes on beneath a hard one; a soft timer's likewise. */
    WlSteps interrupts[WL_N_INTERRUPT_LEVELS];
    WlSteps blind;        /* Class 1 where its events were lost. */
    gboolean is_recorded; /* If not, `tasks` is unknown throughout, and `blind` is empty. */
    gboolean was_in_use;  /* Not recorded, though events on other CPUs put tasks there. */
} WlCpu;

/* A stretch in which priority inheritance lifted a task. */
typedef struct {
    WlTime start, end;
    guint32 task;
    guint32 donor; /* The task that blocked on the lock, or WL_NO_TASK. */
    int priority, own_priority;
} WlBoost;

/* The readings of one C| marker. */
typedef struct {
    const char *name;
    int pid;
    int decimals; /* Readings are multiplied by ten to this power. */
    WlSeries readings;
} WlCounter;

/* A thread that runs a guest's CPU, as the host's file lists it. */
typedef struct {
    guint64 guest; /* The `recording_id` of the guest's trace. */
    int number;
} WlVcpuThread;

/* What the trace recorded, of the things that the trackers use. */
typedef enum {
    WL_HAS_SWITCH = 1 << 0,
    WL_HAS_WAKING = 1 << 1,
    WL_HAS_WAKEUP = 1 << 2,
    WL_HAS_MIGRATE = 1 << 3,
    WL_HAS_FORK = 1 << 4,
    WL_HAS_HARD_INTERRUPTS = 1 << 5,
    WL_HAS_SOFT_INTERRUPTS = 1 << 6,
    WL_HAS_TIMER_START = 1 << 7,
    WL_HAS_TIMER_EXPIRY = 1 << 8,
    WL_HAS_MARKERS = 1 << 9,
    WL_HAS_WAKING_INTERRUPTS = 1 << 10, /* Timers, devices and softirqs, with their exits. */
} WlContents;

/* How a reader gets back to its records. `open` makes the state of one decoder. */
typedef struct {
    gpointer (*open)(gpointer source);
    void (*close)(gpointer state);
    /* Sets the record, its size and the flags; the rest of `event` is already filled in. */
    gboolean (*fetch)(gpointer state, const WlStream *stream, guint64 location, WlEvent *event);
    /* Appends the text of the event just fetched, as raw bytes. */
    void (*describe)(gpointer state, const WlEvent *event, GString *text);
    void (*free)(gpointer source);
} WlSourceClass;

typedef struct {
    const WlSourceClass *class;
    gpointer data;
} WlSource;

typedef struct {
    char *path;
    char *format;        /* "trace.dat" */
    char *format_detail; /* "version 7, zstd"; this and the next two may be NULL. */
    char *kernel, *clock;
    gboolean timeless;          /* Times give an order but are not nanoseconds: show no duration. */
    gboolean filtered;          /* Only the switches of some tasks were recorded. */
    gboolean hides_other_tasks; /* Switches name the idle task for any that was not followed. */
    gboolean interrupts_filtered; /* So where no interrupt shows, there may still have been one. */
    gboolean has_silent_cpus;     /* Some CPU has no events: it was idle, or was not recorded. */
    gboolean has_unrecorded_cpus; /* One of those is known to have been left out. */
    GPtrArray *warnings;
    WlContents contents;
    WlTime worst_case;  /* From the header of a latency tracer's report, or 0, */
    int worst_case_pid; /* and whose it was. */
    WlTime timer_drift; /* How far the timers' clock moved against the trace's, half to half. */

    WlRange part; /* What was asked for, if events far from it were skipped; else WL_ALL_TIME. */
    gboolean continues; /* The file has events after `end`, which were skipped. */
    WlTime start, end;
    guint64 n_events;
    guint64 lost_events; /* Of the gaps whose size is known. */
    guint n_gaps;
    GPtrArray *types, *streams;

    guint n_cpus;
    WlCpu *cpus;
    WlSteps blind; /* Class 1 where any CPU's events were lost. */
    GPtrArray *tasks;
    WlArena dead_tracks; /* See wl_task_pack(). */
    GHashTable *last_task_of_pid;
    GHashTable *process_ids; /* By thread id, where the file gives them; see kernel/processes.h. */
    GHashTable *kernel_threads; /* The ids that a list of processes in the file gives as such. */
    GHashTable *vcpu_threads;   /* WlVcpuThread, by thread id. */
    guint64 recording_id;       /* By which a host's file names its guests'; 0 if there is none. */
    GArray *interrupts, *boosts, *counters;

    WlNames *names;
    WlSymbols *symbols;   /* May be NULL. */
    WlSettings *settings; /* May be NULL, which its functions take. */
    WlFile *file;         /* May be NULL. */
    GArray *sources;      /* WlSource. Each serves the streams that were added before the next. */

    guint serial; /* Unlike its address, no later trace has the same. */
    GMutex cache_lock;
    GHashTable *cache;
} WlTrace;

WlTrace *wl_trace_new(const char *path);
WlTrace *wl_trace_ref(const WlTrace *trace);
void wl_trace_unref(WlTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlTrace, wl_trace_unref)

static inline const WlStream *wl_trace_stream(const WlTrace *trace, guint id)
{
    return trace->streams->pdata[id];
}

static inline const WlEventType *wl_trace_type(const WlTrace *trace, guint id)
{
    return trace->types->pdata[id];
}

static inline const WlSource *wl_trace_source(const WlTrace *trace, guint index)
{
    return &g_array_index(trace->sources, WlSource, index);
}

static inline const WlTask *wl_trace_task(const WlTrace *trace, guint32 id)
{
    return trace->tasks->pdata[id];
}

static inline const WlInterrupt *wl_trace_interrupt(const WlTrace *trace, guint32 id)
{
    return &g_array_index(trace->interrupts, WlInterrupt, id);
}

static inline gboolean wl_trace_is_part(const WlTrace *trace)
{
    return trace->part.from != WL_NO_TIME || trace->part.to != WL_TIME_MAX;
}

/* For readers, on one thread at a time. Of a thread id that is used again, the last call counts. */
void wl_trace_note_process(WlTrace *trace, gint64 thread_id, gint64 process_id);

/* The task that had `pid` at `time`, or NULL. `cpu` tells the idle tasks apart. */
const WlTask *wl_trace_task_at(const WlTrace *trace, int pid, int cpu, WlTime time);
const char *wl_trace_task_name_at(const WlTrace *trace, const WlTask *task, WlTime time);
/* "local_timer", "virtio0 (IRQ 25)", "RCU softirq", "hrtimer_wakeup" */
char *wl_trace_interrupt_name(const WlTrace *trace, guint32 id);
/* Whether any CPU lost events in some of the time from `from` to `to`. */
gboolean wl_trace_is_blind(const WlTrace *trace, WlTime from, WlTime to);
/* The losses that may hide switches of this task: its own CPU's if it is pinned, else all. */
const WlSteps *wl_task_blind(const WlTrace *trace, const WlTask *task);
/* The first time from `from` to `to` at which the task may have run unseen, or WL_TIME_MAX. */
WlTime wl_task_doubt_from(const WlTrace *trace, const WlTask *task, WlTime from, WlTime to);

static inline gboolean wl_task_is_in_doubt(const WlTrace *trace, const WlTask *task, WlTime from,
                                           WlTime to)
{
    return (task->partial || trace->blind.length > 0) &&
           wl_task_doubt_from(trace, task, from, to) != WL_TIME_MAX;
}

/* The task on the CPU in one of its steps, perhaps the idle one; NULL if that is not known. */
const WlTask *wl_cpu_task_in(const WlTrace *trace, int cpu, guint32 step);
const WlTask *wl_cpu_task_at(const WlTrace *trace, int cpu, WlTime time);
/* The time of the CPU's last event, or WL_NO_TIME. */
WlTime wl_cpu_last_event(const WlCpu *cpu);
/* What to record next time, if this trace cannot show scheduling latency; else NULL. */
const char *wl_trace_advice(const WlTrace *trace);

/* A result that is costly to make and the same for all who ask. */
typedef struct {
    gpointer (*make)(const WlTrace *trace, guint key);
    GDestroyNotify free;
} WlDerived;

/* Makes it at the first call for each `key`, and keeps it as long as the trace. */
gconstpointer wl_trace_derive(const WlTrace *trace, const WlDerived *derived, guint key);
