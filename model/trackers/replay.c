#include "trackers/replay.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/limits.h"
#include "trackers/coverage.h"
#include "trackers/markers.h"
#include "trackers/moments.h"
#include "trackers/scheduler.h"

/* With more, most events would wait for their task to come from memory. */
#define TASKS_IN_CACHE 8192
/* A batch comes from the cache of the core that merged it. */
#define MOMENTS_AHEAD 48

typedef struct {
    WlTrace *trace;
    WlFactLog *const *logs;
    WlSurvey survey;
    WlRoster roster;
    WlTimers *timers;
    WlInterrupts *interrupts;
    WlScheduler *scheduler;
    WlMarkers *markers;
} Replay;

/* With no switch before it, whoever emitted a CPU's first event had been running all along. */
static void seed_cpu(Replay *replay, guint cpu)
{
    const GPtrArray *streams = replay->trace->cpus[cpu].streams;
    const WlStream *earliest = NULL;
    for (guint i = 0; i < streams->len; i++) {
        const WlStream *stream = streams->pdata[i];
        if (!replay->survey.heard[stream->id])
            continue;
        if (stream->gaps->len && g_array_index(stream->gaps, WlGap, 0).next == 0)
            return;
        if (stream->length &&
            (!earliest || wl_stream_time(stream, 0) < wl_stream_time(earliest, 0)))
            earliest = stream;
    }
    if (earliest)
        wl_scheduler_seed(replay->scheduler, (int)cpu, wl_stream_pid(earliest, 0),
                          replay->survey.patchy ? wl_stream_time(earliest, 0)
                                                : replay->trace->start);
}

static void begin(Replay *replay, const WlFactPlan *plans)
{
    WlTrace *trace = replay->trace;
    wl_survey_init(&replay->survey, trace, replay->logs, plans);
    wl_roster_init(&replay->roster, trace);
    replay->timers = wl_timers_new(trace, replay->logs, trace->streams->len);
    replay->interrupts = wl_interrupts_new(trace, replay->timers);
    replay->scheduler = wl_scheduler_new(&replay->roster, replay->interrupts);
    replay->markers = wl_markers_new(trace);

    for (guint id = 0; id < trace->streams->len; id++) {
        const GArray *execs = replay->logs[id]->thread_execs;
        for (guint i = 0; i < execs->len; i++)
            wl_scheduler_expect_exec(replay->scheduler, &g_array_index(execs, WlFact, i));
    }
    for (guint cpu = 0; trace->contents & WL_HAS_SWITCH && cpu < trace->n_cpus; cpu++)
        seed_cpu(replay, cpu);
}

static void dispatch(Replay *replay, const WlMoment *moment)
{
    WlFactKind kind = moment->fact->kind;
    if (kind == WL_FACT_TIMER_START) {
        wl_timers_start(replay->timers, moment);
    } else if (kind == WL_FACT_MARKER) {
        WlTask *writer = wl_scheduler_emitter(replay->scheduler, moment);
        if (writer)
            wl_markers_feed(replay->markers, moment, writer);
    } else {
        wl_interrupts_feed(replay->interrupts, moment);
        wl_scheduler_feed(replay->scheduler, moment);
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
    WlMoments *moments;
    WlMomentBatch *current, *next;
} Round;

static void feed_or_merge(guint job, gpointer data)
{
    const Round *round = data;
    if (job == 1) {
        wl_moments_fill(round->moments, round->next);
        return;
    }
    Replay *replay = round->replay;
    const WlMoment *moment = round->current->moments, *end = moment + round->current->length;
    gboolean is_crowded = replay->trace->tasks->len > TASKS_IN_CACHE;
    for (; moment < end; moment++) {
        if (end - moment > MOMENTS_AHEAD) {
            __builtin_prefetch(moment + MOMENTS_AHEAD);
            __builtin_prefetch(moment->fact + MOMENTS_AHEAD);
        }
        if (is_crowded && end - moment > WL_MOMENTS_FORESEEN)
            wl_scheduler_foresee(replay->scheduler, moment);
        dispatch(replay, moment);
    }
}

static gboolean feed_all(Replay *replay, WlJob *job, GError **error)
{
    guint n_streams = replay->trace->streams->len;
    guint64 n_facts = 0;
    for (guint id = 0; id < n_streams; id++)
        n_facts += replay->logs[id]->n_facts;
    wl_job_begin_stage(job, 0.9, n_facts);

    g_auto(WlMoments) moments;
    wl_moments_init(&moments, replay->logs, n_streams, &replay->survey);
    g_autofree WlMomentBatch *batches = g_new(WlMomentBatch, 2);
    Round round = {replay, &moments, &batches[0], &batches[1]};
    wl_moments_fill(&moments, round.current);
    while (round.current->length > 0) {
        wl_parallel_for(2, feed_or_merge, &round);
        if (!wl_job_advance(job, round.current->length))
            return wl_job_check(job, error);
        if (!check_tasks(replay->trace, error))
            return FALSE;
        round = (Round){replay, &moments, round.next, round.current};
    }
    return TRUE;
}

static void finish(Replay *replay, GHashTable *saved_names)
{
    GPtrArray *warnings = replay->trace->warnings;
    wl_interrupts_finish(replay->interrupts);
    guint64 contradictions = wl_scheduler_finish(replay->scheduler);
    guint64 markers_left_out = wl_markers_finish(replay->markers);
    wl_roster_finish(&replay->roster, saved_names);
    wl_settle_coverage(replay->trace, contradictions, replay->survey.patchy);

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

    wl_markers_free(replay.markers);
    wl_scheduler_free(replay.scheduler);
    wl_interrupts_free(replay.interrupts);
    wl_timers_free(replay.timers);
    wl_roster_clear(&replay.roster);
    wl_survey_clear(&replay.survey);
    return done;
}
