#include "trackers/replay.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/limits.h"
#include "trackers/coverage.h"
#include "trackers/event-merge.h"
#include "trackers/markers.h"
#include "trackers/pairs.h"

/* With more tasks than this, most events would miss the CPU's cache, so tasks are prefetched. */
#define TASKS_IN_CACHE 8192
/* How far ahead to prefetch a batch, which lies in the cache of the core that merged it. */
#define EVENTS_AHEAD 48

typedef struct {
    WlTrace *trace;
    WlFactLog *const *logs;
    WlPrescan prescan;
    WlPidTable pids;
    WlTimers *timers;
    WlInterrupts *interrupts;
    WlPlacement *placement;
    WlScheduler *scheduler;
    WlMarkers *markers;
    WlPairs *pairs;
} Replay;

static void begin(Replay *replay, const WlFactPlan *plans)
{
    WlTrace *trace = replay->trace;
    wl_prescan_init(&replay->prescan, trace, replay->logs, plans);
    wl_pid_table_init(&replay->pids, trace);
    replay->timers = wl_timers_new(trace, replay->logs, trace->streams->len);
    replay->interrupts = wl_interrupts_new(trace, replay->timers);
    replay->placement = wl_placement_new(trace);
    replay->scheduler = wl_scheduler_new(&replay->pids, replay->interrupts, replay->placement);
    replay->markers = wl_markers_new(trace);
    replay->pairs = wl_pairs_new(trace, replay->scheduler, replay->markers);

    for (guint id = 0; id < trace->streams->len; id++) {
        const GArray *execs = replay->logs[id]->thread_execs;
        for (guint i = 0; i < execs->len; i++)
            wl_scheduler_expect_exec(replay->scheduler, &g_array_index(execs, WlFact, i));
    }
}

static void dispatch(Replay *replay, const WlTrackedEvent *event)
{
    WlFactKind kind = event->fact->kind;
    if (kind == WL_FACT_TIMER_START) {
        wl_timers_start(replay->timers, event);
    } else if (kind == WL_FACT_MARKER) {
        WlTask *writer = wl_scheduler_emitter(replay->scheduler, event);
        if (writer)
            wl_markers_feed(replay->markers, event, writer,
                            !replay->logs[event->stream->id]->is_of_programs);
    } else if (kind == WL_FACT_PAIR) {
        wl_pairs_feed(replay->pairs, event);
    } else {
        wl_interrupts_feed(replay->interrupts, event);
        wl_scheduler_feed(replay->scheduler, event);
    }
}

static gboolean check_tasks(const WlTrace *trace, GError **error)
{
    return trace->tasks->len <= WL_MAX_TASKS ||
           wl_fail(error, WL_ERROR_LIMIT, _("It has more than %d tasks"), WL_MAX_TASKS);
}

/* The trackers take one batch while another thread merges the next. */
typedef struct {
    Replay *replay;
    WlEventMerge *merge;
    WlEventBatch *current, *next;
} Round;

static void feed_or_merge(guint job, gpointer data)
{
    const Round *round = data;
    if (job == 1) {
        wl_event_merge_fill(round->merge, round->next);
        return;
    }
    Replay *replay = round->replay;
    const WlTrackedEvent *event = round->current->events, *end = event + round->current->length;
    gboolean is_crowded = replay->trace->tasks->len > TASKS_IN_CACHE;
    for (; event < end; event++) {
        if (end - event > EVENTS_AHEAD) {
            __builtin_prefetch(event + EVENTS_AHEAD);
            __builtin_prefetch(event->fact + EVENTS_AHEAD);
        }
        if (is_crowded && end - event > WL_PREFETCH_DISTANCE)
            wl_scheduler_prefetch(replay->scheduler, event);
        dispatch(replay, event);
    }
}

static gboolean feed_all(Replay *replay, WlJob *job, GError **error)
{
    guint n_streams = replay->trace->streams->len;
    guint64 n_facts = 0;
    for (guint id = 0; id < n_streams; id++)
        n_facts += replay->logs[id]->n_facts;
    wl_job_begin_stage(job, 0.9, n_facts);

    g_auto(WlEventMerge) merge;
    wl_event_merge_init(&merge, replay->logs, n_streams, &replay->prescan);
    g_autofree WlEventBatch *batches = g_new(WlEventBatch, 2);
    Round round = {replay, &merge, &batches[0], &batches[1]};
    wl_event_merge_fill(&merge, round.current);
    while (round.current->length > 0) {
        wl_parallel_for(2, feed_or_merge, &round);
        if (!wl_job_advance(job, round.current->length))
            return wl_job_check(job, error);
        if (!check_tasks(replay->trace, error))
            return FALSE;
        round = (Round){replay, &merge, round.next, round.current};
    }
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
    wl_interrupts_finish(replay->interrupts);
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
    Replay replay = {.trace = trace, .logs = logs};
    begin(&replay, plans);
    gboolean done = feed_all(&replay, job, error);
    if (done)
        finish(&replay, saved_names);
    done = done && check_tasks(trace, error);

    wl_pairs_free(replay.pairs);
    wl_markers_free(replay.markers);
    wl_scheduler_free(replay.scheduler);
    wl_placement_free(replay.placement);
    wl_interrupts_free(replay.interrupts);
    wl_timers_free(replay.timers);
    wl_pid_table_clear(&replay.pids);
    wl_prescan_clear(&replay.prescan);
    return done;
}
