#include "trackers/moments.h"

#define FACTS_AHEAD 6

typedef struct WlLogPosition {
    guint32 fact, run, block;
} Position;

/* Moves `at` to its fact's event. Fails when the log has no more. */
static inline gboolean locate(WlFactLog *log, Position *at, WlTime *time)
{
    while (log->first && at->fact == log->first->length) {
        wl_fact_log_drop_chunk(log);
        at->fact = 0;
    }
    if (!log->first)
        return FALSE;
    const WlStream *stream = log->stream;
    const WlFact *fact = &log->first->facts[at->fact];
    /* The processor foresees a few streams, but not hundreds. */
    if (at->fact + FACTS_AHEAD < log->first->length) {
        __builtin_prefetch(fact + FACTS_AHEAD);
        __builtin_prefetch(&stream->times[fact[FACTS_AHEAD / 2].index]);
    }
    const WlRun *runs = (const WlRun *)stream->runs->data;
    while (at->run + 1 < stream->runs->len && runs[at->run + 1].first <= fact->index)
        at->run++;
    const WlBlock *blocks = (const WlBlock *)stream->blocks->data;
    while (at->block + 1 < stream->blocks->len && blocks[at->block + 1].first <= fact->index)
        at->block++;
    *time = blocks[at->block].time + stream->times[fact->index];
    return TRUE;
}

void wl_moments_init(WlMoments *self, WlFactLog *const *logs, guint n_logs, const WlSurvey *survey)
{
    *self = (WlMoments){logs, survey, g_new0(Position, n_logs), {g_new(WlMergeHead, n_logs), 0}};
    WlTime time;
    for (guint id = 0; id < n_logs; id++)
        if (locate(logs[id], &self->positions[id], &time))
            wl_merge_add(&self->merge, id, time);
}

void wl_moments_clear(WlMoments *self)
{
    g_free(self->merge.heads);
    g_free(self->positions);
}

static inline gboolean is_heard(const WlSurvey *survey, const WlStream *stream, const WlFact *fact)
{
    const guint8 *muted = survey->muted->pdata[stream->id];
    return fact->kind >= WL_FACT_GAP_BEGIN ? survey->heard[stream->id]
                                           : !muted || !muted[stream->types[fact->index]];
}

void wl_moments_fill(WlMoments *self, WlMomentBatch *batch)
{
    WlMerge merge = self->merge;
    guint length = 0;
    while (merge.count && length < WL_MOMENTS_PER_BATCH) {
        WlFactLog *log = self->logs[merge.heads[0].source];
        Position *at = &self->positions[merge.heads[0].source];
        const WlStream *stream = log->stream;
        const WlFact *fact = &log->first->facts[at->fact++];
        batch->facts[length] = *fact;
        batch->moments[length] = (WlMoment){
            .fact = &batch->facts[length],
            .stream = stream,
            .run = at->run,
            .time = merge.heads[0].time,
            .cpu = stream->cpu,
            .pid = g_array_index(stream->runs, WlRun, at->run).pid,
            .unpaired = wl_fact_may_be_unpaired(fact) && self->survey->unpaired[stream->types[fact->index]],
        };
        length += is_heard(self->survey, stream, fact);
        WlTime time;
        if (locate(log, at, &time))
            wl_merge_advance(&merge, time);
        else
            wl_merge_drop(&merge);
    }
    self->merge = merge;
    batch->length = length;
}
