#include "explain/sleeping.h"

#include "role.h"

static void read_sleep(WlTrial *trial, const WlHop *hop, gpointer memo)
{
    *(WlSleep *)memo = wl_sleep_at(trial->trace, wl_trial_pass(trial), hop->task, hop->step);
}

const WlSleep *wl_sleep_of(WlTrial *trial, const WlHop *hop)
{
    return wl_state_is_asleep(wl_hop_state(hop))
               ? wl_trial_recall(trial, read_sleep, sizeof(WlSleep), hop)
               : NULL;
}

const WlSleep *wl_victim_sleep(WlTrial *trial, const WlSegment *segment)
{
    return wl_sleep_of(trial, wl_path_hop_above(trial->path, segment, 0));
}

WlSleep wl_main_sleep(const WlExplanation *found)
{
    g_auto(WlTrial) trial = wl_trial(found);
    const WlSleep *sleep = wl_victim_sleep(&trial, wl_main_segment(found));
    return sleep ? *sleep : (WlSleep){.interrupt = WL_NO_INTERRUPT};
}

static gboolean is_lock(WlSleepKind kind)
{
    return kind == WL_SLEEP_USER_LOCK || kind == WL_SLEEP_KERNEL_LOCK;
}

/* A lock passes from waiter to waiter, and a request from task to task. */
static gboolean passes_blame_on(WlSleepKind first, WlSleepKind next)
{
    if (is_lock(first))
        return next == first;
    if (first == WL_SLEEP_TASK)
        return next == WL_SLEEP_TASK || is_lock(next);
    return first == WL_SLEEP_UNKNOWN;
}

gboolean wl_claim_sleep(WlTrial *trial, const WlSegment *segment, WlPart *piece, WlSleepKind kind)
{
    const WlSleep *sleep = wl_victim_sleep(trial, segment);
    if (!sleep || sleep->kind != kind)
        return FALSE;
    piece->inferred = sleep->inferred;
    const WlHop *hop = wl_path_hop_above(trial->path, segment, 0);
    for (piece->depth = 0;
         piece->depth < segment->depth && (!sleep || passes_blame_on(kind, sleep->kind));) {
        hop = wl_path_hop_above(trial->path, segment, ++piece->depth);
        sleep = wl_sleep_of(trial, hop);
    }
    if (!sleep)
        return TRUE;
    piece->site = sleep->call ? sleep->call : sleep->function;
    if (piece->depth == segment->depth && !piece->site && !piece->judge->names_parts)
        return TRUE;
    wl_piece_set_kind(piece,
                      wl_hop_state(hop) == WL_STATE_SLEEPING ? WL_PART_ASLEEP : WL_PART_BLOCKED);
    piece->owner = hop->task->id;
    piece->cpu = -1;
    piece->interrupt = WL_NO_INTERRUPT;
    return TRUE;
}

gboolean wl_claim_detour(WlTrial *trial, const WlSegment *segment, WlPart *piece, WlDetour detour,
                         WlSleepKind sleep)
{
    if (segment->depth > 0 || segment->phase != WL_PHASE_RUNNING)
        return wl_claim_sleep(trial, segment, piece, sleep);
    piece->cause = WL_CAUSE_OWN_WORK;
    return wl_is_on_detour(trial->trace, segment->owner, detour, piece->start, &piece->end);
}

const WlTask *wl_blame_awaited(WlTrial *trial, const WlExplanation *found)
{
    for (guint depth = found->main.depth; depth > 0; depth--) {
        const WlTask *task = wl_path_hop_above(trial->path, wl_main_segment(found), depth)->task;
        if (wl_task_role(trial->trace, task) != WL_ROLE_KERNEL)
            return task;
    }
    return NULL;
}

