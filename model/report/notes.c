/* What else an engineer would want to know: the circumstances, and what the trace cannot say. */
#include <glib/gi18n-lib.h>

#include "kernel/standing.h"
#include "report/wording.h"

/* An interrupt, or a way out of idle, that takes longer than this wants a reason. */
#define SUSPICIOUS (200 * WL_MICROSECOND)
#define MAX_BOOST_NOTES 3

G_GNUC_PRINTF(2, 3) static void note(WlExplanation *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(self->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void note_idle_cpu(WlExplanation *self, const WlTrace *trace, const WlHop *wait)
{
    WlTime length = wait->to - wait->from, most = length / 2;
    int idlest = -1;
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        WlDigest digest;
        if ((int)cpu == self->cpu)
            continue;
        wl_steps_digest(&trace->cpus[cpu].tasks, wait->from, wait->to, NULL, &digest);
        if (digest.time[WL_CPU_IDLE] > most) {
            most = digest.time[WL_CPU_IDLE];
            idlest = (int)cpu;
        }
    }
    if (idlest >= 0)
        note(self, _("CPU %d stood idle for %s while %s waited. Its affinity may forbid that CPU."),
             idlest, wl_format_duration(most).text, wl_task_in_words(trace, wait->task->id));
}

static void note_migration(WlExplanation *self, const WlFindings *findings, const WlHop *wait)
{
    const WlSteps *cpus = &wait->task->cpus;
    const WlWake *wake = wl_task_wake_of(wait->task, wait->step);
    if (findings->ledger->moved_unseen) {
        note(self, _("A waiting task moved to another CPU at a time that is not known, so the "
                     "parts may name tasks of the wrong CPU. Record sched_migrate_task too."));
        return;
    }
    if (wake && wake->queued == WL_NO_TIME)
        return;
    guint32 first = wl_steps_find(cpus, wake ? MAX(wake->queued, wait->from) : wait->from);
    guint32 last = wl_steps_find(cpus, wait->to);
    if (first != WL_NO_STEP && last != WL_NO_STEP && last > first)
        note(self, _("%s moved from CPU %u to CPU %u after waiting %s."),
             wl_task_in_words(findings->ledger->trace, wait->task->id), cpus->values[last - 1],
             cpus->values[last], wl_format_duration(cpus->times[last] - wait->from).text);
}

/* The longest time in the piece without an event on its CPU. */
static WlTime longest_silence(const WlTrace *trace, const WlPart *piece)
{
    const GPtrArray *streams = trace->cpus[piece->cpu].streams;
    WlTime longest = 0, time = piece->start;
    for (guint effort = 1000; time < piece->end && effort > streams->len;
         effort -= streams->len + 1) {
        WlTime next = piece->end;
        for (guint i = 0; i < streams->len; i++) {
            const WlStream *stream = streams->pdata[i];
            guint32 index = wl_stream_count_before(stream, time + 1, 0);
            if (index < stream->length)
                next = MIN(next, wl_stream_time(stream, index));
        }
        longest = MAX(longest, next - time);
        time = next;
    }
    return longest;
}

static void note_likely_reasons(WlExplanation *self, const WlTrace *trace, const WlEntry *chief)
{
    const WlPart *part = &chief->part;
    gboolean long_one = chief->longest >= SUSPICIOUS;
    WlTime silence =
        long_one && self->cause == WL_CAUSE_INTERRUPT ? longest_silence(trace, part) : 0;
    if (silence > chief->longest / 2)
        note(self,
             _("CPU %d recorded nothing for %s inside that interrupt. Likely reasons: a slow "
               "handler, a contended spinlock, firmware, or a hypervisor that took the CPU away. "
               "The function_graph tracer shows the first two, and hwlat the others."),
             part->cpu, wl_format_duration(silence).text);
    else if (part->kind == WL_PART_TIMER && !wl_priority_is_real_time(wl_task_priority_at(
                                                wl_trace_task(trace, part->owner), part->end)))
        note(self, _("The kernel may delay an ordinary task’s timer on purpose: by 50 µs of timer "
                     "slack, or more for long timeouts."));
    else if (long_one && self->cause == WL_CAUSE_IDLE_EXIT)
        note(self, _("Likely reasons: a deep idle state, firmware, or a hypervisor that was slow "
                     "to run the CPU. Record cpu_idle to see the state, and use the hwlat tracer "
                     "for the others."));
    else if (long_one && (part->kind == WL_PART_NOT_PREEMPTED || part->kind == WL_PART_TIMER ||
                          part->kind == WL_PART_WAKING))
        note(self, _("Likely reasons: interrupts or preemption turned off, firmware, or a "
                     "hypervisor that took the CPU away. The preemptirqsoff and timerlat tracers "
                     "show the first, and hwlat the others."));
    else if (self->cause == WL_CAUSE_PRIORITY_INVERSION)
        note(self, _("If they share a lock, priority inheritance (PTHREAD_PRIO_INHERIT) prevents "
                     "this. Otherwise, raise the priority of the task that was waited for."));
    else if (self->cause == WL_CAUSE_THROTTLED &&
             (guint)wl_task_priority_at(wl_trace_task(trace, part->owner), part->start) <
                 WL_FIRST_FAIR_PRIORITY)
        note(self, _("The kernel keeps some of each second from real-time tasks: see "
                     "kernel.sched_rt_runtime_us and, since Linux 6.12, the fair server."));
}

static void note_missing_events(WlExplanation *self, const WlTrace *trace)
{
    const WlContents timers = WL_HAS_TIMER_START | WL_HAS_TIMER_EXPIRY;
    if (wl_trace_advice(trace)) {
        note(self, "%s", wl_trace_advice(trace));
        return;
    }
    if (trace->filtered)
        note(self, _("Only some tasks’ switches were recorded, so others may have run unseen. "
                     "Record without a task filter to be sure who held the CPU."));
    if (!(trace->contents & WL_HAS_HARD_INTERRUPTS))
        note(self, _("No interrupts were recorded, so their time counts as that of the task they "
                     "interrupted. Record the irq and irq_vectors events too."));
    if (!(trace->contents & WL_HAS_WAKING))
        note(self,
             _("Without sched_waking, the waker on another CPU may not show. Record it too."));
    if ((trace->contents & timers) != timers && self->waker_kind == WL_WAKER_INTERRUPT &&
        wl_trace_interrupt(trace, self->waker)->number < 0)
        note(self, _("If a timer woke it, the timer may have been late as well. Record the hrtimer "
                     "events to see."));
}

void wl_write_notes(WlExplanation *explanation, const WlFindings *findings)
{
    const WlTrace *trace = findings->ledger->trace;
    const WlEntry *chief = findings->chief;
    if (chief && !trace->timeless) {
        const WlHop *first = chief->path.hops, *last = wl_path_last(&chief->path);
        char *site = wl_sleep_site(trace, first->task, first->step);
        if (site)
            g_ptr_array_add(explanation->notes, site);
        if (last->step != WL_NO_STEP &&
            wl_state_is_waiting(wl_span_class(last->task->states.values[last->step]))) {
            if (chief->part.kind == WL_PART_TASK && !trace->filtered)
                note_idle_cpu(explanation, trace, last);
            note_migration(explanation, findings, last);
        }
        note_likely_reasons(explanation, trace, chief);
    }
    for (guint i = 0; i < MIN(explanation->boosts->len, MAX_BOOST_NOTES); i++)
        g_ptr_array_add(explanation->notes,
                        wl_boost_describe(trace, &g_array_index(explanation->boosts, WlBoost, i)));
    note_missing_events(explanation, trace);
}
