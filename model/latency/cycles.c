#include "latency/cycles.h"

#include "base/compare.h"
#include "kernel/timers.h"
#include "latency/distribution.h"
#include "latency/rests.h"
#include "role.h"

#define LEAST_FOR_USUAL 3
#define START_UP_STATES 64

typedef struct {
    const WlTrace *trace;
    const WlTask *task;
    WlRests rests;
    WlArray *cycles;
    WlCycle current; /* Its `step` is WL_NO_STEP between cycles. */
    const WlWake *last_timeout;
    WlDecoder *decoder;
} Finder;

static void begin_cycle(Finder *self, guint32 step, const WlWake *wake)
{
    const WlSteps *states = &self->task->states;
    gboolean has_due = wake && wake->due != WL_NO_TIME;
    guint32 run = step + 1 < states->length && wake ? step + 1 : step;
    guint32 cpu = wl_span_class(states->values[run]) == WL_STATE_RUNNING
                      ? wl_span_payload(states->values[run])
                      : wl_steps_at(&self->task->cpus, states->times[step], 0);
    self->current =
        (WlCycle){.start = has_due ? wake->due : states->times[step],
                  .step = step,
                  .cpu = (gint16)MIN(cpu, self->trace->n_cpus - 1),
                  .uncertain = wake && ((has_due && wake->due_doubtful) || wake->start_unseen)};
    if (has_due && wake->due_doubtful)
        self->current.start = states->times[step];
}

static void add_cycle(Finder *self, WlTime end, WlTime certain_end)
{
    WlCycle *cycle = &self->current;
    if (self->cycles->len > 0)
        cycle->start =
            MAX(cycle->start, g_array_index(self->cycles, WlCycle, self->cycles->len - 1).start);
    cycle->end = MAX(end, cycle->start);
    cycle->certain_end = CLAMP(certain_end, cycle->start, cycle->end);
    if (G_UNLIKELY(self->task->partial || self->trace->blind.length > 0))
        cycle->certain_end = MIN(cycle->certain_end, wl_task_doubt_from(self->trace, self->task,
                                                                        cycle->start, cycle->end));
    cycle->uncertain |= cycle->certain_end < cycle->end;
    WL_APPEND(self->cycles, *cycle);
}

/* A thread that is behind sets timers that are already due, and so goes on with no sleep. */
static void split_at_missed_timeouts(Finder *self, guint32 end_step, const WlWake *next)
{
    const WlTask *task = self->task;
    const WlHabit *habit = &self->rests.habit;
    if (next && next->due != WL_NO_TIME && !next->due_doubtful)
        self->last_timeout = next;
    WlTime until = self->last_timeout == next && next ? next->due : task->states.times[end_step];
    if (!self->last_timeout || !habit->usual.is_timer ||
        task->states.times[end_step] - self->current.start < habit->period * 3 / 4 ||
        until - self->current.start < habit->period)
        return;
    g_autoptr(GArray) missed = g_array_new(FALSE, FALSE, sizeof(WlTimeout));
    wl_missed_timeouts(self->trace, &self->decoder, task, self->current.step, end_step,
                       self->last_timeout, missed);
    for (guint i = 0; i < missed->len; i++) {
        const WlTimeout *timeout = &g_array_index(missed, WlTimeout, i);
        guint32 step = wl_steps_find(&task->states, timeout->set);
        if (timeout->due <= self->current.start || wl_is_retrying(&self->rests, step))
            continue;
        if (self->current.start != WL_NO_TIME)
            add_cycle(self, timeout->set, timeout->set);
        begin_cycle(self, step, NULL);
        self->current.start = timeout->due;
    }
}

