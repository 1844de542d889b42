/* The table of events, by type. */
#include <glib/gi18n-lib.h>

#include "totals/kinds.h"

typedef struct {
    guint64 count;
    WlEventRef first;
} EventCount;

static WlTime time_of(WlEventRef ref)
{
    return wl_stream_time(ref.stream, ref.index);
}

static void count_events(const WlTrace *trace, const WlStream *stream, WlRange range,
                         const WlSelection *tasks, EventCount *counts)
{
    guint32 index = wl_stream_count_before(stream, range.from);
    guint32 end = wl_stream_count_before(stream, range.to + 1);
    g_autofree guint8 *met = g_new0(guint8, trace->types->len + 1);
    while (index < end) {
        guint32 stop =
            tasks ? MIN(wl_stream_run_end(stream, wl_stream_find_run(stream, index)), end) : end;
        const WlTask *task = wl_trace_task_at(trace, wl_stream_pid(stream, index), stream->cpu,
                                              wl_stream_time(stream, index));
        for (; index < stop && (!tasks || (task && wl_selection_has(tasks, task->id))); index++) {
            if (tasks && !wl_selection_covers(tasks, task->id, wl_stream_time(stream, index)))
                continue;
            guint type = stream->types[index];
            WlEventRef here = {stream, index};
            if (!met[type] && (!counts[type].count || time_of(here) < time_of(counts[type].first)))
                counts[type].first = here;
            met[type] = TRUE;
            counts[type].count++;
        }
        index = stop;
    }
}

static void collect_events(const WlTrace *trace, const WlScope *scope, GArray *rows)
{
    g_auto(WlSieve) sieve = wl_sieve_of(trace, scope);
    g_autofree EventCount *counts = g_new0(EventCount, trace->types->len + 1);
    for (guint id = 0; id < trace->streams->len; id++)
        if (sieve.cpus[wl_trace_stream(trace, id)->cpu])
            count_events(trace, wl_trace_stream(trace, id), scope->range, sieve.tasks, counts);
    /* Text has a type for each layout of an event's lines. */
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint id = 0; id < trace->types->len; id++) {
        if (counts[id].count == 0)
            continue;
        char *name = wl_trace_type(trace, id)->name;
        if (!g_hash_table_contains(by_name, name)) {
            g_hash_table_insert(by_name, name, GUINT_TO_POINTER(rows->len));
            WlStatsRow row = {.name = g_strdup(name), .task = WL_NO_TASK, .untimed = TRUE};
            g_array_append_val(rows, row);
        }
        WlStatsRow *row =
            &g_array_index(rows, WlStatsRow, GPOINTER_TO_UINT(g_hash_table_lookup(by_name, name)));
        if (!row->first.stream || time_of(counts[id].first) < row->items.max_at) {
            row->first = counts[id].first;
            row->cpu = row->first.stream->cpu;
            row->items.max_at = time_of(row->first);
        }
        row->items.count += counts[id].count;
    }
}

const WlStatsKind wl_event_stats = {
    .name = "event",
    .heading = N_("Event"),
    .count_heading = N_("Count"),
    .description = N_("Events, by type"),
    .collect = collect_events,
};
