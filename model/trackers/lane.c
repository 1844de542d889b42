#include "trackers/lane.h"

#define FIRST_CAPACITY 64
#define FACTS_PER_REPORT 2048

/* All that a step along one log needs, in one place. */
typedef struct WlLogPosition {
    WlFactLog *log;
    const WlFact *fact, *chunk_end;
    const WlStream *stream;
    WlTime base;
    guint32 run;
    guint32 run_end, block_end; /* Indices of events. */
    gint32 pid;
    gboolean is_all_used;
} Position;

static gboolean enter_chunk(Position *at)
{
    WlFactLog *log = at->log;
    if (at->fact)
        wl_fact_log_drop_chunk(log);
    while (log->first && log->first->end == log->first->facts)
        wl_fact_log_drop_chunk(log);
    if (!log->first)
        return FALSE;
    at->fact = log->first->facts;
    at->chunk_end = log->first->end;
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
    at->run = run;
    at->pid = runs[run].pid;
    at->run_end = run < last ? runs[run + 1].first : G_MAXUINT32;
}

/* Moves `at` to its fact's event. Fails when the log has no more. */
G_ALWAYS_INLINE static inline gboolean locate(Position *at, WlTime *time)
{
    if (G_UNLIKELY(at->fact == at->chunk_end) && !enter_chunk(at))
        return FALSE;
    guint32 index = at->fact->index;
    if (G_UNLIKELY(index >= at->block_end))
        enter_block(at, index);
    *time = at->base + at->stream->times[index];
    if (index >= at->run_end)
        enter_run(at, index);
    return TRUE;
}

void wl_lane_init(WlLane *self, WlTrace *trace, guint cpu, WlFactLog *const *logs,
                  const WlPrescan *prescan, WlInterruptIds *ids)
{
    const GPtrArray *streams = trace->cpus[cpu].streams;
    *self = (WlLane){
        .merge.heads = g_aligned_alloc(streams->len, sizeof(WlMergeHead), WL_CACHE_LINE_SIZE),
        .positions = g_aligned_alloc(streams->len, sizeof(Position), WL_CACHE_LINE_SIZE),
        .prescan = prescan,
        .interrupts = wl_interrupts_new(trace, cpu, ids)};
    WlTime time;
    for (guint i = 0; i < streams->len; i++) {
        const WlStream *stream = streams->pdata[i];
        self->positions[i] = (Position){.log = logs[stream->id],
                                        .stream = stream,
                                        .is_all_used = prescan->used[stream->id] &&
                                                       !prescan->duplicates->pdata[stream->id]};
        if (locate(&self->positions[i], &time))
            wl_merge_add(&self->merge, i, time);
    }
    wl_lane_widen(self);
}

void wl_lane_clear(WlLane *self)
{
    wl_interrupts_free(self->interrupts);
    WL_RESIZE_COLUMN(self->queue, self->capacity, 0);
    g_aligned_free(self->merge.heads);
    g_aligned_free(self->positions);
}

void wl_lane_widen(WlLane *self)
{
    guint capacity = MAX(2 * self->capacity, FIRST_CAPACITY);
    WL_RESIZE_COLUMN(self->queue, self->capacity, capacity);
    self->capacity = capacity;
}

static inline gboolean is_used(const WlPrescan *prescan, const WlStream *stream, const WlFact *fact)
{
    const guint8 *duplicates = prescan->duplicates->pdata[stream->id];
    return fact->kind >= WL_FACT_GAP_BEGIN ? prescan->used[stream->id]
                                           : !duplicates || !duplicates[stream->types[fact->index]];
}

void wl_lane_fill(WlLane *self, WlJob *job)
{
    memmove(self->queue, self->queue + self->first,
            (self->end - self->first) * sizeof *self->queue);
    WlTrackedEvent *event = self->queue + self->end - self->first,
                   *end = self->queue + self->capacity;
    WlMerge merge = self->merge;
    while (merge.count && event < end) {
        Position *at = &self->positions[merge.heads[0].source];
        const WlStream *stream = at->stream;
        const WlFact *fact = at->fact;
        event->fact[0] = *fact;
        event->stream = stream;
        event->time = merge.heads[0].time;
        event->run = at->run;
        event->pid = at->pid;
        event->cpu = (gint16)stream->cpu;
        event->unpaired =
            wl_fact_may_be_unpaired(fact) && self->prescan->unpaired[stream->types[fact->index]];
        event += (at->is_all_used || is_used(self->prescan, stream, fact)) &&
                 wl_interrupts_feed(self->interrupts, event);
        at->fact = wl_fact_after(fact);
        WlTime time;
        if (locate(at, &time))
            wl_merge_advance(&merge, time);
        else
            wl_merge_drop(&merge);
        /* A CPU may have millions of interrupts in a row, none of which is queued. */
        if (++self->n_taken % FACTS_PER_REPORT == 0 && !wl_job_advance(job, FACTS_PER_REPORT))
            merge.count = 0;
    }
    self->merge = merge;
    self->first = 0;
    self->end = event - self->queue;
}
