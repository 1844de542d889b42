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

void wl_density_of_cpu(const WlTrace *trace, guint cpu, const WlTime *edges, guint count,
                       guint32 *counts)
{
    const GPtrArray *streams = trace->cpus[cpu].streams;
    for (guint s = 0; s < streams->len; s++) {
        guint32 before = wl_stream_count_before(streams->pdata[s], edges[0], 0);
        for (guint i = 0; i < count; i++) {
            guint32 after = wl_stream_count_before(streams->pdata[s], edges[i + 1], before);
            counts[i] += after - before;
            before = after;
        }
    }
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

static guint32 count_own_before(const GArray *runs, guint32 index)
{
    const OwnRun *run = (const OwnRun *)runs->data;
    for (guint count = runs->len; count > 1; count -= count / 2)
        if (run[count / 2].first <= index)
            run += count / 2;
    return run->before + CLAMP(index, run->first, run->end) - run->first;
}

void wl_density_of_task(const WlTrace *trace, const WlTask *task, const WlTime *edges, guint count,
                        guint32 *counts)
{
    static const WlDerived derived = {find_presences, (GDestroyNotify)g_array_unref};
    const GArray *presences = wl_trace_derive(trace, &derived, task->pid);
    for (guint p = 0; p < presences->len; p++) {
        const Presence *presence = &g_array_index(presences, Presence, p);
        guint32 index = 0, own_before = 0;
        for (guint i = 0; i <= count; i++) {
            /* Outside its life, the pid is another task's. */
            WlTime edge = CLAMP(edges[i], task->born, task->died + 1);
            guint32 next = wl_stream_count_before(presence->stream, edge, index);
            guint32 own = next == index ? own_before : count_own_before(presence->runs, next);
            if (i > 0)
                counts[i - 1] += own - own_before;
            index = next;
            own_before = own;
        }
    }
}
