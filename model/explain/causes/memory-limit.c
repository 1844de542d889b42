/* The task's cgroup was at its memory limit, so the task had to free memory or was slowed down. */
#include "explain/sleeping.h"
#include "kernel/cgroups.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    return wl_claim_detour(trial, segment, piece, WL_DETOUR_CGROUP_RECLAIM, WL_SLEEP_MEMORY_LIMIT);
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say(
        words,
        _("Its cgroup was at its memory limit, so for %s it had to free memory or was held back."),
        wl_phrase_reason_time(words, found));
    return _("at its memory limit");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    static const char *const keys[] = {"memory_high", "memory_max"};
    static const char *const files[] = {"memory.high", "memory.max"};
    const WlTask *task = wl_main_hop(found)->task;
    g_autofree char *cgroup = g_strdup(wl_task_memory_cgroup(words->trace, task));
    const char *tightest = NULL, *file = NULL;
    gint64 least = G_MAXINT64;
    for (gboolean more = cgroup != NULL; more; more = wl_cgroup_go_up(cgroup)) {
        for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
            gint64 limit = wl_cgroup_number(words->trace, cgroup, keys[i]);
            if (limit >= 0 && limit < least) {
                least = limit;
                tightest = wl_phrase_cgroup(words, cgroup);
                file = files[i];
            }
        }
    }
    if (tightest)
        wl_say(words, _("Cgroup %s may use %s; raise its %s."), tightest,
               wl_phrase_size(words, least), file);
    else
        wl_say(words, _("Raise memory.high or memory.max of the cgroup of %s."),
               wl_phrase_task(words, task->id));
}

const WlJudge wl_memory_limit_judge = {
    .reason = "memory-limit",
    .label = N_("Memory limit"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASES_OF_SLEEP,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
    .advise = advise,
};
