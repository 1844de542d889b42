#include "trackers/coverage.h"

/* In a filtered trace, one switch in this many may be between tasks not known to be followed. */
#define UNACCOUNTED_SHARE 20

typedef struct {
    guint8 *followed;
    guint64 switches, unaccounted, impossible;
} SwitchCounts;

static gboolean is_outside(const WlTask *task)
{
    return task->is_idle || task->partial;
}

static void count_switches(const WlTrace *trace, gboolean misses_switches, SwitchCounts *counts)
{
    counts->switches = counts->unaccounted = counts->impossible = 0;
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        const WlSteps *track = &trace->cpus[cpu].tasks;
        for (guint32 step = 1; step < track->length; step++) {
            guint32 before = track->values[step - 1], after = track->values[step];
            if (wl_span_class(before) == WL_CPU_UNKNOWN || wl_span_class(after) == WL_CPU_UNKNOWN)
                continue;
            const WlTask *out = wl_trace_task(trace, wl_span_payload(before));
            const WlTask *in = wl_trace_task(trace, wl_span_payload(after));
            counts->followed[out->id] |= is_outside(in);
            counts->followed[in->id] |= is_outside(out);
            counts->switches++;
            counts->unaccounted += !counts->followed[out->id] && !counts->followed[in->id];
            counts->impossible += is_outside(in) && is_outside(out);
            /* No filter would have kept this one, which settles it. */
            if (counts->impossible > 0 && !misses_switches)
                return;
        }
    }
}

static gboolean has_event_filter(const WlTrace *trace, const char *const *events)
{
    while (*events && !wl_settings_event_filter(trace->settings, *events))
        events++;
    return *events != NULL;
}

/* Parents have lower ids than their children. */
static void mark_listed_tasks(const WlTrace *trace, guint8 *followed)
{
    gboolean follows_children = wl_settings_follows(trace->settings) == WL_FOLLOWS_CHILDREN;
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        followed[id] |= wl_settings_is_followed(trace->settings, task->pid) ||
                        (follows_children && task->parent != WL_NO_TASK && followed[task->parent]);
    }
}

/* An idle step of no length stays at each end, since the switches there were recorded. */
static void make_idle_unknown(WlSteps *track)
{
    WlSteps known = {0};
    for (guint32 step = 0; step < track->length; step++) {
        wl_steps_append(&known, track->times[step], track->values[step]);
        if (wl_span_class(track->values[step]) != WL_CPU_IDLE)
            continue;
        wl_steps_append(&known, track->times[step], WL_CPU_UNKNOWN);
        if (step + 1 < track->length)
            wl_steps_append(&known, track->times[step + 1], track->values[step]);
    }
    wl_steps_clear(track);
    *track = known;
}

void wl_find_partial_tasks(WlTrace *trace, guint64 contradictions, gboolean misses_switches)
{
    g_autofree guint8 *followed = g_new0(guint8, trace->tasks->len);
    SwitchCounts counts = {.followed = followed};
    gboolean is_known = wl_settings_follows(trace->settings) != WL_FOLLOWS_ALL ||
                        has_event_filter(trace, (const char *[]){"sched_switch", NULL});
    if (is_known) {
        mark_listed_tasks(trace, followed);
        misses_switches = TRUE;
    }
    if (contradictions > 0 || is_known)
        count_switches(trace, misses_switches, &counts);
    /* A followed task that mostly swaps with idle leaves few contradictions. Then the
     * filter shows in that followed tasks, now that all are known, account for the switches. */
    if (contradictions > 0 && !misses_switches && counts.impossible == 0)
        count_switches(trace, misses_switches, &counts);
    trace->filtered =
        (contradictions > 0 || is_known) &&
        (misses_switches ||
         (counts.impossible == 0 && counts.unaccounted <= counts.switches / UNACCOUNTED_SHARE));
    /* A filter by task leaves out the interrupts that hit the others, and idle. */
    trace->interrupts_filtered =
        trace->filtered ||
        has_event_filter(trace, (const char *[]){"irq_handler_entry", "softirq_entry",
                                                 "local_timer_entry", NULL});
    for (guint32 id = 0; id < trace->tasks->len; id++) {
        WlTask *task = trace->tasks->pdata[id];
        task->partial = trace->filtered && !task->is_idle && (task->partial || !followed[id]);
    }
    for (guint cpu = 0; trace->hides_other_tasks && cpu < trace->n_cpus; cpu++)
        make_idle_unknown(&trace->cpus[cpu].tasks);
}
