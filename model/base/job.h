/* Long work: its progress, its cancellation, and spreading it over the cores. */
#pragma once

#include <gio/gio.h>
#include <stdatomic.h>

/* Shared between a worker and whoever watches it. Every function accepts NULL for "unwatched". */
typedef struct {
    GCancellable *cancellable;
    _Atomic guint64 done, total;
    _Atomic double stage_from, stage_to;
} WlJob;

/* Starts a stage of `total` units of work that takes overall progress up to `until`, of 1. */
void wl_job_begin_stage(WlJob *job, double until, guint64 total);
/* Returns FALSE once the job is cancelled. */
gboolean wl_job_advance(WlJob *job, guint64 units);
gboolean wl_job_check(WlJob *job, GError **error);
double wl_job_progress(WlJob *job);

/* Calls `work` for each index below `count`, on all cores or on $WAKELINE_THREADS. */
void wl_parallel_for(guint count, void (*work)(guint index, gpointer data), gpointer data);
