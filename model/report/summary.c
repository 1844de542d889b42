/* The summary says what was late, then whom it waited for, then why. */
#include "explain/judge.h"
#include "kernel/tracers.h"
#include "kernel/whereabouts.h"
#include "report/account.h"

static const char *phrase_marker(WlWords *words, const WlSubject *subject)
{
    return wl_shown_name(words->namer, WL_NAME_MARKER,
                         wl_names_get(words->trace->names, subject->marker));
}

char *wl_tell_what(const WlExplanation *explanation, WlNamer *namer)
{
    static const char *const measures[WL_N_MEASURES] = {
        [WL_MEASURE_TIMERLAT_THREAD] = N_("timerlat latency"),
        [WL_MEASURE_TIMERLAT_IRQ] = N_("timerlat IRQ latency"),
        [WL_MEASURE_OSNOISE_SINGLE] = N_("osnoise noise"),
        [WL_MEASURE_OSNOISE_GAP] = N_("osnoise noise"),
        [WL_MEASURE_HWLAT] = N_("hwlat latency"),
        [WL_MEASURE_WORST_CASE] = N_("Tracer’s worst case"),
        [WL_MEASURE_BREAK] = N_("cyclictest latency"),
    };
    const WlSubject *subject = &explanation->subject;
    g_auto(WlWords) words = wl_words(explanation->trace, namer);
    switch (subject->kind) {
    case WL_SUBJECT_WAIT:
    case WL_SUBJECT_CYCLE:
        return g_strdup(wl_latency_kind_label(subject->latency));
    case WL_SUBJECT_SLEEP:
        return g_strdup(_("Sleep"));
    case WL_SUBJECT_MARKER:
        return g_strdup_printf(_("Span “%s”"), phrase_marker(&words, subject));
    case WL_SUBJECT_TRACER:
        return g_strdup(_(measures[subject->measure]));
    default:
        return g_strdup(_("Selection"));
    }
}

static const char *phrase_waker(WlWords *words, const WlExplanation *self)
{
    return self->waker_kind == WL_WAKER_TASK        ? wl_phrase_task(words, self->waker)
           : self->waker_kind == WL_WAKER_INTERRUPT ? wl_phrase_interrupt(words, self->waker)
                                                    : NULL;
}

static void say_wait(WlWords *words, const WlExplanation *self, const char *who, const char *length)
{
    const char *waker = phrase_waker(words, self);
    if (self->subject.unfinished && self->subject.end < self->trace->end)
        wl_say(words, _("%s waited at least %s to run; after that, events are missing."), who,
               length);
    else if (self->subject.unfinished)
        wl_say(words, _("%s had waited %s to run when the trace ended."), who, length);
    else if (self->subject.latency == WL_LATENCY_TIMER)
        wl_say(words, _("%s ran %s after its timer was due."), who, length);
    else if (self->preemptor != WL_NO_TASK)
        wl_say(words, _("%s waited %s to run again after %s took its CPU."), who, length,
               wl_phrase_task(words, self->preemptor));
    else if (self->subject.latency == WL_LATENCY_PREEMPT)
        wl_say(words, _("%s waited %s to run again after it lost its CPU."), who, length);
    else if (waker)
        wl_say(words, _("%s waited %s to run after %s woke it."), who, length, waker);
    else
        wl_say(words, _("%s waited %s to run after it was woken."), who, length);
}

static void say_cycle(WlWords *words, const WlSubject *subject, const char *who, const char *length)
{
    const char *took = subject->unfinished ? wl_phrase(words, _("at least %s"), length) : length;
    const char *usual = wl_phrase_time(words, subject->usual);
    if (subject->period)
        wl_say(words,
               _("A cycle of %s took %s instead of the usual %s, and missed its period of %s."),
               who, took, usual, wl_phrase_time(words, subject->period));
    else if (subject->usual && subject->end - subject->start > subject->usual * 3 / 2)
        wl_say(words, _("A cycle of %s took %s instead of the usual %s."), who, took, usual);
    else
        wl_say(words, _("A cycle of %s took %s."), who, took);
}

