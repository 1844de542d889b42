/* What else an engineer would want to know: the circumstances, and what the trace cannot say. */
#include "explain/judge.h"
#include "report/account.h"
#include "report/sleep-site.h"

#define MAX_BOOST_NOTES 3

typedef struct {
    WlWords words;
    const WlExplanation *explanation;
    GStrvBuilder *list;
} Notes;

/* Makes a note of what has been said, if anything. */
static void end_note(Notes *notes)
{
    g_autofree char *text = wl_words_take(&notes->words);
    if (text)
        g_strv_builder_add(notes->list, text);
}

#define note(notes, ...) (wl_say(&(notes)->words, __VA_ARGS__), end_note(notes))

static void note_idle_cpu(Notes *notes, const WlHop *wait)
{
    const WlTrace *trace = notes->words.trace;
    WlTime length = wait->to - wait->from, most = length / 2;
    int idlest = -1;
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        WlDigest digest;
        if ((int)cpu == notes->explanation->cpu)
            continue;
        wl_steps_digest(&trace->cpus[cpu].tasks, wait->from, wait->to, NULL, &digest);
        if (digest.time[WL_CPU_IDLE] > most) {
            most = digest.time[WL_CPU_IDLE];
            idlest = (int)cpu;
        }
    }
    if (idlest >= 0)
        note(notes,
             _("CPU %d stood idle for %s while %s waited. Its affinity may forbid that CPU."),
             idlest, wl_format_duration(most).text, wl_phrase_task(&notes->words, wait->task->id));
}

static void note_migration(Notes *notes, const WlHop *wait)
{
    const WlSteps *cpus = &wait->task->cpus;
    const WlWake *wake = wl_task_wake_of(wait->task, wait->step);
    const GArray *segments = notes->explanation->path.segments;
    gboolean moved_unseen = FALSE;
    for (guint i = 0; i < segments->len; i++)
        moved_unseen |= g_array_index(segments, WlSegment, i).moves_unseen;
    if (moved_unseen) {
        note(notes, _("A waiting task moved to another CPU at a time that is not known, so the "
                      "parts may name tasks of the wrong CPU. Record sched_migrate_task too."));
        return;
    }
    if (wake && wake->queued == WL_NO_TIME)
        return;
    guint32 first = wl_steps_find(cpus, wake ? MAX(wake->queued, wait->from) : wait->from);
    guint32 last = wl_steps_find(cpus, wait->to);
    if (first != WL_NO_STEP && last != WL_NO_STEP && last > first)
        note(notes, _("%s moved from CPU %u to CPU %u after waiting %s."),
             wl_phrase_task(&notes->words, wait->task->id), cpus->values[last - 1],
             cpus->values[last], wl_format_duration(cpus->times[last] - wait->from).text);
}

static void note_missing_events(Notes *notes)
{
    const WlExplanation *self = notes->explanation;
    const WlTrace *trace = self->trace;
    const WlContents timers = WL_HAS_TIMER_START | WL_HAS_TIMER_EXPIRY;
    if (wl_trace_advice(trace)) {
        note(notes, "%s", wl_trace_advice(trace));
        return;
    }
    if (trace->filtered)
        note(notes, _("Only some tasks’ switches were recorded, so others may have run unseen. "
                      "Record without a task filter to be sure who held the CPU."));
    if (!(trace->contents & WL_HAS_HARD_INTERRUPTS))
        note(notes, _("No interrupts were recorded, so their time counts as that of the task they "
                      "interrupted. Record the irq and irq_vectors events too."));
    if (!(trace->contents & WL_HAS_WAKING))
        note(notes,
             _("Without sched_waking, the waker on another CPU may not show. Record it too."));
    if ((trace->contents & timers) != timers && self->waker_kind == WL_WAKER_INTERRUPT &&
        wl_trace_interrupt(trace, self->waker)->number < 0)
        note(notes,
             _("If a timer woke it, the timer may have been late as well. Record the hrtimer "
               "events to see."));
}

static void note_circumstances(Notes *notes)
{
    const WlExplanation *self = notes->explanation;
    const WlSegment *segment = wl_main_segment(self);
    const WlHop *first = wl_path_hop_above(&self->path, segment, 0);
    const WlHop *last = wl_path_hop(&self->path, segment->hop);
    const char *site = wl_phrase_sleep_site(&notes->words, first->task, first->step);
    if (site)
        note(notes, "%s", site);
    if (wl_state_is_waiting(wl_hop_state(last))) {
        if (self->main.kind == WL_PART_TASK && !self->trace->filtered)
            note_idle_cpu(notes, last);
        note_migration(notes, last);
    }
    if (self->judge->doubt)
        self->judge->doubt(&notes->words, self);
    end_note(notes);
}

GStrv wl_tell_notes(const WlExplanation *explanation, WlNamer *namer)
{
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    Notes notes = {wl_words(explanation->trace, namer), explanation, list};
    if (explanation->main.length > 0 && !explanation->trace->timeless)
        note_circumstances(&notes);
    for (guint i = 0; i < MIN(explanation->boosts->len, MAX_BOOST_NOTES); i++) {
        g_autofree char *boost = wl_tell_boost(
            explanation->trace, &g_array_index(explanation->boosts, WlBoost, i), namer);
        g_strv_builder_add(list, boost);
    }
    note_missing_events(&notes);
    wl_words_clear(&notes.words);
    return g_strv_builder_end(list);
}
