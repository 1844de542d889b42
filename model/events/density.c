#include "events/density.h"

/* The runs of one pid in one stream: where each starts and ends, and how many events came before.
 */
typedef struct {
    guint32 first, end, before;
} OwnRun;

typedef struct {
    const WlStream *stream;
    GArray *runs;
} Presence;

void wl_density_of_cpu_in(const WlTrace *trace, const WlEventSet *set, guint cpu,
                          const WlTime *edges, guint count, guint32 *counts)
{
    set = wl_event_set_for(set, trace);
    const GPtrArray *streams = trace->cpus[cpu].streams;
    for (guint s = 0; s < streams->len; s++) {
        const WlStream *stream = streams->pdata[s];
        guint32 index = wl_stream_count_before(stream, edges[0], 0);
        guint32 before = wl_event_set_rank(set, stream, index);
        for (guint i = 0; i < count; i++) {
            index = wl_stream_count_before(stream, edges[i + 1], index);
            guint32 after = wl_event_set_rank(set, stream, index);
            counts[i] += after - before;
            before = after;
        }
    }
}

void wl_density_of_cpu(const WlTrace *trace, guint cpu, const WlTime *edges, guint count,
                       guint32 *counts)
{
    wl_density_of_cpu_in(trace, NULL, cpu, edges, count, counts);
}

static void clear_presence(gpointer presence)
{
    g_array_unref(((Presence *)presence)->runs);
}

static gpointer find_presences(const WlTrace *trace, guint pid)
{
    GArray *presences = g_array_new(FALSE, FALSE, sizeof(Presence));
    g_array_set_clear_func(presences, clear_presence);
    for (guint id = 0; id < trace->streams->len; id++) {
        Presence presence = {wl_trace_stream(trace, id), NULL};
        const WlRun *runs = (const WlRun *)presence.stream->runs->data;
        guint32 before = 0;
        for (guint32 run = 0; run < presence.stream->runs->len; run++) {
            if (runs[run].pid != (gint32)pid)
                continue;
            if (!presence.runs)
                presence.runs = g_array_new(FALSE, FALSE, sizeof(OwnRun));
            OwnRun own = {runs[run].first, wl_stream_run_end(presence.stream, run), before};
            g_array_append_val(presence.runs, own);
            before += own.end - own.first;
        }
        if (presence.runs)
            g_array_append_val(presences, presence);
    }
    return presences;
}

/* The last run that starts at or before `index`, or else the first. */
static guint find_own_run(const GArray *runs, guint32 index)
{
    guint low = 0;
    for (guint count = runs->len; count > 1; count -= count / 2)
        if (g_array_index(runs, OwnRun, low + count / 2).first <= index)
            low += count / 2;
    return low;
}

/* For each run, how many members of the set lie in the runs before it. */
static gpointer count_members(const WlEventSet *set, gconstpointer key)
{
    const Presence *presence = key;
    guint32 *before = g_new(guint32, presence->runs->len), total = 0;
    for (guint i = 0; i < presence->runs->len; i++) {
        const OwnRun *run = &g_array_index(presence->runs, OwnRun, i);
        before[i] = total;
        total += wl_event_set_rank(set, presence->stream, run->end) -
                 wl_event_set_rank(set, presence->stream, run->first);
    }
    return before;
}

static guint32 count_own_before(const Presence *presence, const WlEventSet *set,
                                const guint32 *members_before, guint32 index)
{
    guint at = find_own_run(presence->runs, index);
    const OwnRun *run = &g_array_index(presence->runs, OwnRun, at);
    return (members_before ? members_before[at] : run->before) +
           wl_event_set_rank(set, presence->stream, CLAMP(index, run->first, run->end)) -
           wl_event_set_rank(set, presence->stream, run->first);
}

void wl_density_of_task_in(const WlTrace *trace, const WlEventSet *set, const WlTask *task,
                           const WlTime *edges, guint count, guint32 *counts)
{
    static const WlDerived derived = {find_presences, (GDestroyNotify)g_array_unref};
    const GArray *presences = wl_trace_derive(trace, &derived, task->pid);
    set = wl_event_set_for(set, trace);
    for (guint p = 0; p < presences->len; p++) {
        const Presence *presence = &g_array_index(presences, Presence, p);
        const guint32 *members = set ? wl_event_set_derive(set, count_members, presence) : NULL;
        guint32 index = 0, own_before = 0;
        for (guint i = 0; i <= count; i++) {
            /* Outside its life, the pid is another task's. */
            WlTime edge = CLAMP(edges[i], task->born, task->died + 1);
            guint32 next = wl_stream_count_before(presence->stream, edge, index);
            guint32 own =
                next == index ? own_before : count_own_before(presence, set, members, next);
            if (i > 0)
                counts[i - 1] += own - own_before;
            index = next;
            own_before = own;
        }
    }
}

void wl_density_of_task(const WlTrace *trace, const WlTask *task, const WlTime *edges, guint count,
                        guint32 *counts)
{
    wl_density_of_task_in(trace, NULL, task, edges, count, counts);
}