static void say_span(WlWords *words, const WlSubject *subject, const char *who, const char *length)
{
    if (subject->end == subject->start) {
        wl_say(words, _("The trace shows nothing of %s at this time."), who);
        return;
    }
    WlDigest digest;
    wl_steps_digest(&wl_trace_task(words->trace, subject->task)->states, subject->start,
                    subject->end, NULL, &digest);
    const WlTime *time = digest.time;
    wl_say(words, _("In these %s, %s ran for %s, waited to run for %s and slept for %s."), length,
           who, wl_phrase_time(words, time[WL_STATE_RUNNING]),
           wl_phrase_time(words, time[WL_STATE_WOKEN] + time[WL_STATE_PREEMPTED]),
           wl_phrase_time(words, time[WL_STATE_SLEEPING] + time[WL_STATE_BLOCKED] +
                                     time[WL_STATE_STOPPED]));
}

static void say_sample(WlWords *words, const WlSubject *subject)
{
    WlLabel length = wl_format_duration_digits(subject->end - subject->start, 4);
    if (subject->measure == WL_MEASURE_TIMERLAT_THREAD) {
        wl_say(words, _("%s ran %s after its timer was due, as timerlat measured it."),
               wl_phrase_name(words, subject->task), length.text);
    } else if (subject->measure == WL_MEASURE_TIMERLAT_IRQ) {
        wl_say(words, _("timerlat’s interrupt came %s late on CPU %d."), length.text, subject->cpu);
    } else if (subject->measure == WL_MEASURE_BREAK) {
        wl_say(words, _("%s ran %s after its timer was due, by its own clock."),
               wl_phrase_name(words, subject->task), length.text);
    } else if (subject->measure == WL_MEASURE_OSNOISE_GAP) {
        wl_say(words, _("osnoise lost CPU %d for %s."), subject->cpu, length.text);
    } else if (subject->measure == WL_MEASURE_WORST_CASE) {
        g_autofree char *sentence = wl_worst_case_sentence(words->trace, words->namer);
        wl_say(words, "%s", sentence);
    } else {
        wl_say(words,
               _("%s lost CPU %d for %s at a stretch, at some time in the period that ends here."),
               subject->measure == WL_MEASURE_HWLAT ? "hwlat" : "osnoise", subject->cpu,
               length.text);
    }
}

static void say_subject(WlWords *words, const WlExplanation *self)
{
    const WlSubject *subject = &self->subject;
    const char *who = wl_phrase_ranked(words, subject->task, self->priority);
    const char *length = wl_phrase_time(words, wl_explanation_length(self));
    const char *usual = wl_phrase_time(words, subject->usual);
    if (subject->kind == WL_SUBJECT_WAIT)
        say_wait(words, self, who, length);
    else if (subject->kind == WL_SUBJECT_SLEEP && self->waker_kind != WL_WAKER_UNKNOWN)
        wl_say(words, _("%s slept for %s until %s woke it."), who, length,
               phrase_waker(words, self));
    else if (subject->kind == WL_SUBJECT_SLEEP)
        wl_say(words, _("%s slept for %s."), who, length);
    else if (subject->kind == WL_SUBJECT_MARKER && subject->usual)
        wl_say(words, _("%s spent %s in “%s”, which usually takes %s."), who, length,
               phrase_marker(words, subject), usual);
    else if (subject->kind == WL_SUBJECT_MARKER)
        wl_say(words, _("%s spent %s in “%s”."), who, length, phrase_marker(words, subject));
    else if (subject->kind == WL_SUBJECT_CYCLE)
        say_cycle(words, subject, who, length);
    else if (subject->kind == WL_SUBJECT_TRACER)
        say_sample(words, subject);
    else
        say_span(words, subject, who, length);
    if (subject->stopped_trace && !wl_settings_is_catch(words->trace->settings))
        wl_say(words, _("That is why the trace was stopped."));
    if (subject->deadline)
        wl_say(words, _("The deadline is %s."), wl_format_duration_exact(subject->deadline).text);
}

