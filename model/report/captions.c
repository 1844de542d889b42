/* What a figure says of each task and CPU that took part. */
#include "explain/judge.h"
#include "report/account.h"

static const WlPart *longest_part_of(const WlExplanation *explanation, guint32 owner)
{
    for (guint i = 0; i < explanation->parts->len; i++)
        if (g_array_index(explanation->parts, WlPart, i).owner == owner)
            return &g_array_index(explanation->parts, WlPart, i);
    return NULL;
}

/* What held up the task of `link`: the next link, or the most of its own time. */
static const char *phrase_delay(WlWords *words, const WlExplanation *explanation, guint link)
{
    const WlLink *links = (const WlLink *)explanation->chain->data;
    const WlLink *next = link + 1 < explanation->chain->len ? &links[link + 1] : NULL;
    const WlPart *part = longest_part_of(explanation, links[link].task);
    const char *own_site =
        link == 0 ? wl_phrase_site(words, explanation, WL_STACK_OF_VICTIM) : NULL;
    if (next && link < explanation->main.depth && own_site)
        return wl_phrase(words, _("waits in %s for %s"), own_site,
                         wl_phrase_task(words, next->task));
    if (next && link < explanation->main.depth)
        return wl_phrase(words, _("waits for %s"), wl_phrase_task(words, next->task));
    if (!part)
        return NULL;
    const char *length = wl_phrase_time(words, part->length);
    if (own_site && (part->kind == WL_PART_RUNNING || part->kind == WL_PART_ASLEEP ||
                     part->kind == WL_PART_BLOCKED))
        return wl_phrase(words, _("is held up in %s"), own_site);
    if (part->judge && part->judge->names_parts && link == 0 && part->judge == explanation->judge)
        return NULL; /* The row of the reason says it. */
    if (part->judge && part->judge->names_parts) {
        g_autofree char *label = wl_tell_part(explanation, part, words->namer);
        return wl_phrase(words, _("loses %s: %s"), length, label);
    }
    switch (part->kind) {
    case WL_PART_TASK:
        return wl_phrase(words, _("is ready, but %s has CPU %d"), wl_phrase_task(words, part->task),
                         part->cpu);
    case WL_PART_RUNNING:
        return wl_phrase(words, _("runs for %s"), length);
    case WL_PART_ASLEEP:
        return wl_phrase(words, _("sleeps for %s"), length);
    case WL_PART_BLOCKED:
        return wl_phrase(words, _("is blocked for %s"), length);
    default:
        return explanation->subject.kind == WL_SUBJECT_WAIT &&
                       explanation->subject.latency == WL_LATENCY_TIMER
                   ? _("is due to run, but does not get the CPU")
                   : _("does not get the CPU");
    }
}

static char *describe_culprit(WlWords *words, const WlExplanation *explanation)
{
    const char *who = wl_phrase_ranked(words, explanation->culprit, explanation->culprit_priority);
    const char *site = wl_phrase_site(words, explanation, WL_STACK_OF_CULPRIT);
    const char *deed =
        explanation->judge->deed ? wl_phrase(words, _(explanation->judge->deed), who) : NULL;
    if (deed)
        return site ? g_strdup_printf(_("%s, in %s"), deed, site) : g_strdup(deed);
    if (site)
        return g_strdup_printf(_("%s spends this time in %s"), who, site);
    for (guint i = 0; i < explanation->parts->len; i++) {
        const WlPart *part = &g_array_index(explanation->parts, WlPart, i);
        if (part->task == explanation->culprit && part->cpu >= 0 &&
            part->judge == explanation->judge)
            return g_strdup_printf(_("%s takes %s"), who, wl_phrase_cpus(words, part));
    }
    g_autofree char *headline = wl_tell_headline(explanation, words->namer);
    return g_strdup_printf(_("%s: %s"), who, headline);
}

WlCaption wl_tell_task_caption(const WlExplanation *explanation, guint32 task, WlNamer *namer)
{
    g_auto(WlWords) words = wl_words(explanation->trace, namer);
    if (task == explanation->culprit)
        return (WlCaption){wl_tell_link_kind(WL_LINK_CULPRIT),
                           describe_culprit(&words, explanation), TRUE};
    for (guint i = 0; i < explanation->chain->len; i++) {
        const WlLink *link = &g_array_index(explanation->chain, WlLink, i);
        if (link->task == task)
            return (WlCaption){wl_tell_link_kind(link->kind),
                               g_strjoin(" ", wl_phrase_ranked(&words, task, link->priority),
                                         phrase_delay(&words, explanation, i), NULL),
                               FALSE};
    }
    return (WlCaption){0};
}

/* With no task to blame, the cause is written on the CPU where the time went. */
WlCaption wl_tell_cpu_caption(const WlExplanation *explanation, int cpu, WlNamer *namer)
{
    const WlPart *main = &explanation->main;
    if (explanation->culprit != WL_NO_TASK || cpu != explanation->cpu || main->length == 0 ||
        main->kind == WL_PART_RUNNING || explanation->judge->names_parts)
        return (WlCaption){0};
    g_autofree char *label = wl_tell_part(explanation, main, namer);
    return (WlCaption){explanation->cause == WL_CAUSE_UNEXPLAINED ? wl_tell_reason(explanation)
                                                                  : _("Cause"),
                       g_steal_pointer(&label), TRUE};
}

WlCaption wl_tell_reason_caption(const WlExplanation *explanation)
{
    if (explanation->main.length == 0 || !explanation->judge->names_parts)
        return (WlCaption){0};
    return (WlCaption){_("Cause"),
                       g_strdup_printf(_("%s: %s"), wl_tell_reason(explanation),
                                       wl_format_duration(explanation->reason_time).text),
                       TRUE};
}