/* `next` is the wake-up that ends the rest, or NULL. */
static void end_at_rest(Finder *self, guint32 step, const WlWake *next)
{
    /* It may have been behind before its first rest, too. */
    if (self->current.step == WL_NO_STEP && self->cycles->len == 0)
        self->current = (WlCycle){.start = WL_NO_TIME, .step = step - MIN(step, START_UP_STATES)};
    if (self->current.step == WL_NO_STEP)
        return;
    split_at_missed_timeouts(self, step, next);
    if (self->current.start == WL_NO_TIME) {
        self->current.step = WL_NO_STEP;
        return;
    }
    WlTime time = self->task->states.times[step];
    self->current.open =
        step + 1 == self->task->states.length && wl_last_sleep_is_overlong(&self->rests);
    add_cycle(self, self->current.open ? self->trace->end : time, time);
    self->current.step = WL_NO_STEP;
}

/* A wait counts for as long as its CPU shows that it went on. */
static void end_with_trace(Finder *self)
{
    const WlTask *task = self->task;
    const WlTrace *trace = self->trace;
    WlTime certain_end = trace->has_unrecorded_cpus && !task->is_pinned
                             ? task->states.times[task->states.length - 1]
                             : trace->end;
    split_at_missed_timeouts(self, task->states.length - 1, NULL);
    self->current.open = TRUE;
    add_cycle(self, trace->end, certain_end);
}

/* What a thread does on its way out is no job, but its last timer may still have been late. */
static void end_with_task(Finder *self)
{
    const WlWake *wake = wl_task_wake_of(self->task, self->current.step);
    WlTime ran = wl_steps_end(&self->task->states, self->current.step);
    if (wake && wake->due != WL_NO_TIME)
        add_cycle(self, ran, ran);
}

static void find_cycles(Finder *self, guint8 *rests)
{
    const WlTask *task = self->task;
    const WlSteps *states = &task->states;
    const WlWake *next = task->wakes, *end = WL_END(task->wakes, task->n_wakes);
    gboolean rested = FALSE;
    for (guint32 step = 0; step < states->length; step++) {
        WlState state = wl_span_class(states->values[step]);
        const WlWake *own = next < end && next->step == step ? next++ : NULL;
        const WlWake *ending = next < end && next->step == step + 1 ? next : NULL;
        if (state == WL_STATE_UNKNOWN || state == WL_STATE_DEAD) {
            if (self->current.step != WL_NO_STEP && state == WL_STATE_UNKNOWN) {
                self->current.uncertain = TRUE;
                add_cycle(self, MIN(wl_steps_end(states, step), self->trace->end),
                          states->times[step]);
            } else if (self->current.step != WL_NO_STEP) {
                end_with_task(self);
            }
            self->current.step = WL_NO_STEP;
            rested = FALSE;
            continue;
        }
        /* A wake-up with no sleep before it: the sleep was not seen, or took no time. */
        if (own && !rested && (step > 0 || task->born == WL_NO_TIME) &&
            (step == 0 || !wl_state_is_asleep(wl_span_class(states->values[step - 1]))) &&
            wl_is_rest(&self->rests, step, own)) {
            end_at_rest(self, step, own);
            rested = TRUE;
        }
        if (rested)
            begin_cycle(self, step, own);
        rested = state != WL_STATE_RUNNING && !own && wl_is_rest(&self->rests, step, ending);
        if (rested) {
            rests[step / 8] |= 1 << step % 8;
            end_at_rest(self, step, ending);
        }
    }
    if (self->current.step != WL_NO_STEP)
        end_with_trace(self);
}

static WlTime usual_length(const WlCycles *self)
{
    wl_autobulk gint64 *lengths = WL_BULK(gint64, self->count);
    guint32 count = 0;
    for (const WlCycle *cycle = self->all; cycle < WL_END(self->all, self->count); cycle++)
        /* Those that only catch up after a late one say nothing of what is usual. */
        if (!cycle->uncertain && !cycle->open &&
            (cycle == self->all || cycle[-1].end <= cycle->start))
            lengths[count++] = cycle->end - cycle->start;
    return count < LEAST_FOR_USUAL ? 0 : MAX(wl_rough_median_of(lengths, count), 1);
}

