#include "incidents/gist.h"

#include "explain/code.h"
#include "role.h"

/* A function, not a line: samples fall on many of its lines, and edits move them all. */
WlName wl_victim_s_function(const WlExplanation *found, WlPass *pass)
{
    if (wl_blamed_interrupt(found) != WL_NO_INTERRUPT || !wl_victim_s_site_matters(found) ||
        found->cause == WL_CAUSE_MACHINE)
        return WL_NO_NAME;
    const char *site = wl_victim_s_site_name(found, pass);
    if (site)
        return strstr(site, "0x") ? WL_NO_NAME : wl_pass_name(pass, site);
    return found->main.owner == found->subject.task ? found->main.site : WL_NO_NAME;
}

const WlGist *wl_gist_new(WlArena *arena, const WlExplanation *found, WlName site)
{
    guint n_links = CLAMP(found->chain->len, 1, G_MAXUINT8) - 1;
    WlGist *self = wl_arena_take(arena, sizeof *self + n_links * sizeof *self->links);
    *self = (WlGist){
        .judge = found->judge,
        .start = found->subject.start,
        .end = found->subject.end,
        .task = found->subject.task,
        .culprit = found->culprit,
        .interrupt = wl_blamed_interrupt(found),
        .site = site,
        .cause = found->cause,
        .cpu = found->cpu,
        .priority = found->priority,
        .n_segments = found->path.segments->len,
        .inferred = found->inferred != FALSE,
        .is_recorder_s = found->culprit != WL_NO_TASK && !found->subject.stopped_trace &&
                         wl_task_role(found->trace, wl_trace_task(found->trace, found->culprit)) ==
                             WL_ROLE_RECORDER,
        .depth = found->main.depth,
        .n_links = n_links,
    };
    for (guint i = 0; i < n_links; i++)
        self->links[i] = g_array_index(found->chain, WlLink, i + 1).task;
    return self;
}
