/* All that two traces differ in: problems first, then distributions. */
#pragma once

#include "incidents/changes.h"

typedef enum {
    WL_COMPARED_CYCLES,
    WL_COMPARED_SPANS,
    WL_COMPARED_WAITS,
    WL_N_COMPARED,
} WlCompared;

typedef struct {
    const char *const *names; /* Of the tasks; NULL for all. */
    WlLatencyKind kind;       /* Of the waits. */
    WlRange range;
    WlTime deadline;
} WlComparisonOptions;

typedef struct {
    WlProblems *before, *after;
    GArray *changes; /* WlProblemChange */
    guint n_changes[WL_N_TRENDS];
    GArray *rows[WL_N_COMPARED]; /* WlCompareRow */
    WlLatencyKind kind;
    WlRange range;
    gboolean has_chosen_tasks;
} WlComparison;

/* Fails only when cancelled. */
WlComparison *wl_comparison_new(const WlTrace *before, const WlTrace *after,
                                const WlComparisonOptions *options, WlJob *job, GError **error);
WlComparison *wl_comparison_ref(const WlComparison *self);
void wl_comparison_unref(WlComparison *self);
/* For code that holds it as an atomic GRcBox. */
void wl_comparison_clear(gpointer self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlComparison, wl_comparison_unref)

/* A row of the table, by name; or NULL. */
const WlCompareRow *wl_comparison_row(const WlComparison *self, WlCompared table, const char *name);
/*
 * The first span, or chosen or real-time thread, whose median has this trend; or NULL. A thread
 * that is always slow has no incidents, since those are judged by its own median.
 */
const WlCompareRow *wl_comparison_find_shift(const WlComparison *self, WlTrend trend,
                                             WlCompared *table);
gboolean wl_comparison_is_worse(const WlComparison *self);
