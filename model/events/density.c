#include "events/density.h"

#include <string.h>

/* An unbroken run of one task's events in one stream. */
typedef struct {
    WlTime start, last; /* Of its first and last event. */
    guint32 first, end;
    guint32 before; /* The task's events in earlier runs. */
} OwnRun;

typedef struct {
    const WlStream *stream;
    WlArray *runs;
} Presence;

void wl_density_of_cpu(const WlTrace *trace, const WlEventSet *set, guint cpu, const WlTime *edges,
                       guint count, guint32 *counts)
{
    set = wl_event_set_for(set, trace);
    const GPtrArray *streams = trace->cpus[cpu].streams;
    g_autofree guint32 *before = g_new(guint32, count + 1);
    for (guint s = 0; s < streams->len; s++) {
        wl_stream_count_before_each(streams->pdata[s], edges, count + 1, before);
        for (guint i = 0; set && i <= count; i++)
            before[i] = wl_event_set_rank(set, streams->pdata[s], before[i]);
        for (guint i = 0; i < count; i++)
            counts[i] += before[i + 1] - before[i];
    }
}

/* Jumps over the columns that are marked already, and over those with no member. */
static void mark_stream(const WlStream *stream, const WlEventSet *set, const WlTime *edges,
                        guint count, guint8 *marks)
{
    guint32 index = 0;
    for (guint8 *mark = memchr(marks, 0, count); mark;) {
        guint column = mark - marks;
        index = wl_event_set_next(set, stream, wl_stream_count_before(stream, edges[column]));
        WlTime time = index < stream->length ? wl_stream_time(stream, index) : WL_TIME_MAX;
        if (time >= edges[count])
            return;
        while (edges[column + 1] <= time)
            column++;
        marks[column] = 1;
        mark = memchr(marks + column, 0, count - column);
    }
}

void wl_mark_members(const WlTrace *trace, const WlEventSet *set, const WlTime *edges, guint count,
                     guint8 *marks)
{
    for (guint id = 0; id < trace->streams->len; id++)
        mark_stream(wl_trace_stream(trace, id), set, edges, count, marks);
}

static void clear_presence(gpointer presence)
{
    wl_array_free(((Presence *)presence)->runs);
}

/* NULL if there are none. Outside the task's life, its pid is another's. */
static WlArray *find_own_runs(const WlStream *stream, const WlTask *task)
{
    guint32 first = wl_stream_count_before(stream, task->born), before = 0;
    guint32 end = wl_stream_count_before(stream, task->died + 1);
    if (first == end)
        return NULL;
    WlArray *found = NULL;
    const WlRun *runs = (const WlRun *)stream->runs->data;
    guint32 last_run = wl_stream_find_run(stream, end - 1);
    for (guint32 run = wl_stream_find_run(stream, first); run <= last_run; run++) {
        if (runs[run].pid != task->pid)
            continue;
        OwnRun own = {.first = MAX(runs[run].first, first), .before = before};
        own.end = run == last_run ? end : runs[run + 1].first;
        own.start = wl_stream_time(stream, own.first);
        own.last = wl_stream_time(stream, own.end - 1);
        before += own.end - own.first;
        found = found ? found : wl_array_new(sizeof own);
        WL_APPEND(found, own);
    }
    return found;
}

static gpointer find_presences(const WlTrace *trace, guint task)
{
    GArray *presences = g_array_new(FALSE, FALSE, sizeof(Presence));
    g_array_set_clear_func(presences, clear_presence);
    for (guint id = 0; id < trace->streams->len; id++) {
        Presence presence = {wl_trace_stream(trace, id), NULL};
        presence.runs = find_own_runs(presence.stream, wl_trace_task(trace, task));
        if (presence.runs)
            g_array_append_val(presences, presence);
    }
    return presences;
}

/* For each run and for the end, how many members of the set lie in the runs before. */
static gpointer count_members(const WlEventSet *set, gconstpointer key)
{
    const Presence *presence = key;
    guint32 *before = g_new0(guint32, presence->runs->len + 1);
    for (guint i = 0; i < presence->runs->len; i++) {
        const OwnRun *run = &g_array_index(presence->runs, OwnRun, i);
        before[i + 1] = before[i] + wl_event_set_rank(set, presence->stream, run->end) -
                        wl_event_set_rank(set, presence->stream, run->first);
    }
    return before;
}

/* A place in a presence that only moves forward. */
typedef struct {
    const WlStream *stream;
    const WlEventSet *set;
    const guint32 *members; /* With a set. */
    const OwnRun *runs;
    guint n_runs, run; /* The first with an event that is not passed. */
    guint32 index;     /* That event, if it lies inside the run. */
} Walk;

/* Passes the events before `time`, and returns how many have been passed in all. */
static guint32 pass(Walk *walk, WlTime time)
{
    const OwnRun *runs = walk->runs;
    for (guint stride = 1; stride > 0;) {
        if (stride <= walk->n_runs - walk->run && runs[walk->run + stride - 1].last < time) {
            walk->run += stride;
            stride *= 2;
        } else {
            stride /= 2;
        }
    }
    const OwnRun *run = &runs[MIN(walk->run, walk->n_runs - 1)];
    if (walk->run == walk->n_runs)
        return walk->set ? walk->members[walk->run] : run->before + run->end - run->first;
    walk->index = MAX(walk->index, run->first);
    if (run->start < time)
        walk->index = wl_stream_count_before(walk->stream, time);
    if (!walk->set)
        return run->before + walk->index - run->first;
    return walk->members[walk->run] + wl_event_set_rank(walk->set, walk->stream, walk->index) -
           wl_event_set_rank(walk->set, walk->stream, run->first);
}

/* Visits only the columns that a run reaches into. */
static void count_presence(Walk *walk, const WlTime *edges, guint count, guint32 *counts)
{
    guint32 passed = pass(walk, edges[0]);
    for (guint column = 0; column < count && walk->run < walk->n_runs; column++) {
        WlTime start = walk->runs[walk->run].start;
        if (start >= edges[count])
            return;
        while (column + 16 < count && edges[column + 16] <= start)
            column += 16;
        while (edges[column + 1] <= start)
            column++;
        guint32 before = passed;
        passed = pass(walk, edges[column + 1]);
        counts[column] += passed - before;
    }
}

void wl_density_of_task(const WlTrace *trace, const WlEventSet *set, const WlTask *task,
                        const WlTime *edges, guint count, guint32 *counts)
{
    static const WlDerived derived = {find_presences, (GDestroyNotify)g_array_unref};
    const GArray *presences = wl_trace_derive(trace, &derived, task->id);
    set = wl_event_set_for(set, trace);
    for (guint p = 0; p < presences->len; p++) {
        const Presence *presence = &g_array_index(presences, Presence, p);
        Walk walk = {
            .stream = presence->stream,
            .set = set,
            .members = set ? wl_event_set_derive(set, count_members, presence) : NULL,
            .runs = (const OwnRun *)presence->runs->data,
            .n_runs = presence->runs->len,
        };
        count_presence(&walk, edges, count, counts);
    }
}
