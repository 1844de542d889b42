#include "kernel/preemption.h"

#include "kernel/silence.h"
#include "kernel/timers.h"

#define PACE_SAMPLES 1023
#define PACE_SAMPLES_PER_TASK 64
#define SLICES 4
#define LEVEL_SAMPLES 64
#define PREEMPT_DEPTH 0x0f
#define DEEPEST_IDLE_EXIT WL_MILLISECOND
#define SWITCHES_AFTER_SILENCE 4

WL_DEFINE_ROLES(entry_roles, "irq_handler_entry", "local_timer_entry", "reschedule_entry",
                "call_function*_entry", "ipi_entry")
/* The scheduler's and the timers' events always have interrupts off, so they prove nothing. */
WL_DEFINE_ROLES(code_roles, "function", "funcgraph_*", "fgraph_*", "console", "print", "bprint")

static int compare_times(gconstpointer a, gconstpointer b)
{
    WlTime left = *(const WlTime *)a, right = *(const WlTime *)b;
    return (left > right) - (left < right);
}

static gpointer find_pace(const WlTrace *trace, guint key)
{
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(WlTime));
    for (guint32 id = trace->n_cpus; id < trace->tasks->len && samples->len < PACE_SAMPLES; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        for (guint32 i = 0; i < MIN(task->n_wakes, PACE_SAMPLES_PER_TASK); i++) {
            const WlWake *wake = &task->wakes[i];
            WlTime taken = wake->queued - task->states.times[wake->step];
            if (wake->queued != WL_NO_TIME && !wake->remote && !wake->raced && taken > 0)
                g_array_append_val(samples, taken);
        }
    }
    g_array_sort(samples, compare_times);
    WlTime pace = samples->len ? g_array_index(samples, WlTime, samples->len / 2) : 0;
    pace = CLAMP(pace, 2 * WL_MICROSECOND, 50 * WL_MICROSECOND);
    return g_memdup2(&pace, sizeof pace);
}

WlTime wl_machine_pace(const WlTrace *trace)
{
    static const WlDerived derived = {find_pace, g_free};
    return *(const WlTime *)wl_trace_derive(trace, &derived, 0);
}

static gpointer find_longest_idle_delay(const WlTrace *trace, guint key)
{
    WlTime longest = 0;
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        /* Other tasks' timers have slack. */
        for (guint32 i = 0; i < task->n_wakes && task->priority < WL_FIRST_FAIR_PRIORITY; i++) {
            const WlWake *wake = &task->wakes[i];
            WlTime woken = task->states.times[wake->step];
            if (wake->due == WL_NO_TIME || wake->due_doubtful || woken - wake->due <= longest)
                continue;
            const WlTask *occupant = wl_cpu_task_at(trace, wake->waker_cpu, wake->due);
            WlTime silent =
                MIN(wl_silence_at(trace, wake->waker_cpu, wake->due).to, woken) - wake->due;
            longest = occupant && occupant->is_idle ? MAX(longest, silent) : longest;
        }
    }
    return g_memdup2(&longest, sizeof longest);
}

gboolean wl_machine_stalls_for(const WlTrace *trace, WlTime length)
{
    static const WlDerived derived = {find_longest_idle_delay, g_free};
    WlTime longest = *(const WlTime *)wl_trace_derive(trace, &derived, 0);
    return longest > DEEPEST_IDLE_EXIT && longest >= length / 4;
}

gboolean wl_switch_was_overdue(const WlTrace *trace, WlPass *pass, int cpu, WlRange range)
{
    WlSighting entry;
    return wl_scan_first(wl_scan(trace, entry_roles(trace), cpu, NULL, range), &entry) &&
           wl_pass_read(pass, entry.ref)->flags & WL_FLAG_NEED_RESCHED;
}

/* Kernels differ in what an interrupt's event shows when preemption is on, so ask the trace. */
static gpointer find_least_depth(const WlTrace *trace, guint type)
{
    g_autoptr(WlPass) pass = wl_pass_new_reader(trace);
    WlScan scan =
        wl_scan(trace, entry_roles(trace), WL_ANY_CPU, NULL, (WlRange){trace->start, trace->end});
    guint least = PREEMPT_DEPTH, count = 0;
    for (WlSighting at; count < LEVEL_SAMPLES && least > 0 && wl_scan_next(&scan, &at);) {
        if (at.ref.stream->types[at.ref.index] != type)
            continue;
        guint depth = wl_pass_read(pass, at.ref)->preempt_count & PREEMPT_DEPTH;
        /* The idle task always has preemption off. */
        gboolean is_idle = wl_stream_pid(at.ref.stream, at.ref.index) == 0;
        least = MIN(least, depth - (is_idle && depth > 0));
        count++;
    }
    return g_memdup2(&least, sizeof least);
}

