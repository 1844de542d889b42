/* Which problems two traces differ in, beyond noise. docs/problems.md gives the method. */
#pragma once

#include "incidents/compare.h"
#include "incidents/problems.h"

/* One problem in one of the traces, at all its sites. */
typedef struct {
    const WlProblem *worst; /* At the site where it took longest; NULL if it did not occur. */
    GArray *instances;      /* WlInstance */
    guint n_missed;
    WlTime watched; /* For how long tasks of the victim's name lived, and events were not lost. */
} WlOccurrence;

typedef struct {
    const WlProblem *problem; /* One side's `worst`. */
    WlOccurrence before, after;
    WlTrend trend;
    double chance; /* That counts differ this much at one rate. */
} WlProblemChange;

/* WlProblemChange, by trend and then by harm. The problems, each of one trace, must outlive it. */
GArray *wl_problem_changes(const WlProblems *before, const WlProblems *after);

/* The second trace does not have the victim, so it says nothing of the problem. */
static inline gboolean wl_change_is_unknown(const WlProblemChange *change)
{
    return change->after.watched == 0 && !change->after.worst;
}

static inline double wl_occurrence_rate(const WlOccurrence *side)
{
    return side->instances->len * 1e9 / (double)MAX(side->watched, 1);
}
