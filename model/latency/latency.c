#include "latency/latency.h"

#include <glib/gi18n-lib.h>

#include "tracks/gather.h"

#include "latency/samples.h"

static const struct {
    const char *name, *label;
} kinds[WL_N_LATENCY_KINDS] = {
    [WL_LATENCY_WAKEUP] = {"wakeup", N_("Wake-up latency")},
    [WL_LATENCY_RUNQUEUE] = {"runqueue", N_("Run-queue latency")},
    [WL_LATENCY_PREEMPT] = {"preempt", N_("Preemption latency")},
    [WL_LATENCY_TIMER] = {"timer", N_("Timer latency")},
};

const char *wl_latency_kind_name(WlLatencyKind kind)
{
    return kinds[kind].name;
}

const char *wl_latency_kind_label(WlLatencyKind kind)
{
    return _(kinds[kind].label);
}

gboolean wl_latency_kind_parse(const char *name, WlLatencyKind *kind)
{
    for (guint i = 0; i < WL_N_LATENCY_KINDS; i++) {
        if (g_str_equal(name, kinds[i].name)) {
            *kind = i;
            return TRUE;
        }
    }
    return FALSE;
}

const char *wl_latency_advice(const WlTrace *trace, WlLatencyKind kind)
{
    const WlContents timers = WL_HAS_TIMER_START | WL_HAS_TIMER_EXPIRY;
    if (kind == WL_LATENCY_PREEMPT && trace->contents & WL_HAS_SWITCH && !trace->timeless)
        return NULL;
    if (wl_trace_advice(trace))
        return wl_trace_advice(trace);
    if (kind == WL_LATENCY_RUNQUEUE && !(trace->contents & WL_HAS_WAKEUP))
        return _("To see run-queue latency, record sched_wakeup too.");
    if (kind == WL_LATENCY_TIMER && (trace->contents & timers) != timers)
        return _("To see timer latency, record hrtimer_start, hrtimer_expire_entry and "
                 "hrtimer_expire_exit too.");
    return NULL;
}

static inline gboolean measure(const WlTrace *trace, const WlTask *task, guint32 step,
                               const WlWake *wake, WlLatencyKind kind, WlWait *wait)
{
    const WlSteps *states = &task->states;
    if (trace->timeless || step + 1 >= states->length ||
        wl_span_class(states->values[step + 1]) != WL_STATE_RUNNING)
        return FALSE;

    WlTime start = states->times[step];
    if (kind == WL_LATENCY_PREEMPT) {
        if (wl_span_class(states->values[step]) != WL_STATE_PREEMPTED)
            return FALSE;
    } else if (!wake || (kind == WL_LATENCY_WAKEUP && wake->start_unseen)) {
        return FALSE;
    } else if (kind != WL_LATENCY_WAKEUP) {
        start = kind == WL_LATENCY_TIMER ? wake->due : wake->queued;
    }
    WlTime end = states->times[step + 1];
    if (start == WL_NO_TIME || start > end)
        return FALSE;

    gboolean uncertain = task->partial || wl_trace_is_blind(trace, start, end) ||
                         (kind == WL_LATENCY_TIMER && wake->due_doubtful);
    *wait = (WlWait){start,    end, task->id, step, (int)wl_span_payload(states->values[step + 1]),
                     uncertain};
    return TRUE;
}

gboolean wl_wait_at_step(const WlTrace *trace, const WlTask *task, guint32 step, WlLatencyKind kind,
                         WlWait *wait)
{
    return step < task->states.length &&
           measure(trace, task, step,
                   kind == WL_LATENCY_PREEMPT ? NULL : wl_task_wake_of(task, step), kind, wait);
}

gboolean wl_wait_of_wake(const WlTrace *trace, const WlTask *task, const WlWake *wake,
                         WlLatencyKind kind, WlWait *wait)
{
    return measure(trace, task, wake->step, wake, kind, wait);
}

