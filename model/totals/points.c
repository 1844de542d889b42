/* Tables of block requests by device, and of the latency tracers' samples. */
#include <glib/gi18n-lib.h>

#include "kernel/block.h"
#include "kernel/tracers.h"
#include "totals/kinds.h"

enum {
    READS,
    WRITES,
    BYTES,
    ERRORS,
    DEPTH
};

static const WlStatsColumn block_columns[] = {
    [READS] = {"reads", N_("Reads"), WL_STATS_COUNT},
    [WRITES] = {"writes", N_("Writes"), WL_STATS_COUNT},
    [BYTES] = {"bytes", N_("Bytes"), WL_STATS_COUNT},
    [ERRORS] = {"errors", N_("Errors"), WL_STATS_COUNT},
    [DEPTH] = {"max_depth", N_("Deepest queue"), WL_STATS_COUNT},
    {0},
};

static gboolean passes(const WlSieve *sieve, const WlPoint *point)
{
    return wl_sieve_has_time(sieve, point->time) && sieve->cpus[point->tag] &&
           wl_sieve_has_task(sieve, point->task, point->time);
}

static void add_device(const WlBlockDevice *device, const WlSieve *sieve, GArray *rows)
{
    g_auto(WlSeries) items = {0};
    double sums[DEPTH + 1] = {0};
    for (guint32 i = 0; i < device->latencies.length; i++) {
        const WlBlockRequest *request = &g_array_index(device->requests, WlBlockRequest, i);
        if (!passes(sieve, &device->latencies.points[i]))
            continue;
        wl_series_append(&items, device->latencies.points[i]);
        sums[READS] += request->operation == 'R';
        sums[WRITES] += request->operation == 'W';
        sums[BYTES] += request->operation == 'D' ? 0 : (double)request->bytes;
        sums[ERRORS] += request->error != 0;
    }
    if (items.length == 0)
        return;
    guint32 first = wl_series_count_before(&device->depth, sieve->range.from);
    WlSeriesDigest depths;
    wl_series_digest(&device->depth, first - (first > 0),
                     wl_series_count_before(&device->depth, sieve->range.to + 1), &depths);
    sums[DEPTH] = (double)device->depth.points[depths.highest].value;

    wl_stats_add_row(rows, g_strdup(wl_block_device_name(device->number).text), &items);
    for (gsize i = 0; i < G_N_ELEMENTS(sums); i++)
        g_array_index(rows, WlStatsRow, rows->len - 1).cells[i] = wl_stats_number(sums[i]);
}

static void collect_block(const WlTrace *trace, const WlScope *scope, GArray *rows)
{
    g_auto(WlSieve) sieve = wl_sieve_of(trace, scope);
    const GPtrArray *devices = wl_block_devices(trace);
    for (guint i = 0; i < devices->len; i++)
        add_device(devices->pdata[i], &sieve, rows);
}

static gboolean has_block(const WlTrace *trace)
{
    return wl_block_events(trace) > 0;
}

static void collect_tracers(const WlTrace *trace, const WlScope *scope, GArray *rows)
{
    g_auto(WlSieve) sieve = wl_sieve_of(trace, scope);
    for (WlMeasure measure = 0; measure < WL_N_MEASURES; measure++) {
        const WlSeries *samples = wl_measure_samples(trace, measure);
        g_auto(WlSeries) items = {0};
        for (guint32 i = 0; i < samples->length; i++)
            if (passes(&sieve, &samples->points[i]))
                wl_series_append(&items, samples->points[i]);
        wl_stats_add_row(rows, g_strdup(wl_measure_name(measure)), &items);
    }
}

static gboolean has_tracer(const WlTrace *trace)
{
    return wl_tracer_events(trace) > 0 || wl_worst_case(trace);
}

const WlStatsKind wl_block_stats = {
    .name = "block",
    .heading = N_("Block device"),
    .count_heading = N_("Requests"),
    .description = N_("Block requests, from issue to completion"),
    .timed = TRUE,
    .collect = collect_block,
    .applies = has_block,
    .columns = block_columns,
};

const WlStatsKind wl_tracer_stats = {
    .name = "tracer",
    .heading = N_("Latency tracer"),
    .count_heading = N_("Samples"),
    .description = N_("What the kernel’s latency tracers measured"),
    .timed = TRUE,
    .collect = collect_tracers,
    .applies = has_tracer,
};
