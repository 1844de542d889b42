#include "totals/interrupt-facts.h"

#include <glib/gi18n-lib.h>

#include "base/compare.h"
#include "base/cpu-list.h"
#include "kernel/pass.h"
#include "latency/latency.h"
#include "role.h"
#include "totals/tally.h"

#define N_SOFTIRQS 16

enum {
    RATE,
    MEAN_DELAY,
    MAX_DELAY,
    CPUS,
    THREAD,
    WOKE
};
enum {
    RAISE = 1,
    ENTRY
};

const WlStatsColumn wl_interrupt_columns[] = {
    [RATE] = {"per_second", N_("Per second"), WL_STATS_RATE},
    [MEAN_DELAY] = {"mean_delay_ns", N_("Mean delay"), WL_STATS_DURATION},
    [MAX_DELAY] = {"max_delay_ns", N_("Max delay"), WL_STATS_DURATION},
    [CPUS] = {"cpus", N_("CPUs"), WL_STATS_TEXT},
    [THREAD] = {"threads", N_("Thread"), WL_STATS_TEXT},
    [WOKE] = {"woke", N_("Woke"), WL_STATS_TEXT},
    {0},
};

typedef struct {
    guint64 count;
    double total;
    WlTime longest;
} Delays;

typedef struct {
    WlTally woke, threads;
    Delays delays; /* From waking its thread until that ran. */
} Facts;

struct WlInterruptFacts {
    const WlTrace *trace;
    WlRange range;
    guint8 *cpus;
    Facts *by_id;
    Delays softirqs[N_SOFTIRQS];
};

static void add_delay(Delays *delays, WlTime delay)
{
    delays->count++;
    delays->total += (double)delay;
    delays->longest = MAX(delays->longest, delay);
}

static guint8 softirq_role(const WlEventType *type)
{
    return g_str_equal(type->name, "softirq_raise")   ? RAISE
           : g_str_equal(type->name, "softirq_entry") ? ENTRY
                                                      : 0;
}

static guint8 raise_role(const WlEventType *type)
{
    return softirq_role(type) == RAISE;
}

/* A softirq that is raised again while it is pending still runs once: the first raise counts. */
static void measure_raises(WlInterruptFacts *self)
{
    const WlTrace *trace = self->trace;
    if (wl_count_events(trace, raise_role) == 0)
        return;
    g_autofree WlTime *pending = g_new(WlTime, (gsize)trace->n_cpus * N_SOFTIRQS);
    for (gsize i = 0; i < (gsize)trace->n_cpus * N_SOFTIRQS; i++)
        pending[i] = WL_NO_TIME;
    /* Far enough back to see the raise of nearly any entry in the range. */
    WlRange range = {MAX(self->range.from, 0) - WL_SECOND, self->range.to};
    g_autoptr(WlPass) pass = wl_pass_new(trace, softirq_role, NULL, range);
    for (WlSighting at; wl_pass_next(pass, &at);) {
        gint64 vector;
        int cpu = wl_pass_read(pass, at.ref)->cpu;
        if (!self->cpus[cpu] || !wl_pass_number(pass, "vec", &vector) ||
            (guint64)vector >= N_SOFTIRQS)
            continue;
        WlTime *raised = &pending[(gsize)cpu * N_SOFTIRQS + vector];
        if (at.role == RAISE) {
            *raised = *raised == WL_NO_TIME ? at.time : *raised;
            continue;
        }
        WlDigest blind;
        wl_steps_digest(&trace->cpus[cpu].blind, *raised, at.time, NULL, &blind);
        if (*raised != WL_NO_TIME && at.time >= self->range.from && blind.time[1] == 0)
            add_delay(&self->softirqs[vector], at.time - *raised);
        *raised = WL_NO_TIME;
    }
}

/* A wake-up by a timer's handler also counts for the interrupt in which that ran. */
static guint32 interrupt_of(const WlTrace *trace, const WlWake *wake, WlTime time)
{
    if (wl_trace_interrupt(trace, wake->waker)->level != WL_INTERRUPT_TIMER)
        return wake->waker;
    /* Unless the wake-up raced with the switch-out, whose time the wait then has. */
    for (int level = WL_INTERRUPT_HARD; level >= WL_INTERRUPT_SOFT && !wake->raced; level--) {
        guint32 value = wl_steps_at(&trace->cpus[wake->waker_cpu].interrupts[level], time, 0);
        if (wl_span_class(value) != WL_INTERRUPT_NONE)
            return wl_span_payload(value);
    }
    return wake->waker;
}

