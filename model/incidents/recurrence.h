/* How a problem's instances lie in time. */
#pragma once

#include "incidents/problems.h"

typedef enum {
    WL_SPREAD_THROUGHOUT, /* Or too few to say. */
    WL_SPREAD_AT_START,
    WL_SPREAD_AT_END,
    WL_SPREAD_WITHIN,
} WlSpread;

typedef struct {
    WlTime period;      /* 0 unless they come evenly. */
    gboolean in_bursts; /* The period is that of groups of them. */
    WlSpread spread;
    WlRange extent; /* From the first start to the last end. */
} WlRecurrence;

/* For the problems of one trace. */
WlRecurrence wl_recurrence_of(const WlProblems *problems, const WlProblem *problem);