/* Finds the task's next wait from `*position`, which starts at 0. */
static inline gboolean next_wait(const WlTrace *trace, const WlTask *task, WlLatencyKind kind,
                                 guint32 *position, WlWait *wait)
{
    guint32 count = kind == WL_LATENCY_PREEMPT ? task->states.length : task->n_wakes;
    for (guint32 i = *position; i < count; i++) {
        const WlWake *wake = kind == WL_LATENCY_PREEMPT ? NULL : &task->wakes[i];
        if (measure(trace, task, wake ? wake->step : i, wake, kind, wait)) {
            *position = i + 1;
            return TRUE;
        }
    }
    return FALSE;
}

static inline WlPoint point_of(const WlWait *wait)
{
    return (WlPoint){wait->start, wait->end - wait->start, wait->task, wait->cpu};
}

static void collect(const WlTrace *trace, const WlTask *task, WlLatencyKind kind, WlSeries *certain,
                    WlSeries *uncertain)
{
    WlWait wait;
    for (guint32 position = 0; next_wait(trace, task, kind, &position, &wait);)
        wl_series_append(wait.uncertain ? uncertain : certain, point_of(&wait));
    wl_series_sort(certain);
    wl_series_sort(uncertain);
}

static void collect_all(const WlTrace *trace, WlLatencyKind kind, WlLatencies *all)
{
    WlGather gathers[2]; /* Certain and uncertain. */
    wl_gather_init(&gathers[0], &all->certain, (WlRange){trace->start, trace->end});
    wl_gather_init(&gathers[1], &all->uncertain, (WlRange){trace->start, trace->end});
    for (guint pass = 0; pass < WL_GATHER_PASSES; pass++) {
        WlWait wait;
        for (guint id = 0; id < trace->tasks->len; id++)
            for (guint32 position = 0;
                 next_wait(trace, wl_trace_task(trace, id), kind, &position, &wait);)
                wl_gather_add(&gathers[wait.uncertain], point_of(&wait));
        wl_gather_end_pass(&gathers[0]);
        wl_gather_end_pass(&gathers[1]);
    }
}

static gpointer make_latencies(const WlTrace *trace, guint key)
{
    WlLatencies *latencies = g_new0(WlLatencies, 1);
    WlLatencyKind kind = key % WL_N_LATENCY_KINDS;
    guint32 task = key / WL_N_LATENCY_KINDS - 1;
    if (task == WL_NO_TASK)
        collect_all(trace, kind, latencies);
    else
        collect(trace, wl_trace_task(trace, task), kind, &latencies->certain,
                &latencies->uncertain);
    wl_series_prepare(&latencies->certain);
    return latencies;
}

static void free_latencies(gpointer data)
{
    WlLatencies *latencies = data;
    wl_series_clear(&latencies->certain);
    wl_series_clear(&latencies->uncertain);
    g_free(latencies);
}

const WlLatencies *wl_latencies(const WlTrace *trace, WlLatencyKind kind, guint32 task)
{
    static const WlDerived derived = {make_latencies, free_latencies};
    return wl_trace_derive(trace, &derived, (task + 1) * WL_N_LATENCY_KINDS + kind);
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
    const WlLatencyRow *left = a, *right = b;
    if (left->waits.max != right->waits.max)
        return left->waits.max < right->waits.max ? 1 : -1;
    return (left->task > right->task) - (left->task < right->task);
}

GArray *wl_latency_table(const WlTrace *trace, WlLatencyKind kind, WlRange range)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(WlLatencyRow));
    g_auto(WlSeries) certain = {0};
    g_auto(WlSeries) uncertain = {0};
    for (guint id = 0; id < trace->tasks->len; id++) {
        certain.length = uncertain.length = 0;
        collect(trace, wl_trace_task(trace, id), kind, &certain, &uncertain);
        guint32 count, n_uncertain;
        wl_series_slice(&uncertain, range, &n_uncertain);
        const WlPoint *waits = wl_series_slice(&certain, range, &count);
        WlLatencyRow row = {id, n_uncertain, wl_distribution_of(waits, count)};
        if (count > 0 || row.uncertain > 0)
            g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_rows);
    return rows;
}