static gboolean is_thread_of(const WlTask *task, const WlInterrupt *interrupt)
{
    if (interrupt->level != WL_INTERRUPT_HARD || !g_str_has_prefix(task->name, "irq/"))
        return FALSE;
    return g_ascii_strtoll(task->name + strlen("irq/"), NULL, 10) == interrupt->number;
}

static void follow_wakes(WlInterruptFacts *self, const WlTask *task)
{
    const WlSteps *states = &task->states;
    for (const WlWake *wake = task->wakes; wake && wake < WL_END(task->wakes, task->n_wakes);
         wake++) {
        WlTime time = states->times[wake->step];
        if (wake->waker_kind != WL_WAKER_INTERRUPT || time < self->range.from ||
            time > self->range.to || wake->waker_cpu >= self->trace->n_cpus ||
            !self->cpus[wake->waker_cpu])
            continue;
        guint32 id = interrupt_of(self->trace, wake, time);
        Facts *facts = &self->by_id[id];
        if (!is_thread_of(task, wl_trace_interrupt(self->trace, id))) {
            wl_tally_add(&facts->woke, task->name);
            continue;
        }
        wl_tally_add(&facts->threads, task->name);
        WlWait wait;
        if (wl_wait_of_wake(self->trace, task, wake, wl_kind_of_wake(wake), &wait) &&
            wl_wait_is_measured(&wait))
            add_delay(&facts->delays, wait.end - wait.start);
    }
}

WlInterruptFacts *wl_interrupt_facts_new(const WlTrace *trace, const WlScope *scope)
{
    WlInterruptFacts *self = g_new0(WlInterruptFacts, 1);
    self->trace = trace;
    self->range = scope->range;
    self->cpus = wl_scope_flags(scope->cpus, trace->n_cpus);
    self->by_id = g_new0(Facts, trace->interrupts->len + 1);
    /* These say nothing of which task was interrupted, so they cannot be narrowed to one. */
    if (scope->tasks)
        return self;
    measure_raises(self);
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++)
        follow_wakes(self, wl_trace_task(trace, id));
    return self;
}

void wl_interrupt_facts_free(WlInterruptFacts *self)
{
    for (guint id = 0; id < self->trace->interrupts->len; id++) {
        wl_tally_clear(&self->by_id[id].woke);
        wl_tally_clear(&self->by_id[id].threads);
    }
    g_free(self->by_id);
    g_free(self->cpus);
    g_free(self);
}

static char *list_cpus(const WlTrace *trace, const WlSeries *items)
{
    g_autofree guint8 *seen = g_new0(guint8, trace->n_cpus + 1);
    for (guint32 i = 0; i < items->length; i++)
        seen[items->points[i].tag] = TRUE;
    return wl_format_cpu_list(seen, trace->n_cpus);
}

static void find_softirq_threads(const WlTrace *trace, const WlSeries *items, WlTally *threads)
{
    for (guint32 i = 0; i < items->length; i++) {
        const WlPoint *item = &items->points[i];
        guint32 value = wl_steps_at(&trace->cpus[item->tag].tasks, item->time, WL_CPU_UNKNOWN);
        if (wl_span_class(value) == WL_CPU_BUSY &&
            wl_task_has_duty(trace, wl_trace_task(trace, wl_span_payload(value)), WL_DUTY_SOFTIRQS))
            wl_tally_add(threads, wl_trace_task(trace, wl_span_payload(value))->name);
    }
}

void wl_interrupt_facts_fill(WlInterruptFacts *self, guint32 id, const WlSeries *items,
                             WlStatsRow *row)
{
    const WlTrace *trace = self->trace;
    const WlInterrupt *interrupt = wl_trace_interrupt(trace, id);
    Facts *facts = &self->by_id[id];
    const Delays *delays = &facts->delays;
    if (interrupt->level == WL_INTERRUPT_SOFT) {
        find_softirq_threads(trace, items, &facts->threads);
        if ((guint)interrupt->number < N_SOFTIRQS)
            delays = &self->softirqs[interrupt->number];
    }
    /* Where events were lost, the count falls short of the time. */
    WlTime from = MAX(self->range.from, trace->start), to = MIN(self->range.to, trace->end);
    if (to > from && !wl_trace_is_blind(trace, from, to))
        row->cells[RATE] = wl_stats_number(items->length * (double)WL_SECOND / (double)(to - from));
    if (delays->count > 0) {
        row->cells[MEAN_DELAY] = wl_stats_number(delays->total / (double)delays->count);
        row->cells[MAX_DELAY] = wl_stats_number((double)delays->longest);
    }
    row->cells[CPUS] = wl_stats_text(list_cpus(trace, items));
    row->cells[THREAD] = wl_stats_text(wl_tally_text(&facts->threads));
    row->cells[WOKE] = wl_stats_text(wl_tally_text(&facts->woke));
}
