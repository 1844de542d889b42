/*
 * A value that changes over time: each step holds from its time until the next step's.
 *
 * Spans are steps whose value is a class and a payload. Class 0 is empty; wl_steps_digest() totals
 * the others through a pyramid, so that drawing a row costs pixels, not spans.
 */
#pragma once

#include "base/arena.h"
#include "base/column.h"
#include "base/units.h"

#define WL_N_CLASSES 8
#define WL_NO_STEP G_MAXUINT32

static inline guint32 wl_span_value(guint span_class, guint32 payload)
{
    return payload << 3 | span_class;
}

static inline guint wl_span_class(guint32 value)
{
    return value & 7;
}

static inline guint32 wl_span_payload(guint32 value)
{
    return value >> 3;
}

/* Starts zeroed. */
typedef struct {
    WlTime *times;
    guint32 *values;
    guint32 length;
    guint32 capacity;              /* 0 while the steps lie in an arena. */
    struct WlStepPyramid *pyramid; /* Built at the first digest that needs it. */
} WlSteps;

void wl_steps_clear(WlSteps *steps);
void wl_steps_grow(WlSteps *steps);
/* Moves steps that are unlikely to grow into `arena`, which must outlive them. */
void wl_steps_pack(WlSteps *steps, WlArena *arena);

/* A time before the last step's counts as that step's. */
static inline void wl_steps_append(WlSteps *steps, WlTime time, guint32 value)
{
    guint32 index = steps->length;
    if (G_UNLIKELY(index >= steps->capacity))
        wl_steps_grow(steps);
    steps->times[index] = index ? MAX(time, steps->times[index - 1]) : time;
    steps->values[index] = value;
    steps->length = index + 1;
}

static inline guint32 wl_steps_last(const WlSteps *steps, guint32 otherwise)
{
    return steps->length ? steps->values[steps->length - 1] : otherwise;
}

/* Appends only what differs from the last step. */
static inline void wl_steps_change(WlSteps *steps, WlTime time, guint32 value)
{
    if (wl_steps_last(steps, ~value) != value)
        wl_steps_append(steps, time, value);
}

/* The last step lasts for ever; clip it to the trace. */
static inline WlTime wl_steps_end(const WlSteps *steps, guint32 index)
{
    return index + 1 < steps->length ? steps->times[index + 1] : WL_TIME_MAX;
}

/* The last step at or before `time`, or WL_NO_STEP. */
guint32 wl_steps_find(const WlSteps *steps, WlTime time);
/* Likewise, when the step at `index` is known not to be later than `time`. */
guint32 wl_steps_find_from(const WlSteps *steps, WlTime time, guint32 index);
guint32 wl_steps_at(const WlSteps *steps, WlTime time, guint32 otherwise);

typedef struct {
    WlTime time[WL_N_CLASSES]; /* Spent in each class. */
    WlTime longest_time;
    guint32 longest; /* The step that fills most of the range and is not empty, or WL_NO_STEP, */
    guint32 longest_value; /* and its value, or 0. */
} WlDigest;

/*
 * Sums up the time from `from` until `to`. `position` speeds up a sweep from left to right: start
 * it at 0, or pass NULL. Thread-safe once the steps are complete.
 */
void wl_steps_digest(const WlSteps *steps, WlTime from, WlTime to, guint32 *position,
                     WlDigest *digest);
/*
 * The same for a sweep over a crowded track, with no search: each node of the pyramid that is
 * shorter than `grain` counts whole if its middle lies before `to`. Returns the time reached, which
 * is within half a grain of `to`. `*position` is the step at `from`, and becomes that at the
 * result. `is_whole` promises that it starts at `from`, as it does after a result other than `to`.
 */
WlTime wl_steps_digest_roughly(const WlSteps *steps, WlTime from, WlTime to, WlTime grain,
                               gboolean is_whole, guint32 *position, WlDigest *digest);
/* Builds the pyramid now, to spare the first frame. */
void wl_steps_prepare(const WlSteps *steps);
