/* The short names of an explanation's parts, links and boosts. */
#include "explain/judge.h"
#include "report/account.h"

typedef struct {
    const char *name, *label;
} Named;

static const Named link_kinds[] = {
    [WL_LINK_VICTIM] = {"victim", N_("Victim")},
    [WL_LINK_HOLDER] = {"holder", N_("Waited for")},
    [WL_LINK_CULPRIT] = {"culprit", N_("Culprit")},
};

static const Named part_kinds[WL_N_PART_KINDS] = {
    [WL_PART_RUNNING] = {"running", NULL},
    [WL_PART_TASK] = {"task", NULL},
    [WL_PART_NOT_PREEMPTED] = {"not-preempted", NULL},
    [WL_PART_HARD_INTERRUPT] = {"hard-interrupt", N_("Interrupt")},
    [WL_PART_SOFT_INTERRUPT] = {"soft-interrupt", N_("Softirq")},
    [WL_PART_TIMER] = {"timer", N_("Timer overdue")},
    [WL_PART_WAKING] = {"waking", N_("Being woken")},
    [WL_PART_IDLE_EXIT] = {"idle-exit", N_("Leaving idle")},
    [WL_PART_MIGRATION] = {"migration", N_("Moving to another CPU")},
    [WL_PART_THROTTLED] = {"throttled", N_("Throttled")},
    [WL_PART_ASLEEP] = {"asleep", N_("Asleep")},
    [WL_PART_BLOCKED] = {"blocked", N_("Blocked")},
    [WL_PART_UNKNOWN] = {"unknown", N_("Not recorded")},
    [WL_PART_REST] = {"rest", NULL},
};

const char *wl_reason_name(const WlExplanation *explanation)
{
    return explanation->judge->reason;
}

const char *wl_tell_reason(const WlExplanation *explanation)
{
    return _(explanation->judge->label);
}

const char *wl_link_kind_name(WlLinkKind kind)
{
    return link_kinds[kind].name;
}

const char *wl_tell_link_kind(WlLinkKind kind)
{
    return _(link_kinds[kind].label);
}

const char *wl_part_kind_name(WlPartKind kind)
{
    return part_kinds[kind].name;
}

static const char *interrupt_label(WlWords *words, guint32 id)
{
    const WlInterrupt *interrupt = wl_trace_interrupt(words->trace, id);
    g_autofree char *name =
        interrupt->address && !wl_symbols_find(words->trace->symbols, interrupt->address)
            ? g_strdup_printf("0x%" G_GINT64_MODIFIER "x", interrupt->address)
            : wl_trace_interrupt_name(words->trace, id);
    if (interrupt->level == WL_INTERRUPT_TIMER)
        return interrupt->address || interrupt->name ? wl_phrase(words, _("Timer handler %s"), name)
                                                     : _("Timer handler");
    return wl_phrase(words, interrupt->level == WL_INTERRUPT_HARD ? _("Interrupt %s") : "%s", name);
}

static const char *plain_label(WlWords *words, const WlPart *part)
{
    const char *site = wl_names_get(words->trace->names, part->site);
    if (part->judge->names_parts)
        return part->site ? wl_phrase(words, _("%s in %s"), _(part->judge->label), site)
                          : _(part->judge->label);
    if (part->kind == WL_PART_NOT_PREEMPTED && part->cause == WL_CAUSE_KERNEL)
        return wl_phrase(words, _("%s: %s"), _(part->judge->label),
                         wl_phrase_ranked(words, part->task, part->priority));
    if (part->site && (part->kind == WL_PART_ASLEEP || part->kind == WL_PART_BLOCKED))
        return wl_phrase(words, _("%s in %s"), _(part_kinds[part->kind].label), site);
    if (part->site)
        return wl_phrase(
            words, part->kind == WL_PART_HARD_INTERRUPT ? _("Interrupt %s") : "%s softirq", site);
    if (part->kind == WL_PART_TASK || part->kind == WL_PART_NOT_PREEMPTED)
        return wl_phrase(words, part->kind == WL_PART_TASK ? "%s" : _("Not yet preempted: %s"),
                         wl_phrase_ranked(words, part->task, part->priority));
    if (part->kind == WL_PART_TIMER && part->cause == WL_CAUSE_IDLE_EXIT)
        return _("Timer overdue, CPU idle");
    const char *waker = wl_phrase_waker(words, part);
    if (waker)
        return wl_phrase(words,
                         part->kind == WL_PART_ASLEEP ? _("Asleep, woken by %s")
                                                      : _("Blocked, woken by %s"),
                         waker);
    return part->interrupt == WL_NO_INTERRUPT ? _(part_kinds[part->kind].label)
                                              : interrupt_label(words, part->interrupt);
}

char *wl_tell_part(const WlExplanation *explanation, const WlPart *part, WlNamer *namer)
{
    if (part->kind == WL_PART_REST)
        return part->n_merged ? g_strdup_printf(_("Smaller parts (%u)"), part->n_merged)
                              : g_strdup(_("Not examined"));
    g_auto(WlWords) words = wl_words(explanation->trace, namer);
    if (part->kind == WL_PART_RUNNING && !part->judge->names_parts)
        return g_strdup_printf(_("%s running"),
                               wl_phrase_ranked(&words, part->owner, part->priority));
    const char *plain = plain_label(&words, part);
    if (part->owner == explanation->subject.task)
        return g_strdup(plain);
    const char *owner = wl_phrase_task(&words, part->owner);
    return part->kind == WL_PART_TASK ? g_strdup_printf(_("%s, ahead of %s"), plain, owner)
                                      : g_strdup_printf(_("%s: %s"), owner, plain);
}

const char *wl_stack_role_name(WlStackRole role)
{
    static const char *const names[WL_N_STACK_ROLES] = {"victim", "waker", "culprit"};
    return names[role];
}

char *wl_tell_stack(const WlExplanation *explanation, const WlCallStack *stack, WlNamer *namer)
{
    g_auto(WlWords) words = wl_words(explanation->trace, namer);
    return g_strdup_printf(stack->role == WL_STACK_OF_WAKER ? _("Where %s woke it")
                           : stack->is_sampled              ? _("Where %s ran")
                                                            : _("Where %s waited"),
                           wl_phrase_task(&words, stack->task));
}

char *wl_tell_frame(const WlTrace *trace, const WlStackFrame *frame, WlNamer *namer)
{
    g_auto(WlWords) words = wl_words(trace, namer);
    return g_strdup(wl_phrase_frame(&words, frame));
}

char *wl_tell_boost(const WlTrace *trace, const WlBoost *boost, WlNamer *namer)
{
    g_auto(WlWords) words = wl_words(trace, namer);
    const char *who = wl_phrase_ranked(&words, boost->task, boost->own_priority);
    const char *length = wl_phrase_time(&words, boost->end - boost->start);
    WlLabel priority = wl_format_priority(boost->priority);
    if (boost->donor == WL_NO_TASK)
        return g_strdup_printf(_("%s was boosted to %s for %s by priority inheritance."), who,
                               priority.text, length);
    return g_strdup_printf(_("%s boosted %s to %s for %s by priority inheritance."),
                           wl_phrase_task(&words, boost->donor), who, priority.text, length);
}