/*
 * A busy writer that hardly ever sleeps wakes its reader evenly, but that is its speed and no
 * deadline. It may be spinning on a clock instead, and then one of the two will be real-time.
 */
static gboolean is_fed_flat_out(const WlTrace *trace, const WlTask *task, const WlWake *usual,
                                const WlHabit *habit)
{
    if (!usual || usual->waker_kind != WL_WAKER_TASK || wl_priority_is_real_time(task->priority))
        return FALSE;
    const WlTask *writer = wl_trace_task(trace, usual->waker);
    return !writer->partial && !wl_priority_is_real_time(writer->priority) &&
           writer->n_wakes < habit->usual.count / 8 &&
           writer->run_time / habit->usual.count >= habit->period / 2;
}

WlCycles *wl_cycles_new(const WlTrace *trace, const WlTask *task)
{
    WlCycles *self = g_new0(WlCycles, 1);
    self->rests = wl_bulk_new0(task->states.length / 8 + 1);
    if (trace->timeless || task->states.length < 2)
        return self;
    WlArray cycles = {.element_size = sizeof(WlCycle)};
    Finder finder = {.trace = trace, .task = task, .current.step = WL_NO_STEP, .cycles = &cycles};
    wl_rests_init(&finder.rests, trace, task);
    find_cycles(&finder, self->rests);
    g_clear_pointer(&finder.decoder, wl_decoder_free);
    self->count = finder.cycles->len;
    wl_array_set_capacity(&cycles, cycles.len);
    self->all = (WlCycle *)cycles.data;
    self->usual = usual_length(self);
    const WlHabit *habit = &finder.rests.habit;
    const WlWake *usual =
        habit->usual.count ? wl_task_wake_of(task, habit->usual.longest_step + 1) : NULL;
    self->has_clock = finder.rests.usual_yield ||
                      (usual && usual->waker_kind == WL_WAKER_INTERRUPT) ||
                      (usual && usual->waker_kind == WL_WAKER_TASK && habit->is_regular &&
                       wl_task_has_duty(trace, wl_trace_task(trace, usual->waker), WL_DUTY_RELAY));
    if (finder.rests.usual_yield)
        self->period = finder.rests.usual_yield + finder.rests.usual_run;
    else if (habit->is_paced && !is_fed_flat_out(trace, task, usual, habit))
        self->period = habit->period;
    return self;
}

void wl_cycles_free(WlCycles *self)
{
    WL_RESIZE_COLUMN(self->all, self->count, 0);
    wl_bulk_free(self->rests);
    g_free(self);
}

static gpointer make_cycles(const WlTrace *trace, guint task)
{
    return wl_cycles_new(trace, wl_trace_task(trace, task));
}

const WlCycles *wl_cycles_of(const WlTrace *trace, const WlTask *task)
{
    static const WlDerived derived = {make_cycles, (GDestroyNotify)wl_cycles_free};
    return wl_trace_derive(trace, &derived, task->id);
}

const WlCycle *wl_cycle_at(const WlCycles *self, WlTime time)
{
    guint32 low = 0, high = self->count;
    while (low < high) {
        guint32 middle = low + (high - low) / 2;
        if (self->all[middle].end < time)
            low = middle + 1;
        else
            high = middle;
    }
    for (guint32 i = low; i < self->count && self->all[i].start <= time; i++)
        if (self->all[i].start == time)
            return &self->all[i];
    return low < self->count && self->all[low].start <= time ? &self->all[low] : NULL;
}

WlTime wl_time_at_rest(const WlCycles *self, const WlTask *task, WlTime from, WlTime to)
{
    const WlSteps *states = &task->states;
    WlTime total = 0;
    guint32 step = wl_steps_find(states, from);
    for (step += step == WL_NO_STEP; step < states->length && states->times[step] < to; step++)
        if (wl_cycles_rest_at(self, step))
            total += MIN(wl_steps_end(states, step), to) - MAX(states->times[step], from);
    return total;
}
