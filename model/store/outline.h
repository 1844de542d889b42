/* What is known of a trace while it loads: its extent, and how many events lie where. */
#pragma once

#include <stdatomic.h>

#include "base/units.h"

#define WL_OUTLINE_LANES 16
#define WL_OUTLINE_BINS 256

/* The loading threads write it while the window reads it. */
typedef struct WlOutline {
    _Atomic WlTime start, end; /* Equal unless the format tells them in advance. */
    atomic_uint n_cpus;
    _Atomic guint64 n_events;
    atomic_bool is_read; /* The trackers are at work. */
    atomic_uint counts[WL_OUTLINE_LANES][WL_OUTLINE_BINS];
} WlOutline;

WlOutline *wl_outline_new(void);
WlOutline *wl_outline_ref(WlOutline *outline);
void wl_outline_unref(WlOutline *outline);

/* Neighbouring CPUs share a lane where there are many. */
guint wl_outline_count_lanes(const WlOutline *outline);
/* These accept NULL. */
void wl_outline_set_extent(WlOutline *outline, WlRange extent, guint n_cpus);
void wl_outline_add(WlOutline *outline, guint cpu, WlRange range, guint n_events);
