#include "latency/latency.h"

#include <glib/gi18n-lib.h>

#include "tracks/gather.h"

static const struct {
    const char *name, *label;
} kinds[WL_N_LATENCY_KINDS] = {
    [WL_LATENCY_WAKEUP] = {"wakeup", N_("Wake-up latency")},
    [WL_LATENCY_RUNQUEUE] = {"runqueue", N_("Run-queue latency")},
    [WL_LATENCY_PREEMPT] = {"preempt", N_("Preemption latency")},
    [WL_LATENCY_TIMER] = {"timer", N_("Timer latency")},
    [WL_LATENCY_CYCLE] = {"cycle", N_("Cycle")},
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

/* Recorders stop their CPUs one after another, within about this time. */
#define STOP_SKEW WL_MILLISECOND

/* Only the CPU on which it is queued can show that the task never got its turn. */
static void end_open_wait(const WlTrace *trace, const WlTask *task, WlWait *wait)
{
    const WlCpu *cpu = &trace->cpus[wait->cpu];
    WlTime last_event = MAX(wl_cpu_last_event(cpu), task->states.times[wait->step]);
    gboolean is_busy = wl_span_class(wl_steps_last(&cpu->tasks, WL_CPU_UNKNOWN)) == WL_CPU_BUSY;
    wait->open = TRUE;
    wait->end = trace->end - last_event <= STOP_SKEW ? last_event : trace->end;
    wait->certain_end = is_busy ? wait->end : last_event;
    /* A CPU that was not recorded may have taken it. */
    if (trace->has_unrecorded_cpus && !task->is_pinned)
        wait->certain_end = wait->start;
}

/* For a wait whose switch-in is not in the trace. */
static void end_without_switch(const WlTrace *trace, const WlTask *task, const WlWake *wake,
                               WlWait *wait)
{
    const WlSteps *states = &task->states;
    guint32 cpu = wl_steps_at(&task->cpus, MIN(wl_steps_end(states, wait->step), trace->end),
                              wake ? wake->target_cpu : 0);
    wait->cpu = cpu < trace->n_cpus ? (int)cpu : wake->waker_cpu;
    if (wait->step + 1 == states->length) {
        end_open_wait(trace, task, wait);
    } else {
        wait->certain_end = states->times[wait->step + 1];
        wait->end = MIN(wl_steps_end(states, wait->step + 1), trace->end);
    }
    wait->uncertain = !wait->open || wait->certain_end < wait->end;
}

static void find_doubt(const WlTrace *trace, const WlTask *task, const WlWake *wake,
                       WlLatencyKind kind, WlWait *wait)
{
    WlTime doubt = wl_task_doubt_from(trace, task, wait->start, wait->end);
    /* The sched_wakeup that cancels a raced wait, and the next waking, may come on any CPU. */
    if (wake && wake->raced && kind != WL_LATENCY_RUNQUEUE &&
        (trace->has_unrecorded_cpus || wl_trace_is_blind(trace, wait->start - 1, wait->end)))
        doubt = wait->start;
    if (kind == WL_LATENCY_TIMER && wake->due_doubtful)
        doubt = wait->start;
    wait->uncertain |= doubt != WL_TIME_MAX;
    wait->certain_end = MIN(wait->certain_end, doubt);
}

static inline gboolean measure(const WlTrace *trace, const WlTask *task, guint32 step,
                               const WlWake *wake, WlLatencyKind kind, WlWait *wait)
{
    const WlSteps *states = &task->states;
    WlTime start = states->times[step];
    if (kind == WL_LATENCY_PREEMPT) {
        if (wl_span_class(states->values[step]) != WL_STATE_PREEMPTED)
            return FALSE;
    } else if (!wake || (kind == WL_LATENCY_WAKEUP && wake->start_unseen)) {
        return FALSE;
    } else if (kind != WL_LATENCY_WAKEUP) {
        start = kind == WL_LATENCY_TIMER ? wake->due : wake->queued;
    }
    WlTime end = wl_steps_end(states, step);
    if (start == WL_NO_TIME || start > end || trace->timeless)
        return FALSE;

    guint32 next = step + 1 < states->length ? states->values[step + 1] : WL_STATE_UNKNOWN;
    *wait = (WlWait){start, end, end, task->id, step, (int)wl_span_payload(next), FALSE, FALSE};
    if (G_UNLIKELY(wl_span_class(next) != WL_STATE_RUNNING))
        end_without_switch(trace, task, wake, wait);
    if (G_UNLIKELY(task->partial || trace->blind.length > 0 || trace->has_unrecorded_cpus ||
                   kind == WL_LATENCY_TIMER))
        find_doubt(trace, task, wake, kind, wait);
    return TRUE;
}

WlWait wl_wait_of_cycle(const WlTask *task, const WlCycle *cycle)
{
    return (WlWait){cycle->start, cycle->end, cycle->certain_end, task->id,
                    cycle->step,  cycle->cpu, cycle->uncertain,   cycle->open};
}

gboolean wl_wait_at_step(const WlTrace *trace, const WlTask *task, guint32 step, WlLatencyKind kind,
                         WlWait *wait)
{
    return step < task->states.length && kind != WL_LATENCY_CYCLE &&
           measure(trace, task, step,
                   kind == WL_LATENCY_PREEMPT ? NULL : wl_task_wake_of(task, step), kind, wait);
}

gboolean wl_wait_of_wake(const WlTrace *trace, const WlTask *task, const WlWake *wake,
                         WlLatencyKind kind, WlWait *wait)
{
    return measure(trace, task, wake->step, wake, kind, wait);
}

static inline gboolean next_wait(const WlTrace *trace, const WlTask *task, WlLatencyKind kind,
                                 guint32 *position, WlWait *wait)
{
    if (kind == WL_LATENCY_CYCLE) {
        const WlCycles *cycles = wl_cycles_of(trace, task);
        if (*position < cycles->count)
            *wait = wl_wait_of_cycle(task, &cycles->all[*position]);
        return (*position)++ < cycles->count;
    }
    guint32 count = kind == WL_LATENCY_PREEMPT ? task->states.length : task->n_wakes;
    for (guint32 i = *position; i < count; i++) {
        const WlWake *wake = kind == WL_LATENCY_PREEMPT ? NULL : &task->wakes[i];
        if (measure(trace, task, wake ? wake->step : i, wake, kind, wait)) {
            *position = i + 1;
            return TRUE;
        }
        if (wake && kind == WL_LATENCY_WAKEUP && wake->start_unseen &&
            measure(trace, task, wake->step, wake, WL_LATENCY_RUNQUEUE, wait)) {
            wait->uncertain = TRUE;
            *position = i + 1;
            return TRUE;
        }
    }
    return FALSE;
}

gboolean wl_next_wait(const WlTrace *trace, const WlTask *task, WlLatencyKind kind,
                      guint32 *position, WlWait *wait)
{
    return next_wait(trace, task, kind, position, wait);
}

static inline WlPoint point_of(const WlWait *wait, WlTime end)
{
    return (WlPoint){wait->start, end - wait->start, wait->task, wait->cpu};
}

static void add_unmeasured(WlLatencies *latencies, const WlWait *wait)
{
    if (wait->uncertain)
        wl_series_append(&latencies->uncertain, point_of(wait, wait->end));
    if (wait->certain_end > wait->start)
        wl_series_append(&latencies->at_least, point_of(wait, wait->certain_end));
}

static void collect(const WlTrace *trace, const WlTask *task, WlLatencyKind kind,
                    WlLatencies *latencies)
{
    WlWait wait;
    for (guint32 position = 0; next_wait(trace, task, kind, &position, &wait);) {
        if (wl_wait_is_measured(&wait))
            wl_series_append(&latencies->certain, point_of(&wait, wait.end));
        else
            add_unmeasured(latencies, &wait);
    }
    wl_series_sort(&latencies->certain);
}

static void collect_all(const WlTrace *trace, WlLatencyKind kind, WlLatencies *all)
{
    WlGather gather;
    wl_gather_init(&gather, &all->certain, (WlRange){trace->start, trace->end});
    for (guint pass = 0; pass < WL_GATHER_PASSES; pass++) {
        WlWait wait;
        for (guint id = 0; id < trace->tasks->len; id++) {
            for (guint32 position = 0;
                 next_wait(trace, wl_trace_task(trace, id), kind, &position, &wait);) {
                if (wl_wait_is_measured(&wait))
                    wl_gather_add(&gather, point_of(&wait, wait.end));
                else if (pass == 0)
                    add_unmeasured(all, &wait);
            }
        }
        wl_gather_end_pass(&gather);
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
        collect(trace, wl_trace_task(trace, task), kind, latencies);
    wl_series_sort(&latencies->uncertain);
    wl_series_sort(&latencies->at_least);
    wl_series_prepare(&latencies->certain);
    return latencies;
}

static void free_latencies(gpointer data)
{
    WlLatencies *latencies = data;
    wl_series_clear(&latencies->certain);
    wl_series_clear(&latencies->uncertain);
    wl_series_clear(&latencies->at_least);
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
    if (wl_latency_row_worst(left) != wl_latency_row_worst(right))
        return wl_latency_row_worst(left) < wl_latency_row_worst(right) ? 1 : -1;
    return (left->task > right->task) - (left->task < right->task);
}

WlLabel wl_format_lower_bound(WlTime duration, int digits)
{
    WlLabel label;
    g_snprintf(label.text, sizeof label.text, "≥ %s",
               wl_format_duration_digits(duration, digits).text);
    return label;
}

WlLabel wl_latency_point_label(const WlTrace *trace, WlLatencyKind kind, const WlPoint *point)
{
    const WlSeries *parts = &wl_latencies(trace, kind, WL_NO_TASK)->at_least;
    for (guint32 i = wl_series_count_before(parts, point->time);
         i < parts->length && parts->points[i].time == point->time; i++)
        if (parts->points[i].task == point->task)
            return wl_format_lower_bound(point->value, 3);
    return wl_format_duration(point->value);
}

WlLabel wl_latency_row_worst_label(const WlLatencyRow *row, int digits)
{
    if (wl_latency_row_is_lower_bound(row))
        return wl_format_lower_bound(row->at_least.value, digits);
    return row->waits.count ? wl_format_duration_digits(row->waits.max, digits) : (WlLabel){"–"};
}

GArray *wl_latency_table(const WlTrace *trace, WlLatencyKind kind, WlRange range)
{
    return wl_latency_table_of(trace, NULL, kind, range);
}

GArray *wl_latency_table_of(const WlTrace *trace, const WlSelection *chosen, WlLatencyKind kind,
                            WlRange range)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(WlLatencyRow));
    g_auto(WlSeries) measured = {0};
    for (guint id = 0; id < trace->tasks->len; id++) {
        if (!wl_selection_has(chosen, id))
            continue;
        WlLatencyRow row = {.task = id};
        measured.length = 0;
        WlWait wait;
        for (guint32 position = 0;
             next_wait(trace, wl_trace_task(trace, id), kind, &position, &wait);) {
            if (wait.start < range.from || wait.start > range.to ||
                !wl_selection_covers(chosen, id, wait.start))
                continue;
            WlPoint point = point_of(&wait, wait.certain_end);
            row.uncertain += wait.uncertain;
            row.open += wait.open;
            if (wl_wait_is_measured(&wait))
                wl_series_append(&measured, point);
            else if (point.value > row.at_least.value)
                row.at_least = point;
        }
        row.waits = wl_distribution_of(measured.points, measured.length);
        if (row.waits.count > 0 || row.uncertain > 0 || row.open > 0)
            g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_rows);
    return rows;
}
