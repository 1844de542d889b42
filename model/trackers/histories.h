/*
 * Each task's states, names, priorities and CPUs, written on all cores.
 *
 * The scheduler goes through a batch in order, and only says which task each event is about. The
 * tasks are dealt into buckets, which catch up side by side afterwards. Where the scheduler needs
 * more of a task than a glance gives, it has that task's bucket catch up at once. On one thread,
 * and with few tasks, nothing is put off, which makes that the twin to test against.
 */
#pragma once

#include "trackers/batch.h"
#include "trackers/placement.h"
#include "trackers/waits.h"

#define WL_N_BUCKETS 32

typedef struct {
    guint32 n_posted; /* Of its bucket, as of its last entry. */
    gint16 cpu;       /* Where it runs, or -1. */
    guint8 is_dead, is_current;
} WlGlance;

typedef struct {
    guint32 task;
    guint32 event; /* In the batch. */
    guint32 other; /* Of a wake-up the task that made it, or WL_NO_TASK; of a switch, whether it
                      leaves. */
} WlHistoryEntry;

typedef struct {
    _Alignas(WL_CACHE_LINE_SIZE) WlHistoryEntry *entries;
    guint32 n_waiting, capacity;
    guint32 n_posted; /* Ever; it may wrap. */
    WlArray *waits;   /* WlWaits, of every WL_N_BUCKETS'th task. */
    GPtrArray *just_died;
    WlArena dead_tracks;
} WlBucket;

typedef struct {
    WlBucket buckets[WL_N_BUCKETS];
    WlTrace *trace;
    WlPlacement *placement;
    const WlBatch *batch;
    WlArray *glances;
    gboolean puts_off;
    gboolean lacks_closing_priorities; /* Some switch-outs do not give the task's. */
} WlHistories;

void wl_histories_init(WlHistories *self, WlTrace *trace, WlPlacement *placement);
void wl_histories_clear(WlHistories *self);
/* After tasks were added to the trace. */
void wl_histories_admit(WlHistories *self);
/* Different buckets may do these two side by side. */
void wl_histories_catch_up(WlHistories *self, guint number);
void wl_histories_pack_dead(WlHistories *self, guint number);
void wl_histories_catch_up_all(WlHistories *self);
/* The task as of now, to be read or changed. Valid until a task is added, or glanced at. */
WlWaits *wl_histories_settle(WlHistories *self, guint32 task);
/* For a settled task: notes the name and priority that an event gives. */
void wl_histories_mention(const WlHistories *self, WlTask *task, const WlMention *given,
                          WlTime time);
/* `last_seen` is when the kernel's events end. */
void wl_histories_finish(WlHistories *self, WlTime last_seen);

/* The slow paths of the next two functions. */
void wl_histories_refresh(WlHistories *self, guint32 task);
void wl_bucket_grow(WlBucket *bucket);

static inline WlGlance *wl_histories_glance(WlHistories *self, guint32 task)
{
    WlGlance *glance = &g_array_index(self->glances, WlGlance, task);
    if (G_UNLIKELY(!glance->is_current))
        wl_histories_refresh(self, task);
    return glance;
}

/* Not for an idle task. The caller brings the glance up to date. */
static inline WlGlance *wl_histories_post(WlHistories *self, guint32 task,
                                          const WlTrackedEvent *event, guint32 other)
{
    WlGlance *glance = wl_histories_glance(self, task);
    WlBucket *bucket = &self->buckets[task % WL_N_BUCKETS];
    if (G_UNLIKELY(bucket->n_waiting == bucket->capacity))
        wl_bucket_grow(bucket);
    bucket->entries[bucket->n_waiting++] =
        (WlHistoryEntry){task, event - self->batch->events, other};
    glance->n_posted = ++bucket->n_posted;
    if (!self->puts_off)
        wl_histories_catch_up(self, task % WL_N_BUCKETS);
    return glance;
}