void wl_say_chain(WlWords *words, const WlExplanation *found)
{
    const char *chain = NULL;
    for (guint depth = found->main.depth; depth > 0; depth--) {
        const WlLink *link = &g_array_index(found->chain, WlLink, depth);
        const char *who = wl_phrase_ranked(words, link->task, link->priority);
        chain = chain ? wl_phrase(words, _("%s, which was waiting for %s"), who, chain) : who;
    }
    WlSleep sleep = chain ? wl_main_sleep(found) : (WlSleep){0};
    const char *place = wl_phrase_place(words, &sleep);
    if (place)
        wl_say(words, _("It was waiting in %s for %s."), place, chain);
    else if (chain)
        wl_say(words, _("It was waiting for %s."), chain);
}

const char *wl_phrase_place(WlWords *words, const WlSleep *sleep)
{
    if (words->is_brief && sleep->call)
        return wl_names_get(words->trace->names, sleep->call);
    g_autofree char *place = wl_describe_sleep(words->trace, sleep);
    return place ? wl_phrase(words, "%s", place) : NULL;
}

void wl_say_place(WlWords *words, const WlExplanation *found, const char *place)
{
    gboolean asleep = found->main.kind == WL_PART_ASLEEP;
    if (found->subject.kind == WL_SUBJECT_SLEEP)
        wl_say(words, asleep ? _("It slept in %s.") : _("It was blocked in %s."), place);
    else
        wl_say(words, asleep ? _("%s slept for %s in %s.") : _("%s was blocked for %s in %s."),
               wl_phrase_task(words, found->main.owner), wl_phrase_time(words, found->main.length),
               place);
}

void wl_say_deed(WlWords *words, const WlExplanation *found)
{
    static const char *const sleeps[] = {
        [WL_SLEEP_STOPPED] = N_("%s was stopped for %s."),
        [WL_SLEEP_FROZEN] = N_("%s was frozen for %s."),
        [WL_SLEEP_MEMORY_LIMIT] = N_("%s was held at its memory limit for %s."),
        [WL_SLEEP_COMPACTION] = N_("%s waited for memory for %s."),
        [WL_SLEEP_RECLAIM] = N_("%s waited for memory for %s."),
        [WL_SLEEP_SWAP_IN] = N_("%s waited for memory for %s."),
        [WL_SLEEP_MAJOR_FAULT] = N_("%s waited for memory for %s."),
        [WL_SLEEP_FILE_IO] = N_("%s waited for file I/O for %s."),
        [WL_SLEEP_TIMEOUT] = NULL,
    };
    const WlPart *main = &found->main;
    if (main->depth == 0)
        return;
    g_auto(WlTrial) trial = wl_trial(found);
    const WlSleep *sleep = wl_sleep_of(&trial, wl_main_hop(found));
    const char *owner = wl_phrase_task(words, main->owner);
    const char *length = wl_phrase_time(words, main->length);
    gboolean asleep = main->kind == WL_PART_ASLEEP;
    if (main->kind == WL_PART_RUNNING)
        wl_say(words, _("%s was busy on %s for %s."), owner, wl_phrase_cpus(words, main), length);
    else if (sleep && main->site)
        wl_say(words, asleep ? _("%s slept for %s in %s.") : _("%s was blocked for %s in %s."),
               owner, length, wl_phrase_place(words, sleep));
    else if (sleep && sleeps[sleep->kind])
        wl_say(words, _(sleeps[sleep->kind]), owner, length);
    else if (sleep)
        wl_say(words, asleep ? _("%s slept for %s.") : _("%s was blocked for %s."), owner, length);
    if (main->length < wl_explanation_length(found) / 2 && found->parts->len > 8)
        wl_say(words, _("That is the largest of many parts."));
}

void wl_doubt_sleep(WlWords *words, const WlExplanation *found)
{
    WlSleep sleep = wl_main_sleep(found);
    const WlHop *hop = wl_path_hop_above(&found->path, wl_main_segment(found), 0);
    if (sleep.has_stack || sleep.futex || !wl_state_is_asleep(wl_hop_state(hop)))
        return;
    wl_say(words, _("To see where it slept, record with %s."),
           wl_hop_state(hop) == WL_STATE_BLOCKED && !wl_has_blocking_stacks(words->trace)
               ? "--blocking-stacks"
               : "--stack sched_switch");
}