/* What the task that held the CPU was executing in its longest piece. */
static void say_occupation(WlWords *words, const WlPart *main)
{
    WlOccupation found;
    if (main->task == WL_NO_TASK ||
        (main->kind != WL_PART_RUNNING && main->kind != WL_PART_TASK &&
         main->kind != WL_PART_NOT_PREEMPTED) ||
        !wl_main_occupation(words->trace, wl_trace_task(words->trace, main->task), main->cpu,
                            (WlRange){main->start, main->end}, &found))
        return;
    const char *who = wl_phrase_task(words, main->task);
    const char *name = wl_names_get(words->trace->names, found.name);
    if (found.source == WL_SPANS_SAMPLE)
        wl_say(words, _("%s was mostly in %s: %s of %s samples."), who, name,
               wl_format_count(found.amount).text, wl_format_count(found.whole).text);
    else if (found.amount >= found.whole - found.whole / 100 && found.whole >= main->length / 2)
        wl_say(words, _("%s spent that time in %s."), who, name);
    else
        wl_say(words, _("%s was mostly in %s: %s of a run of %s."), who, name,
               wl_phrase_time(words, found.amount), wl_phrase_time(words, found.whole));
}

/* The library's function that the site called, such as "fsync"; or NULL. */
static const char *callee_of(const WlCallStack *stack)
{
    const WlStackFrame *callee = stack->site - 1;
    return stack->site > (const WlStackFrame *)stack->frames->data && callee->is_user &&
                   !strstr(callee->name, "0x")
               ? callee->name
               : NULL;
}

/* Returns whether there was a site to name. */
static gboolean say_site(WlWords *words, const WlExplanation *self, WlStackRole role)
{
    const WlCallStack *stack = wl_explanation_stack(self, role);
    if (!stack || !stack->site)
        return FALSE;
    const char *who = wl_phrase_task(words, stack->task),
               *site = wl_phrase_frame(words, stack->site);
    const char *callee = callee_of(stack);
    if (role == WL_STACK_OF_WAKER)
        wl_say(words, _("%s woke it from %s."), who, site);
    else if (callee)
        wl_say(words, _("%s was in %s, called from %s."), who, callee, site);
    else
        wl_say(words, _("%s was in %s."), who, site);
    if (stack->is_unusual)
        wl_say(words, _("Its usual cycles do not run that."));
    return TRUE;
}

static void say_code(WlWords *words, const WlExplanation *self)
{
    gboolean has_victim = wl_victim_s_site_matters(self) && !self->judge->names_site &&
                          say_site(words, self, WL_STACK_OF_VICTIM);
    gboolean has_culprit = say_site(words, self, WL_STACK_OF_CULPRIT);
    if (!has_culprit && self->main.depth > 0)
        say_site(words, self, WL_STACK_OF_WAKER);
    if (self->main.task == self->subject.task ? !has_victim
                                              : !has_culprit || self->cause == WL_CAUSE_KERNEL)
        say_occupation(words, &self->main);
}

/* Says why, and returns the headline. */
static const char *say_reason(WlWords *words, const WlExplanation *self)
{
    if (self->subject.kind == WL_SUBJECT_TRACER &&
        (self->main.length == 0 ||
         (self->main.kind == WL_PART_UNKNOWN && self->cause == WL_CAUSE_UNEXPLAINED)))
        return _("as the tracer measured it");
    if (self->main.length == 0)
        return _("no delay");
    return self->judge->tell(words, self);
}

char *wl_tell_headline(const WlExplanation *explanation, WlNamer *namer)
{
    g_auto(WlWords) words = wl_words(explanation->trace, namer);
    return g_strdup(say_reason(&words, explanation));
}

