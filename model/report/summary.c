/* The summary says what was late, then whom it waited for, then where most of the time went. */
#include <glib/gi18n-lib.h>

#include "explain/tracer-subjects.h"
#include "kernel/standing.h"
#include "kernel/whereabouts.h"
#include "report/wording.h"

G_GNUC_PRINTF(2, 3) static void say(GString *text, const char *format, ...)
{
    if (text->len > 0)
        g_string_append_c(text, ' ');
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
}

/* For a sentence that gives the chief's time and its CPU, which must not get the others' time. */
G_GNUC_PRINTF(3, 4)
static void say_of_cpu(GString *text, const WlFindings *findings, const char *format, ...)
{
    if (findings->on_several_cpus) {
        g_autofree char *label = wl_part_label(findings->ledger->trace, &findings->chief->part,
                                               findings->chief->path.hops->task->id);
        say(text, _("The largest part is “%s”: %s, on several CPUs."), label,
            wl_format_duration(findings->chief_time).text);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    say(text, "%s", sentence);
}

static char *waker_in_words(const WlTrace *trace, const WlExplanation *self)
{
    if (self->waker_kind == WL_WAKER_TASK)
        return g_strdup(wl_task_in_words(trace, self->waker));
    return self->waker_kind == WL_WAKER_INTERRUPT ? wl_interrupt_in_words(trace, self->waker)
                                                  : NULL;
}

static void say_wait(GString *text, const WlTrace *trace, const WlExplanation *self,
                     const char *who, const char *length)
{
    g_autofree char *waker = waker_in_words(trace, self);
    if (self->subject.unfinished)
        say(text, _("%s had waited %s to run when the trace ended."), who, length);
    else if (self->subject.latency == WL_LATENCY_TIMER)
        say(text, _("%s ran %s after its timer was due."), who, length);
    else if (self->preemptor != WL_NO_TASK)
        say(text, _("%s waited %s to run again after %s took its CPU."), who, length,
            wl_task_in_words(trace, self->preemptor));
    else if (self->subject.latency == WL_LATENCY_PREEMPT)
        say(text, _("%s waited %s to run again after it lost its CPU."), who, length);
    else if (waker)
        say(text, _("%s waited %s to run after %s woke it."), who, length, waker);
    else
        say(text, _("%s waited %s to run after it was woken."), who, length);
}

static void say_span(GString *text, const WlTask *task, const WlSubject *subject, const char *who,
                     const char *length)
{
    WlDigest digest;
    wl_steps_digest(&task->states, subject->start, subject->end, NULL, &digest);
    const WlTime *time = digest.time;
    say(text, _("In these %s, %s ran for %s, waited to run for %s and slept for %s."), length, who,
        wl_format_duration(time[WL_STATE_RUNNING]).text,
        wl_format_duration(time[WL_STATE_WOKEN] + time[WL_STATE_PREEMPTED]).text,
        wl_format_duration(time[WL_STATE_SLEEPING] + time[WL_STATE_BLOCKED] +
                           time[WL_STATE_STOPPED])
            .text);
}

static void say_subject(GString *text, const WlTrace *trace, WlExplanation *self)
{
    const WlSubject *subject = &self->subject;
    const WlTask *task = wl_trace_task(trace, subject->task);
    g_autofree char *who = wl_task_with_priority(trace, task->id, self->priority);
    g_autofree char *waker = waker_in_words(trace, self);
    const char *marker = wl_names_get(trace->names, subject->marker);
    WlLabel length = wl_format_duration(wl_explanation_length(self));
    WlLabel usual = wl_format_duration(subject->usual);
    switch (subject->kind) {
    case WL_SUBJECT_WAIT:
        self->what = g_strdup(wl_latency_kind_label(subject->latency));
        say_wait(text, trace, self, who, length.text);
        break;
    case WL_SUBJECT_SLEEP:
        self->what = g_strdup(_("Sleep"));
        if (waker)
            say(text, _("%s slept for %s until %s woke it."), who, length.text, waker);
        else
            say(text, _("%s slept for %s."), who, length.text);
        break;
    case WL_SUBJECT_MARKER:
        self->what = g_strdup_printf(_("Span “%s”"), marker);
        if (subject->usual)
            say(text, _("%s spent %s in “%s”, which usually takes %s."), who, length.text, marker,
                usual.text);
        else
            say(text, _("%s spent %s in “%s”."), who, length.text, marker);
        break;
    case WL_SUBJECT_PERIOD:
        self->what = g_strdup(_("Period"));
        if (subject->usual)
            say(text, _("A period of %s lasted %s instead of the usual %s."), who, length.text,
                usual.text);
        else
            say(text, _("A period of %s lasted %s."), who, length.text);
        break;
    case WL_SUBJECT_TRACER: {
        g_autofree char *sentence = wl_tracer_subject_sentence(trace, subject);
        self->what = wl_tracer_subject_what(subject);
        say(text, "%s", sentence);
        break;
    }
    default:
        self->what = g_strdup(_("Selection"));
        say_span(text, task, subject, who, length.text);
    }
    if (subject->deadline)
        say(text, _("The deadline is %s."), wl_format_duration_exact(subject->deadline).text);
}

static void say_chain(GString *text, const WlTrace *trace, const WlExplanation *self, guint n_hops)
{
    g_autofree char *chain = NULL;
    for (guint i = n_hops; i-- > 1;) {
        const WlLink *link = &g_array_index(self->chain, WlLink, i);
        g_autofree char *who = wl_task_with_priority(trace, link->task, link->priority);
        g_autofree char *rest = g_steal_pointer(&chain);
        chain = rest ? g_strdup_printf(_("%s, which was waiting for %s"), who, rest)
                     : g_steal_pointer(&who);
    }
    if (chain && self->cause == WL_CAUSE_PRIORITY_INVERSION)
        say(text, _("This is a priority inversion: it was waiting for %s."), chain);
    else if (chain)
        say(text, _("It was waiting for %s."), chain);
}

static char *say_rivals(GString *text, const WlExplanation *self, const WlFindings *findings)
{
    const WlTrace *trace = findings->ledger->trace;
    const WlPart *chief = &findings->chief->part;
    const WlTask *rival = wl_trace_task(trace, chief->task);
    const char *owner = wl_task_in_words(trace, chief->owner);
    g_autofree char *who = wl_task_with_priority(trace, rival->id, chief->priority);
    WlLabel length = wl_format_duration(findings->chief_time);
    gboolean alone = findings->chief_time >= findings->cause_time - findings->cause_time / 10;
    if (!alone && findings->n_rivals > 1) {
        say(text,
            self->cause == WL_CAUSE_HIGHER_PRIORITY
                ? _("%u tasks of higher priority ran for %s; %s ran longest, for %s.")
            : self->cause == WL_CAUSE_SAME_PRIORITY
                ? _("%u tasks of the same priority ran for %s; %s ran longest, for %s.")
                : _("%u other tasks took turns for %s; %s ran longest, for %s."),
            findings->n_rivals, wl_format_duration(findings->cause_time).text, who, length.text);
    } else if (findings->on_several_cpus) {
        say(text, _("%s kept %s waiting for %s, on several CPUs."), who, owner, length.text);
    } else if (chief->owner != self->subject.task) {
        say(text, _("%s kept %s off CPU %d for %s."), who, owner, chief->cpu, length.text);
    } else if (self->cause == WL_CAUSE_HIGHER_PRIORITY) {
        say(text, _("%s has a higher priority and held CPU %d for %s."), who, chief->cpu,
            length.text);
    } else if (self->cause == WL_CAUSE_SAME_PRIORITY) {
        say(text, _("%s held CPU %d for %s, and an equal priority does not preempt it."), who,
            chief->cpu, length.text);
    } else {
        say(text, _("%s had its turn on CPU %d for %s: ordinary tasks share a CPU."), who,
            chief->cpu, length.text);
    }
    if (self->culprit == WL_NO_TASK)
        return g_strdup(_("behind other tasks"));
    return g_strdup_printf(
        self->cause == WL_CAUSE_PRIORITY_INVERSION ? _("priority inversion by %s") : _("behind %s"),
        wl_task_in_words(trace, rival->id));
}

static char *say_blocked(GString *text, const WlExplanation *self, const WlFindings *findings)
{
    const WlTrace *trace = findings->ledger->trace;
    const WlPart *chief = &findings->chief->part;
    const char *owner = wl_task_in_words(trace, chief->owner);
    WlLabel length = wl_format_duration(findings->chief_time);
    gboolean asleep = chief->kind == WL_PART_ASLEEP, own = chief->owner == self->subject.task;
    g_autofree char *waker = wl_part_waker(trace, chief);
    if (chief->kind == WL_PART_RUNNING)
        say_of_cpu(text, findings, _("%s was busy on CPU %d for %s."), owner, chief->cpu,
                   length.text);
    else if (own && self->subject.kind == WL_SUBJECT_SLEEP)
        ; /* The first sentence has said it all. */
    else if (waker && findings->chief_time <= chief->end - chief->start) /* Of one sleep. */
        say(text,
            asleep ? _("%s slept for %s, until %s woke it.")
                   : _("%s was blocked for %s, until %s woke it."),
            owner, length.text, waker);
    else
        say(text, asleep ? _("%s slept for %s.") : _("%s was blocked for %s."), owner, length.text);
    if (!own || chief->task != WL_NO_TASK)
        return g_strdup_printf(_("waiting for %s"),
                               waker && self->culprit == WL_NO_TASK ? waker : owner);
    return g_strdup(asleep ? _("asleep") : _("blocked"));
}

static char *say_interrupt(GString *text, const WlFindings *findings)
{
    const WlTrace *trace = findings->ledger->trace;
    const WlPart *chief = &findings->chief->part;
    g_autofree char *name = wl_interrupt_in_words(trace, chief->interrupt);
    if (findings->chief_time < findings->cause_time - findings->cause_time / 10)
        say(text, _("Interrupts took %s, of which %s took %s."),
            wl_format_duration(findings->cause_time).text, name,
            wl_format_duration(findings->chief_time).text);
    else
        say_of_cpu(text, findings, _("CPU %d spent %s in %s."), chief->cpu,
                   wl_format_duration(findings->chief_time).text, name);
    return g_strdup_printf(_("in %s"), name);
}

static char *say_throttled(GString *text, const WlExplanation *self, const WlFindings *findings)
{
    const WlTrace *trace = findings->ledger->trace;
    const WlPart *chief = &findings->chief->part;
    const WlTask *owner = wl_trace_task(trace, chief->owner);
    int priority = wl_task_priority_at(owner, chief->start);
    WlLabel length = wl_format_duration(findings->chief_time);
    if (priority < 0)
        say(text, _("%s was throttled for %s: it had used up or yielded its runtime."),
            wl_task_in_words(trace, owner->id), length.text);
    else if (!wl_priority_is_real_time(priority))
        say_of_cpu(
            text, findings,
            _("CPU %d went idle for %s instead of running %s, as under a cgroup’s CPU quota."),
            chief->cpu, length.text, wl_task_in_words(trace, owner->id));
    else
        say_of_cpu(text, findings, _("Real-time throttling kept %s off CPU %d for %s."),
                   wl_task_in_words(trace, owner->id), chief->cpu, length.text);
    if (self->culprit != WL_NO_TASK) {
        g_autofree char *who = wl_task_with_priority(trace, self->culprit, self->culprit_priority);
        say(text, _("%s had used most of the real-time budget."), who);
    }
    return g_strdup(_("throttled"));
}

static char *say_unexplained(GString *text, const WlFindings *findings)
{
    const WlPart *chief = &findings->chief->part;
    WlLabel length = wl_format_duration(findings->chief_time);
    g_autofree char *who =
        chief->task == WL_NO_TASK
            ? NULL
            : wl_task_with_priority(findings->ledger->trace, chief->task, chief->priority);
    if (chief->kind == WL_PART_NOT_PREEMPTED)
        say_of_cpu(text, findings,
                   _("For %s CPU %d did not switch, though it ran a task of lower priority. The "
                     "trace does not show why."),
                   length.text, chief->cpu);
    else if (chief->kind == WL_PART_TASK)
        say_of_cpu(text, findings, _("%s held CPU %d for %s; the trace gives no priorities."), who,
                   chief->cpu, length.text);
    else if (chief->kind == WL_PART_TIMER)
        say_of_cpu(text, findings,
                   _("The timer was overdue on CPU %d for %s. The trace does not show why."),
                   chief->cpu, length.text);
    else if (chief->kind == WL_PART_WAKING)
        say(text, _("The wake-up itself took %s. The trace does not show why."), length.text);
    else if (chief->kind == WL_PART_MIGRATION)
        say(text, _("For %s it is not known in which CPU’s queue it was."), length.text);
    else
        say(text, _("The trace does not show what happened for %s."), length.text);
    return g_strdup(chief->kind == WL_PART_TIMER ? _("late timer, unexplained") : _("unexplained"));
}

/* Returns the headline. */
static char *say_cause(GString *text, const WlExplanation *self, const WlFindings *findings)
{
    const WlPart *chief = &findings->chief->part;
    WlLabel length = wl_format_duration(findings->chief_time);
    switch (self->cause) {
    case WL_CAUSE_BLOCKED:
        return say_blocked(text, self, findings);
    case WL_CAUSE_INTERRUPT:
        return say_interrupt(text, findings);
    case WL_CAUSE_THROTTLED:
        return say_throttled(text, self, findings);
    case WL_CAUSE_UNEXPLAINED:
        return say_unexplained(text, findings);
    case WL_CAUSE_IDLE_EXIT:
        say_of_cpu(text, findings,
                   chief->kind == WL_PART_TIMER
                       ? _("CPU %d stayed idle for %s with the timer overdue.")
                       : _("CPU %d took %s to leave idle."),
                   chief->cpu, length.text);
        return g_strdup(_("CPU slow to leave idle"));
    case WL_CAUSE_OWN_WORK:
        say(text, _("It was itself running for %s."), length.text);
        return g_strdup(_("its own work"));
    default:
        return say_rivals(text, self, findings);
    }
}

/* Where the victim slept in the longest piece. Returns a headline, or NULL. */
static char *say_sleep_place(GString *text, const WlTrace *trace, const WlHop *hop)
{
    if (hop->step == WL_NO_STEP)
        return NULL;
    WlState state = wl_span_class(hop->task->states.values[hop->step]);
    g_autofree char *place = state == WL_STATE_SLEEPING || state == WL_STATE_BLOCKED
                                 ? wl_sleep_place(trace, hop->task, hop->step)
                                 : NULL;
    if (!place)
        return NULL;
    gboolean asleep = state == WL_STATE_SLEEPING;
    say(text, asleep ? _("%s slept %s in %s.") : _("%s was blocked %s in %s."),
        wl_task_in_words(trace, hop->task->id), wl_format_duration(hop->to - hop->from).text,
        place);
    return g_strdup_printf(asleep ? _("asleep in %s") : _("blocked in %s"), place);
}

/* What the task that held the CPU was executing in its longest piece. */
static void say_occupation(GString *text, const WlTrace *trace, const WlPart *chief)
{
    guint32 task = chief->kind == WL_PART_RUNNING ? chief->owner : chief->task;
    WlOccupation found;
    if (chief->kind > WL_PART_NOT_PREEMPTED || task == WL_NO_TASK ||
        !wl_main_occupation(trace, wl_trace_task(trace, task), (WlRange){chief->start, chief->end},
                            &found))
        return;
    const char *who = wl_task_in_words(trace, task), *name = wl_names_get(trace->names, found.name);
    if (found.source == WL_SPANS_SAMPLE)
        say(text, _("%s was mostly in %s: %s of %s samples."), who, name,
            wl_format_count(found.amount).text, wl_format_count(found.whole).text);
    else
        say(text, _("%s was mostly in %s: %s of a run of %s."), who, name,
            wl_format_duration(found.amount).text, wl_format_duration(found.whole).text);
}

static void say_whereabouts(GString *text, WlExplanation *self, const WlFindings *findings)
{
    const WlTrace *trace = findings->ledger->trace;
    const WlEntry *chief = findings->chief;
    g_autofree char *headline = say_sleep_place(text, trace, chief->path.hops);
    if (headline && self->cause == WL_CAUSE_BLOCKED && self->culprit == WL_NO_TASK) {
        g_free(self->headline);
        self->headline = g_steal_pointer(&headline);
    }
    say_occupation(text, trace, &chief->part);
}

void wl_write_summary(WlExplanation *explanation, const WlFindings *findings)
{
    const WlTrace *trace = findings->ledger->trace;
    GString *text = g_string_new(NULL);
    say_subject(text, trace, explanation);
    WlTime unexamined = findings->ledger->unexamined;
    if (unexamined > 0)
        say(text, _("That is too much to follow in full; what follows covers %s of it."),
            wl_format_duration(wl_explanation_length(explanation) - unexamined).text);
    if (explanation->subject.kind == WL_SUBJECT_TRACER &&
        (!findings->chief || findings->chief->part.kind == WL_PART_UNKNOWN)) {
        explanation->headline = g_strdup(_("as the tracer measured it"));
    } else if (findings->chief) {
        say_chain(text, trace, explanation, findings->chief->path.length);
        explanation->headline = say_cause(text, explanation, findings);
        if (!findings->is_brief)
            say_whereabouts(text, explanation, findings);
    } else {
        explanation->headline = g_strdup(_("no delay"));
    }
    if (explanation->uncertain)
        say(text, _("Events are missing here, so this is uncertain."));
    if (trace->timeless)
        g_string_assign(text, wl_trace_advice(trace));
    explanation->summary = g_string_free(text, FALSE);
}
