#include "trackers/event-merge.h"

#define FACTS_AHEAD 12

/* All that a step along one log needs, in one place. */
typedef struct WlLogPosition {
    const WlFact *fact, *chunk_end;
    const WlStream *stream;
    const guint32 *times;
    WlTime base;
    guint32 run;
    guint32 run_end, block_end; /* Indices of events. */
    gint32 pid;
    int cpu;
    gboolean is_all_used;
} Position;

static gboolean enter_chunk(WlFactLog *log, Position *at)
{
    if (at->fact)
        wl_fact_log_drop_chunk(log);
    /* Only the last can be empty. */
    if (!log->first || log->first->length == 0)
        return FALSE;
    at->fact = log->first->facts;
    at->chunk_end = at->fact + log->first->length;
    return TRUE;
}

static void enter_block(Position *at, guint32 index)
{
    const WlBlock *block = wl_stream_find_block(at->stream, index);
    at->base = block->time;
    at->block_end = block->first == at->stream->last_block.first ? G_MAXUINT32 : block[1].first;
}

static inline void enter_run(Position *at, guint32 index)
{
    const WlRun *runs = (const WlRun *)at->stream->runs->data;
    guint32 run = at->run, last = at->stream->runs->len - 1;
    while (run < last && runs[run + 1].first <= index)
        run++;
    __builtin_prefetch(&runs[MIN(run + 8, last)]);
    at->run = run;
    at->pid = runs[run].pid;
    at->run_end = run < last ? runs[run + 1].first : G_MAXUINT32;
}

/* Moves `at` to its fact's event. Fails when the log has no more. */
G_ALWAYS_INLINE static inline gboolean locate(WlFactLog *log, Position *at, WlTime *time)
{
    if (G_UNLIKELY(at->fact == at->chunk_end) && !enter_chunk(log, at))
        return FALSE;
    const WlFact *fact = at->fact;
    /* The processor foresees a few streams, but not hundreds. */
    if (at->chunk_end - fact > FACTS_AHEAD) {
        __builtin_prefetch(fact + FACTS_AHEAD);
        __builtin_prefetch(&at->times[fact[FACTS_AHEAD / 2].index]);
    }
    guint32 index = fact->index;
    if (G_UNLIKELY(index >= at->block_end))
        enter_block(at, index);
    *time = at->base + at->times[index];
    if (index >= at->run_end)
        enter_run(at, index);
    return TRUE;
}

void wl_event_merge_init(WlEventMerge *self, WlFactLog *const *logs, guint n_logs,
                         const WlPrescan *prescan)
{
    *self =
        (WlEventMerge){logs, prescan, g_new0(Position, n_logs), {g_new(WlMergeHead, n_logs), 0}};
    WlTime time;
    for (guint id = 0; id < n_logs; id++) {
        const WlStream *stream = logs[id]->stream;
        self->positions[id] =
            (Position){.stream = stream,
                       .times = stream->times,
                       .cpu = stream->cpu,
                       .is_all_used = prescan->used[id] && !prescan->duplicates->pdata[id]};
        if (locate(logs[id], &self->positions[id], &time))
            wl_merge_add(&self->merge, id, time);
    }
}

void wl_event_merge_clear(WlEventMerge *self)
{
    g_free(self->merge.heads);
    g_free(self->positions);
}

static inline gboolean is_used(const WlPrescan *prescan, const WlStream *stream, const WlFact *fact)
{
    const guint8 *duplicates = prescan->duplicates->pdata[stream->id];
    return fact->kind >= WL_FACT_GAP_BEGIN ? prescan->used[stream->id]
                                           : !duplicates || !duplicates[stream->types[fact->index]];
}

void wl_event_merge_fill(WlEventMerge *self, WlEventBatch *batch)
{
    WlMerge merge = self->merge;
    guint length = 0;
    while (merge.count && length < WL_EVENTS_PER_BATCH) {
        WlFactLog *log = self->logs[merge.heads[0].source];
        Position *at = &self->positions[merge.heads[0].source];
        const WlStream *stream = at->stream;
        const WlFact *fact = at->fact++;
        batch->facts[length] = *fact;
        batch->events[length] = (WlTrackedEvent){
            .fact = &batch->facts[length],
            .stream = stream,
            .run = at->run,
            .time = merge.heads[0].time,
            .cpu = at->cpu,
            .pid = at->pid,
            .unpaired = wl_fact_may_be_unpaired(fact) &&
                        self->prescan->unpaired[stream->types[fact->index]],
        };
        length += at->is_all_used || is_used(self->prescan, stream, fact);
        WlTime time;
        if (locate(log, at, &time))
            wl_merge_advance(&merge, time);
        else
            wl_merge_drop(&merge);
    }
    self->merge = merge;
    batch->length = length;
}
