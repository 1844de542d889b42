/* Long work: its progress, its cancellation, and spreading it over the cores. */
#pragma once

#include <gio/gio.h>
#include <stdatomic.h>

#include "base/memory.h"

/* Shared between a worker and whoever watches it. Every function accepts NULL for "unwatched". */
typedef struct {
    GCancellable *cancellable;
    _Atomic guint64 done, total;
    _Atomic double stage_from, stage_to;
    struct WlOutline *outline; /* For a load to fill in; may be NULL. */

    const WlMemoryBudget *budget; /* Spending it stops the job; may be NULL. */
    _Atomic gint64 next_look_at_memory;
    atomic_bool is_out_of_memory, is_out_of_disk;
    _Atomic guint64 spilled_before; /* When the stage began. */
} WlJob;

/* Starts a stage of `total` units of work that takes overall progress up to `until`, of 1. */
void wl_job_begin_stage(WlJob *job, double until, guint64 total);
/* Returns FALSE once the job is cancelled or out of memory. */
gboolean wl_job_advance(WlJob *job, guint64 units);
gboolean wl_job_check(WlJob *job, GError **error);
double wl_job_progress(WlJob *job);

/* $WAKELINE_THREADS, or else the cores, as far as there is memory for their stacks. */
guint wl_count_threads(void);
/* Calls `work` for each index below `count`, on that many threads. */
void wl_parallel_for(guint count, void (*work)(guint index, gpointer data), gpointer data);