gboolean wl_preemption_was_off(const WlTrace *trace, WlPass *pass, int cpu, WlRange range)
{
    static const WlDerived least = {find_least_depth, g_free};
    WlSighting entry;
    if (!wl_scan_last(wl_scan(trace, entry_roles(trace), cpu, NULL, range), &entry))
        return FALSE;
    const WlEvent *event = wl_pass_read(pass, entry.ref);
    return (event->preempt_count & PREEMPT_DEPTH) >
           *(const guint *)wl_trace_derive(trace, &least, event->type->id);
}

gboolean wl_interrupts_were_off(const WlTrace *trace, WlPass *pass, int cpu, WlRange range)
{
    WlTime slice = wl_range_length(range) / SLICES;
    for (int i = 0; i < SLICES; i++) {
        WlRange part = {range.from + i * slice, range.from + (i + 1) * slice};
        WlSighting at;
        if (!wl_scan_first(wl_scan(trace, code_roles(trace), cpu, NULL, part), &at) ||
            (wl_pass_read(pass, at.ref)->flags & (WL_FLAG_IRQS_OFF | WL_FLAG_HARDIRQ)) !=
                WL_FLAG_IRQS_OFF)
            return FALSE;
    }
    return TRUE;
}

/* Whether the CPU was busy and taking interrupts, and then silent for longer than ticks allow. */
static gboolean stops_ticking(const WlTrace *trace, int cpu, WlRange silence)
{
    if (silence.from < trace->start || silence.to > trace->end ||
        wl_range_length(silence) < WL_MISSED_TICKS)
        return FALSE;
    const char *tickless = wl_settings_get(trace->settings, WL_ABOUT_MACHINE, "", "nohz_full_cpus");
    const WlTask *task = wl_cpu_task_at(trace, cpu, silence.from);
    WlRange before = {silence.from - WL_MISSED_TICKS, silence.from};
    return task && !task->is_idle && (!tickless || wl_settings_excludes_cpu(tickless, cpu)) &&
           wl_scan_count(wl_scan(trace, entry_roles(trace), cpu, NULL, before)) > 1;
}

static gboolean took_tick_before(const WlTrace *trace, int cpu, WlTime time)
{
    const WlSteps *hard = &trace->cpus[cpu].interrupts[WL_INTERRUPT_HARD];
    for (guint32 step = wl_steps_find(hard, time);
         step != WL_NO_STEP && hard->times[step] >= time - WL_MISSED_TICKS; step--)
        if (wl_span_class(hard->values[step]) == WL_INTERRUPT_ENTERED &&
            wl_interrupt_is_timer(trace, wl_span_payload(hard->values[step])))
            return TRUE;
    return FALSE;
}

static gboolean is_interrupted_at(const WlTrace *trace, int cpu, WlTime time)
{
    WlRange soon = {time, time + WL_MILLISECOND};
    return wl_scan_first(wl_scan(trace, entry_roles(trace), cpu, NULL, soon), &(WlSighting){0});
}

gboolean wl_ticks_paused(const WlTrace *trace, int cpu, WlRange silence)
{
    return stops_ticking(trace, cpu, silence) && took_tick_before(trace, cpu, silence.from) &&
           !is_interrupted_at(trace, cpu, silence.to);
}

gboolean wl_silence_is_late(const WlTrace *trace, int cpu, WlRange silence)
{
    const WlSteps *track = &trace->cpus[cpu].tasks;
    guint32 first = wl_steps_find(track, silence.to - 1) + 1;
    for (guint32 step = first; step < MIN(track->length, first + SWITCHES_AFTER_SILENCE); step++) {
        const WlTask *task = wl_cpu_task_in(trace, cpu, step);
        guint32 run = task ? wl_steps_find(&task->states, track->times[step]) : WL_NO_STEP;
        const WlWake *wake = run == WL_NO_STEP || run == 0 ? NULL : wl_task_wake_of(task, run - 1);
        if (wake && wake->due != WL_NO_TIME && !wake->due_doubtful && wake->waker_cpu == cpu &&
            wake->due <= silence.to - wl_range_length(silence) / 4 &&
            task->states.times[wake->step] >= silence.to &&
            wl_task_priority_at(task, silence.to) < WL_FIRST_FAIR_PRIORITY)
            return TRUE;
    }
    return stops_ticking(trace, cpu, silence) && is_interrupted_at(trace, cpu, silence.to);
}
