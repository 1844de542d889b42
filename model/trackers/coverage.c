#include "trackers/coverage.h"

/* Followed tasks may swap places among themselves unrecognised, in this fraction of switches. */
#define UNACCOUNTED_SHARE 20

typedef struct {
    guint8 *followed;
    guint64 switches, unaccounted, impossible;
} Census;

static gboolean is_outside(const WlTask *task)
{
    return task->is_idle || task->partial;
}

static void go_through_switches(const WlTrace *trace, gboolean patchy, Census *census)
{
    census->switches = census->unaccounted = census->impossible = 0;
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        const WlSteps *track = &trace->cpus[cpu].tasks;
        for (guint32 step = 1; step < track->length; step++) {
            guint32 before = track->values[step - 1], after = track->values[step];
            if (wl_span_class(before) == WL_CPU_UNKNOWN || wl_span_class(after) == WL_CPU_UNKNOWN)
                continue;
            const WlTask *out = wl_trace_task(trace, wl_span_payload(before));
            const WlTask *in = wl_trace_task(trace, wl_span_payload(after));
            census->followed[out->id] |= is_outside(in);
            census->followed[in->id] |= is_outside(out);
            census->switches++;
            census->unaccounted += !census->followed[out->id] && !census->followed[in->id];
            census->impossible += is_outside(in) && is_outside(out);
            /* No filter would have kept this one, which settles it. */
            if (census->impossible > 0 && !patchy)
                return;
        }
    }
}

void wl_settle_coverage(WlTrace *trace, guint64 contradictions, gboolean patchy)
{
    g_autofree guint8 *followed = g_new0(guint8, trace->tasks->len);
    Census census = {.followed = followed};
    if (contradictions > 0)
        go_through_switches(trace, patchy, &census);
    /* A followed task that mostly swaps with idle leaves few contradictions. Then the
     * filter shows in that followed tasks, now that all are known, account for the switches. */
    if (contradictions > 0 && !patchy && census.impossible == 0)
        go_through_switches(trace, patchy, &census);
    trace->filtered = contradictions > 0 &&
                      (patchy || (census.impossible == 0 &&
                                  census.unaccounted <= census.switches / UNACCOUNTED_SHARE));
    for (guint32 id = 0; id < trace->tasks->len; id++) {
        WlTask *task = trace->tasks->pdata[id];
        task->partial = trace->filtered && !task->is_idle && (task->partial || !followed[id]);
    }
}
