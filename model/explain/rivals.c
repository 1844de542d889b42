#include "explain/rivals.h"

#include "explain/passed-over.h"
#include "explain/sleeping.h"
#include "kernel/cgroups.h"
#include "role.h"

/* One of many is a culprit only if tasks of its name make up this fraction of the reason's time. */
#define CULPRIT_SHARE 5

gboolean wl_occupant_has_right(const WlSegment *segment)
{
    if (segment->noise && segment->occupant && !segment->occupant->is_idle &&
        (!segment->was_first || segment->occupant == segment->owner))
        return !segment->was_first;
    return segment->occupant && !segment->occupant->is_idle &&
           segment->priority != WL_NO_PRIORITY && segment->occupant_priority != WL_NO_PRIORITY &&
           (segment->occupant_priority <= segment->priority ||
            wl_policy_of(segment->owner, segment->priority) == WL_POLICY_FAIR);
}

const WlTask *wl_blame_rival(WlTrial *trial, const WlExplanation *found)
{
    const WlTask *rival = wl_trace_task(trial->trace, found->main.task);
    WlTime total = 0;
    /* It works for whoever moves a task to another CPU. */
    if (wl_task_has_duty(trial->trace, rival, WL_DUTY_STOPPER))
        return NULL;
    for (guint i = 0; i < found->parts->len; i++) {
        const WlPart *part = &g_array_index(found->parts, WlPart, i);
        if (part->judge == found->judge && part->task != WL_NO_TASK &&
            wl_trace_task(trial->trace, part->task)->name == rival->name)
            total += part->length;
    }
    return total >= found->reason_time / CULPRIT_SHARE ? rival : NULL;
}

const char *wl_tell_rivals(WlWords *words, const WlExplanation *found, const char *many,
                           const char *one)
{
    const WlPart *main = &found->main;
    const char *owner = wl_phrase_task(words, main->owner);
    const char *who = wl_phrase_ranked(words, main->task, main->priority);
    const char *length = wl_phrase_time(words, main->length);
    wl_say_chain(words, found);
    if (!wl_main_part_dominates(found) && found->n_rivals > 1)
        wl_say(words, many, found->n_rivals, wl_phrase_time(words, found->reason_time), who,
               length);
    else if (main->on_several_cpus)
        wl_say(words, _("%s kept %s waiting for %s, on several CPUs."), who, owner, length);
    else if (main->owner != found->subject.task || !one)
        wl_say(words, _("%s kept %s off CPU %d for %s."), who, owner, main->cpu, length);
    else
        wl_say(words, one, who, main->cpu, length);
    return found->culprit == WL_NO_TASK && !wl_main_part_dominates(found)
               ? _("behind other tasks")
               : wl_phrase(words, _("behind %s"), wl_phrase_task(words, main->task));
}

int wl_find_idle_cpu(const WlExplanation *found, WlTime *idle_time)
{
    const WlTrace *trace = found->trace;
    const WlHop *wait = wl_main_hop(found);
    int idlest = -1;
    *idle_time = (wait->to - wait->from) / 2;
    for (guint cpu = 0; cpu < trace->n_cpus && !trace->filtered; cpu++) {
        WlDigest digest;
        wl_steps_digest(&trace->cpus[cpu].tasks, wait->from, wait->to, NULL, &digest);
        if ((int)cpu != found->cpu && digest.time[WL_CPU_IDLE] > *idle_time) {
            *idle_time = digest.time[WL_CPU_IDLE];
            idlest = (int)cpu;
        }
    }
    return idlest;
}

void wl_advise_outranking(WlWords *words, const WlExplanation *found)
{
    const WlTrace *trace = words->trace;
    const WlPart *main = &found->main;
    const WlTask *owner = wl_trace_task(trace, main->owner);
    const char *name = wl_phrase_task(words, owner->id), *rival = wl_phrase_task(words, main->task);
    WlTime idle_time;
    int idle = wl_find_idle_cpu(found, &idle_time);
    int needed = MAX(WL_FIRST_FAIR_PRIORITY - main->priority, 1);
    if (found->subject.kind == WL_SUBJECT_TRACER || main->priority == WL_NO_PRIORITY) {
        if (wl_task_role(trace, wl_trace_task(trace, main->task)) == WL_ROLE_KERNEL)
            wl_say(words, _("Isolate CPU %d, to keep the work of %s away from it."), main->cpu,
                   rival);
        else
            wl_say(words, _("Keep %s off CPU %d, with taskset or a cpuset."), rival, main->cpu);
    } else if (wl_task_has_duty(trace, wl_trace_task(trace, main->task), WL_DUTY_STOPPER)) {
        return;
    } else if (idle >= 0 && wl_task_role(trace, owner) == WL_ROLE_APPLICATION &&
               wl_settings_excludes_cpu(wl_task_setting(trace, owner, "affinity"), idle)) {
        wl_say(words, _("Move %s to CPU %d, which stood idle: taskset -pc %d %d."), name, idle,
               idle, owner->pid);
    } else if (needed < WL_FIRST_FAIR_PRIORITY && wl_main_segment(found)->priority >= 0) {
        wl_say(words, _("Raise %s above %s: chrt -f -p %d %d."), name, rival, needed, owner->pid);
    } else {
        wl_say(words, _("Give %s and %s different CPUs."), name, rival);
    }
}
