/*
 * The trackers, as a pipeline of batches. Only the scheduler's pass and the timers' need all events
 * in one order, and they do little. Each round has two halves, whose jobs run side by side:
 *
 *     the scheduler on batch N      the timers on batch N+1    each CPU's lane is filled
 *     each bucket of tasks catches up with batch N             each slice of batch N+2 is merged
 */
#include "trackers/replay.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/team.h"
#include "trackers/coverage.h"
#include "trackers/markers.h"
#include "trackers/pairs.h"

/* More would spend longer being woken than working. */
#define MOST_THREADS 16

typedef struct {
    WlHistories histories;
    WlTrace *trace;
    WlFactLog *const *logs;
    WlJob *job;
    WlPrescan prescan;
    WlPidTable pids;
    WlTimers *timers;
    WlInterruptIds *interrupt_ids;
    WlPlacement *placement;
    WlScheduler *scheduler;
    WlMarkers *markers;
    WlPairs *pairs;
    WlLane *lanes;
    guint n_lanes;
    WlBatch batches[3]; /* From the oldest. */
} Replay;

/* In the order of their streams, which decides between equal times. */
static void open_lanes(Replay *replay)
{
    WlTrace *trace = replay->trace;
    replay->lanes = g_aligned_alloc(trace->n_cpus, sizeof(WlLane), WL_CACHE_LINE_SIZE);
    for (guint id = 0; id < trace->streams->len; id++) {
        const WlStream *stream = wl_trace_stream(trace, id);
        const GPtrArray *of_cpu = trace->cpus[stream->cpu].streams;
        if (of_cpu->len > 0 && of_cpu->pdata[0] == stream)
            wl_lane_init(&replay->lanes[replay->n_lanes++], trace, stream->cpu, replay->logs,
                         &replay->prescan, replay->interrupt_ids);
    }
}

static void close_lanes(Replay *replay)
{
    for (guint i = 0; i < replay->n_lanes; i++)
        wl_lane_clear(&replay->lanes[i]);
    g_aligned_free(replay->lanes);
    for (gsize i = 0; i < G_N_ELEMENTS(replay->batches); i++)
        wl_batch_clear(&replay->batches[i]);
}

static void begin(Replay *replay, const WlFactPlan *plans)
{
    WlTrace *trace = replay->trace;
    wl_prescan_init(&replay->prescan, trace, replay->logs, plans);
    wl_pid_table_init(&replay->pids, trace);
    replay->timers = wl_timers_new(trace, replay->logs, trace->streams->len);
    replay->interrupt_ids = wl_interrupt_ids_new(trace);
    replay->placement = wl_placement_new(trace);
    wl_histories_init(&replay->histories, trace, replay->placement);
    replay->histories.batch = &replay->batches[0];
    replay->scheduler = wl_scheduler_new(&replay->pids, &replay->histories);
    replay->markers = wl_markers_new(trace);
    replay->pairs = wl_pairs_new(trace, replay->scheduler, replay->markers);
    open_lanes(replay);

    for (guint id = 0; id < trace->streams->len; id++) {
        const GArray *execs = replay->logs[id]->thread_execs;
        for (guint i = 0; i < execs->len; i++)
            wl_scheduler_expect_exec(replay->scheduler, &g_array_index(execs, WlFact, i));
    }
}

static void dispatch(Replay *replay, const WlTrackedEvent *event)
{
    WlFactKind kind = event->fact->kind;
    if (kind == WL_FACT_MARKER) {
        WlTask *writer = wl_scheduler_emitter(replay->scheduler, event);
        if (writer)
            wl_markers_feed(replay->markers, event, writer,
                            !replay->logs[event->stream->id]->is_of_programs);
    } else if (kind == WL_FACT_PAIR) {
        wl_pairs_feed(replay->pairs, event);
    } else {
        wl_scheduler_feed(replay->scheduler, event);
    }
}

static void run_first_half(guint job, gpointer data)
{
    Replay *replay = data;
    const WlBatch *batch = &replay->batches[MIN(job, 1)];
    if (job > 1)
        wl_lane_fill(&replay->lanes[job - 2], replay->job);
    else if (job == 1)
        wl_timers_feed(replay->timers, batch->events, batch->length, batch->dues);
    else
        for (guint i = 0; i < batch->length; i++)
            dispatch(replay, &batch->events[i]);
}

