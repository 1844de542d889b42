/* Other ordinary tasks had their turns. */
#include "explain/rivals.h"
#include "kernel/cgroups.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    return wl_occupant_has_right(segment);
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    return wl_tell_rivals(words, found,
                          _("%u other tasks took turns for %s; %s ran longest, for %s."),
                          _("%s had its turn on CPU %d for %s: ordinary tasks share a CPU."));
}

/* The child of the two cgroups' common ancestor that holds the first; NULL if there is none. */
static char *branch_of(const char *cgroup, const char *other)
{
    g_autofree char *path = g_strdup(cgroup);
    char *branch = NULL;
    for (gboolean more = cgroup && other; more && !wl_cgroup_holds(path, other);
         more = wl_cgroup_go_up(path)) {
        g_free(branch);
        branch = g_strdup(path);
    }
    return branch;
}

/* Between cgroups their weights decide, and nice values count for nothing. */
static gboolean advise_on_weights(WlWords *words, const WlTask *owner, const WlTask *rival)
{
    const WlTrace *trace = words->trace;
    g_autofree char *own = branch_of(wl_task_cgroup(trace, owner), wl_task_cgroup(trace, rival));
    g_autofree char *other = branch_of(wl_task_cgroup(trace, rival), wl_task_cgroup(trace, owner));
    if (!own)
        return FALSE;
    gboolean has_shares = wl_cgroup_number(trace, own, "cpu_shares") > 0;
    const char *key = has_shares ? "cpu_shares" : "cpu_weight";
    const char *file = has_shares ? "cpu.shares" : "cpu.weight";
    gint64 weight = wl_cgroup_number(trace, own, key);
    gint64 others = other ? wl_cgroup_number(trace, other, key) : -1;
    if (weight > 0 && others > 0)
        wl_say(words, _("Cgroup %s has a %s of %d, against %d for %s; raise it."),
               wl_phrase_cgroup(words, own), file, (int)weight, (int)others,
               wl_phrase_cgroup(words, other));
    else if (weight > 0)
        wl_say(words, _("Cgroup %s has a %s of %d; raise it."), wl_phrase_cgroup(words, own), file,
               (int)weight);
    return weight > 0;
}

static void advise(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    const WlTask *owner = wl_trace_task(words->trace, main->owner);
    if (found->subject.kind == WL_SUBJECT_TRACER) {
        wl_advise_outranking(words, found);
        return;
    }
    if (advise_on_weights(words, owner, wl_trace_task(words->trace, main->task)))
        return;
    int own = wl_main_segment(found)->priority,
        nice = main->priority - (WL_FIRST_FAIR_PRIORITY + 20);
    if (g_strcmp0(wl_task_setting(words->trace, owner, "policy"), "idle") == 0)
        wl_say(words, _("%s has the policy SCHED_IDLE; make it an ordinary task: chrt -o -p 0 %d."),
               wl_phrase_task(words, owner->id), owner->pid);
    else if (own > main->priority)
        wl_say(words, _("Give %s at least the weight of %s: renice -n %d -p %d."),
               wl_phrase_task(words, owner->id), wl_phrase_task(words, main->task), nice,
               owner->pid);
    else
        wl_say(words, _("If %s must not wait, give it a real-time priority: chrt -f -p 1 %d."),
               wl_phrase_task(words, owner->id), owner->pid);
}

const WlJudge wl_fair_share_judge = {
    .reason = "fair-share",
    .label = N_("Fair share"),
    .cause = WL_CAUSE_FAIR_SHARE,
    .phases = WL_PHASE_QUEUED,
    .claim = claim,
    .blame = wl_blame_rival,
    .tell = tell,
    .advise = advise,
    .headline_continues = TRUE,
};
