/* How a thread usually rests between its jobs, as learnt from what ends its sleeps. */
#pragma once

#include "trace.h"

/* The sleeps that one timer, interrupt or task ends. */
typedef struct {
    guint32 key; /* 0 for an unused one. */
    guint32 count;
    guint32 longest_step;
    guint32 log_sum; /* Of their lengths. */
    WlTime longest;
    gboolean is_timer;
} WlWay;

#define WL_N_WAYS 32

typedef struct {
    WlState state; /* Sleeping; or blocked, for a thread that never sleeps otherwise. */
    guint32 n_sleeps;
    WlWay usual;
    WlTime period;       /* The median time between the usual way's wake-ups, or 0. */
    gboolean is_regular; /* Most of those times are near it. */
    gboolean is_paced;   /* That, or a timer ends sleeps that are too alike or few to be random. */
    WlRange kept;        /* From the first of those wake-ups to the last. */
    guint marker_depth;  /* How many spans are open while it rests in the usual way. */
} WlHabit;

/* `ways` gets the most that fit in WL_N_WAYS places. */
WlHabit wl_learn_habit(const WlTrace *trace, const WlTask *task, WlWay *ways);
/* Owned by the trace. */
const WlHabit *wl_habit_of(const WlTrace *trace, const WlTask *task);

/* `wake` is NULL for a sleep whose end has no event. */
guint32 wl_way_key(const WlTrace *trace, const WlWake *wake);
/* NULL if it did not fit. */
WlWay *wl_find_way(WlWay *ways, guint32 key);
/* Within a factor of two. */
WlTime wl_way_typical_length(const WlWay *way);

gboolean wl_is_woken_by_timer(const WlTrace *trace, const WlWake *wake);
guint wl_marker_depth_at(const WlTask *task, WlTime time);