static void run_second_half(guint job, gpointer data)
{
    Replay *replay = data;
    if (job < WL_N_BUCKETS) {
        wl_histories_catch_up(&replay->histories, job);
        wl_histories_pack_dead(&replay->histories, job);
    } else {
        wl_batch_merge(&replay->batches[2], job - WL_N_BUCKETS);
    }
}

static gboolean check_tasks(const WlTrace *trace, GError **error)
{
    return trace->tasks->len <= WL_MAX_TASKS ||
           wl_fail(error, WL_ERROR_LIMIT, _("It has more than %d tasks"), WL_MAX_TASKS);
}

static gboolean feed_all(Replay *replay, GError **error)
{
    WlJob *job = replay->job;
    guint64 n_facts = 0;
    for (guint id = 0; id < replay->trace->streams->len; id++)
        n_facts += replay->logs[id]->n_facts;
    wl_job_begin_stage(job, 0.9, n_facts);
    const guint n_first = 2 + replay->n_lanes, n_second = WL_N_BUCKETS + WL_BATCH_SLICES;
    g_autoptr(WlTeam) team =
        wl_team_new(MIN(wl_count_threads(), MOST_THREADS), MAX(n_first, n_second));
    WlBatch *batches = replay->batches;
    do {
        wl_team_run(team, n_first, run_first_half, replay);
        wl_batch_take(&batches[2], replay->lanes, replay->n_lanes);
        wl_team_run(team, n_second, run_second_half, replay);
        WlBatch spent = batches[0];
        memmove(batches, batches + 1, 2 * sizeof *batches);
        batches[2] = spent;
        if (!wl_job_advance(job, 0))
            return wl_job_check(job, error);
        if (!check_tasks(replay->trace, error))
            return FALSE;
    } while (batches[0].length + batches[1].length > 0);
    return TRUE;
}

static WlTime end_of_kernel_events(const Replay *replay)
{
    WlTime end = replay->trace->start;
    for (guint id = 0; id < replay->trace->streams->len; id++) {
        const WlStream *stream = replay->logs[id]->stream;
        if (stream->length > 0 && !replay->logs[id]->is_of_programs)
            end = MAX(end, wl_stream_time(stream, stream->length - 1));
    }
    return end;
}

static void finish(Replay *replay, GHashTable *saved_names)
{
    GPtrArray *warnings = replay->trace->warnings;
    wl_interrupt_ids_finish(replay->interrupt_ids);
    guint64 contradictions = wl_scheduler_finish(replay->scheduler, end_of_kernel_events(replay));
    guint64 markers_left_out = wl_markers_finish(replay->markers);
    wl_pid_table_finish(&replay->pids, saved_names);
    markers_left_out += wl_pairs_finish(replay->pairs);
    wl_find_partial_tasks(replay->trace, contradictions, replay->prescan.misses_switches);
    wl_placement_finish(replay->placement);

    if (contradictions > 0)
        g_ptr_array_add(
            warnings,
            g_strdup_printf(_("Some task switches were not recorded, perhaps because of a filter; "
                              "who ran there is shown as unknown. Places: %s."),
                            wl_format_count(contradictions).text));
    if (markers_left_out > 0)
        g_ptr_array_add(warnings,
                        g_strdup_printf(_("Markers nested deeper than %d, or with too large a "
                                          "value, are listed but not drawn. Markers: %s."),
                                        WL_MAX_NESTING, wl_format_count(markers_left_out).text));
}

gboolean wl_replay(WlTrace *trace, WlFactLog *const *logs, const WlFactPlan *plans,
                   GHashTable *saved_names, WlJob *job, GError **error)
{
    Replay replay = {.trace = trace, .logs = logs, .job = job};
    begin(&replay, plans);
    gboolean done = feed_all(&replay, error);
    close_lanes(&replay);
    if (done)
        finish(&replay, saved_names);
    done = done && check_tasks(trace, error);

    wl_pairs_free(replay.pairs);
    wl_markers_free(replay.markers);
    wl_scheduler_free(replay.scheduler);
    wl_histories_clear(&replay.histories);
    wl_placement_free(replay.placement);
    wl_interrupt_ids_free(replay.interrupt_ids);
    wl_timers_free(replay.timers);
    wl_pid_table_clear(&replay.pids);
    wl_prescan_clear(&replay.prescan);
    return done;
}
