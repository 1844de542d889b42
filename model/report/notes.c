/* What else an engineer would want to know: the circumstances, and what the trace cannot say. */
#include "explain/rivals.h"
#include "explain/sleeping.h"
#include "kernel/cgroups.h"
#include "report/account.h"
#include "role.h"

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

static void note_idle_cpu(Notes *notes, const WlTask *task)
{
    WlWords *words = &notes->words;
    WlTime idle_time;
    int idle = wl_find_idle_cpu(notes->explanation, &idle_time);
    if (idle < 0)
        return;
    const char *affinity = wl_task_setting(words->trace, task, "affinity");
    wl_say(words, _("CPU %d stood idle for %s while %s waited."), idle,
           wl_phrase_time(words, idle_time), wl_phrase_task(words, task->id));
    if (!affinity)
        note(notes, _("Its affinity may forbid that CPU."));
    else if (wl_settings_excludes_cpu(affinity, idle))
        note(notes, _("Its affinity, %s, forbids that CPU."), affinity);
    else
        note(notes, _("Its affinity, %s, allows that CPU."), affinity);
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
    if (self->subject.kind == WL_SUBJECT_TRACER && self->cause != WL_CAUSE_UNEXPLAINED)
        return;
    if (wl_trace_advice(trace)) {
        note(notes, "%s", wl_trace_advice(trace));
        return;
    }
    if (trace->filtered)
        note(notes, _("Only some tasks’ switches were recorded, so others may have run unseen. "
                      "Record without a task filter to be sure who held the CPU."));
    if (!(trace->contents & WL_HAS_HARD_INTERRUPTS))
        wl_say_what_to_record(&notes->words,
                              _("No interrupts were recorded, so their time counts as that of the "
                                "task they interrupted. To see them, record with %s."),
                              "irq:irq_handler_*", "irq:softirq_e*", "irq_vectors:local_timer_*",
                              NULL);
    end_note(notes);
    if (!(trace->contents & WL_HAS_WAKING))
        note(notes,
             _("Without sched_waking, the waker on another CPU may not show. Record it too."));
    if ((trace->contents & timers) != timers && self->waker_kind == WL_WAKER_INTERRUPT &&
        wl_trace_interrupt(trace, self->waker)->number < 0)
        note(notes,
             _("If a timer woke it, the timer may have been late as well. Record the hrtimer "
               "events to see."));
}

static void note_code(Notes *notes)
{
    const WlExplanation *self = notes->explanation;
    const WlStackFrame *bare = NULL;
    gboolean has_user_frames = FALSE;
    for (WlStackRole role = 0; role < WL_N_STACK_ROLES; role++) {
        const WlCallStack *stack = wl_explanation_stack(self, role);
        has_user_frames |=
            stack && g_array_index(stack->frames, WlStackFrame, stack->frames->len - 1).is_user;
        bare = !bare && stack && stack->site && !stack->site->file ? stack->site : bare;
    }
    gboolean lies_in_code = self->cause == WL_CAUSE_OWN_WORK || self->main.depth > 0 ||
                            self->main.kind == WL_PART_ASLEEP || self->main.kind == WL_PART_BLOCKED;
    if (bare)
        note(notes,
             _("%s has no source lines: it is stripped, or the file that ran is not at hand. "
               "Give the folder of its debug file, or of the same build, with --symbols."),
             wl_shown_name(notes->words.namer, WL_NAME_FILE, bare->module));
    else if (!has_user_frames && lies_in_code && self->subject.kind != WL_SUBJECT_TRACER &&
             !wl_settings_get(self->trace->settings, WL_ABOUT_RECORDING, "", "sample_rate"))
        note(notes, _("To see the line of code, record with --user-stacks."));
}

static void note_circumstances(Notes *notes)
{
    const WlExplanation *self = notes->explanation;
    const WlHop *last = wl_main_hop(self);
    guint64 lock = wl_main_sleep(self).kernel_lock;
    if (lock)
        note(notes, _("%s slept on the kernel lock at 0x%llx."),
             wl_phrase_task(&notes->words, self->subject.task), (unsigned long long)lock);
    if (wl_state_is_waiting(wl_hop_state(last))) {
        if (self->main.kind == WL_PART_TASK &&
            wl_task_role(self->trace, last->task) != WL_ROLE_KERNEL)
            note_idle_cpu(notes, last->task);
        note_migration(notes, last);
    }
    if (self->judge->doubt)
        self->judge->doubt(&notes->words, self);
    end_note(notes);
    note_code(notes);
}

GStrv wl_tell_notes(const WlExplanation *explanation, WlNamer *namer)
{
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    Notes notes = {wl_words(explanation->trace, namer), explanation, list};
    if (explanation->main.length > 0 && !explanation->trace->timeless)
        note_circumstances(&notes);
    for (guint i = 0, shown = 0; i < explanation->boosts->len && shown < MAX_BOOST_NOTES; i++) {
        const WlBoost *lent = &g_array_index(explanation->boosts, WlBoost, i);
        if (lent->end - lent->start < wl_explanation_length(explanation) / 20)
            continue;
        g_autofree char *boost = wl_tell_boost(explanation->trace, lent, namer);
        shown++;
        g_strv_builder_add(list, boost);
    }
    note_missing_events(&notes);
    wl_words_clear(&notes.words);
    return g_strv_builder_end(list);
}