char *wl_tell_common_headline(const WlExplanation *explanation, WlNamer *namer)
{
    g_auto(WlWords) words = wl_words(explanation->trace, namer);
    words.omits_ids = TRUE;
    return g_strdup(say_reason(&words, explanation));
}

char *wl_tell_summary(const WlExplanation *explanation, WlNamer *namer)
{
    if (explanation->trace->timeless)
        return g_strdup(wl_trace_advice(explanation->trace));
    g_auto(WlWords) words = wl_words(explanation->trace, namer);
    say_subject(&words, explanation);
    for (guint i = 0; i < explanation->parts->len; i++) {
        const WlPart *part = &g_array_index(explanation->parts, WlPart, i);
        if (part->kind == WL_PART_REST && part->n_merged == 0)
            wl_say(&words, _("That is too much to follow in full; what follows covers %s of it."),
                   wl_phrase_time(&words, wl_explanation_length(explanation) - part->length));
    }
    say_reason(&words, explanation);
    if (explanation->main.length > 0)
        say_code(&words, explanation);
    if (explanation->uncertain)
        wl_say(&words, _("Events are missing here, so this is uncertain."));
    return wl_words_take(&words);
}

char *wl_tell_gist(const WlExplanation *explanation, WlNamer *namer)
{
    const WlSubject *subject = &explanation->subject;
    if (explanation->trace->timeless || subject->unfinished || explanation->uncertain ||
        explanation->main.length == 0 || subject->kind == WL_SUBJECT_TRACER ||
        subject->kind == WL_SUBJECT_SPAN)
        return wl_tell_summary(explanation, namer);
    g_auto(WlWords) words = wl_words(explanation->trace, namer);
    words.is_brief = words.omits_ids = TRUE;
    if (subject->period)
        wl_say(&words, _("%s missed its period of %s."), wl_phrase_name(&words, subject->task),
               wl_phrase_time(&words, subject->period));
    say_reason(&words, explanation);
    say_code(&words, explanation);
    return wl_words_take(&words);
}

char *wl_tell_remedy(const WlExplanation *explanation, WlNamer *namer)
{
    g_auto(WlWords) words = wl_words(explanation->trace, namer);
    if (explanation->main.length > 0 && explanation->judge->advise && !explanation->trace->timeless)
        explanation->judge->advise(&words, explanation);
    return wl_words_take(&words);
}

char *wl_tell_title(const WlExplanation *explanation, WlNamer *namer)
{
    const WlSubject *subject = &explanation->subject;
    g_auto(WlWords) words = wl_words(explanation->trace, namer);
    const char *name = wl_phrase_name(&words, subject->task),
               *why = say_reason(&words, explanation);
    const char *took = wl_phrase(&words, "%s", wl_explanation_length_label(explanation, 3).text);
    if (subject->kind == WL_SUBJECT_WAIT && subject->latency == WL_LATENCY_TIMER)
        return g_strdup_printf(_("%s ran %s late: %s"), name, took, why);
    if (subject->kind == WL_SUBJECT_WAIT)
        return g_strdup_printf(explanation->judge->headline_continues
                                   ? _("%s waited %s %s")
                                   : _("%s waited %s to run: %s"),
                               name, took, why);
    if (subject->kind == WL_SUBJECT_TRACER &&
        (explanation->cause == WL_CAUSE_UNEXPLAINED || explanation->culprit == subject->task)) {
        g_autofree char *what = wl_tell_what(explanation, namer);
        return g_strdup_printf(_("%s: %s on CPU %d"), what, took, subject->cpu);
    }
    if (subject->kind == WL_SUBJECT_MARKER)
        return g_strdup_printf(_("%s took %s for “%s”: %s"), name, took,
                               phrase_marker(&words, subject), why);
    if (subject->kind == WL_SUBJECT_CYCLE)
        return g_strdup_printf(_("%s took %s for one cycle: %s"), name, took, why);
    return g_strdup_printf(subject->kind == WL_SUBJECT_SLEEP ? _("%s slept %s: %s")
                                                             : _("%s took %s: %s"),
                           name, took, why);
}
