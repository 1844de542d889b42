#include "tracks/steps.h"

#include <string.h>

#include "base/column.h"
#include "base/nearby.h"
#include "tracks/pyramid.h"

/* Nodes cover only steps that have an end, so never the last one. */
struct WlStepPyramid {
    WlDigest *levels[WL_N_LEVELS];
};

/* Most tracks are short. Up to this capacity, the values follow the times in one block. */
#define MOST_IN_ONE_BLOCK 256

static gsize first_block_size(guint32 capacity)
{
    return capacity * (sizeof(WlTime) + (capacity <= MOST_IN_ONE_BLOCK ? sizeof(guint32) : 0));
}

static void free_columns(const WlSteps *steps)
{
    if (steps->capacity > 0)
        wl_column_resize(steps->times, first_block_size(steps->capacity), 0);
    if (steps->capacity > MOST_IN_ONE_BLOCK)
        wl_column_resize(steps->values, steps->capacity * sizeof *steps->values, 0);
}

void wl_steps_clear(WlSteps *steps)
{
    for (guint level = 1; steps->pyramid && level < WL_N_LEVELS; level++)
        wl_bulk_free(steps->pyramid->levels[level]);
    g_free(steps->pyramid);
    free_columns(steps);
    *steps = (WlSteps){0};
}

void wl_steps_grow(WlSteps *steps)
{
    const WlSteps old = *steps;
    guint32 capacity = steps->capacity = wl_column_next_capacity(old.length);
    if (old.capacity > MOST_IN_ONE_BLOCK) {
        WL_RESIZE_COLUMN(steps->times, old.capacity, capacity);
        WL_RESIZE_COLUMN(steps->values, old.capacity, capacity);
        return;
    }
    steps->times = wl_column_resize(NULL, 0, first_block_size(capacity));
    steps->values = capacity <= MOST_IN_ONE_BLOCK
                        ? (guint32 *)(steps->times + capacity)
                        : wl_column_resize(NULL, 0, capacity * sizeof *steps->values);
    if (old.length > 0) {
        memcpy(steps->times, old.times, old.length * sizeof *old.times);
        memcpy(steps->values, old.values, old.length * sizeof *old.values);
    }
    free_columns(&old);
}

void wl_steps_pack(WlSteps *steps, WlArena *arena)
{
    if (steps->length == 0 || steps->capacity == 0)
        return;
    WlTime *times = wl_arena_copy(arena, steps->times, steps->length * sizeof *times);
    guint32 *values = wl_arena_copy(arena, steps->values, steps->length * sizeof *values);
    free_columns(steps);
    steps->capacity = 0;
    steps->times = times;
    steps->values = values;
}

static guint32 bisect(const WlSteps *steps, WlTime time, guint32 low, guint32 count)
{
    while (count > 1) {
        guint32 half = count / 2;
        if (steps->times[low + half] <= time)
            low += half;
        count -= half;
    }
    return low;
}

guint32 wl_steps_find(const WlSteps *steps, WlTime time)
{
    G_STATIC_ASSERT(WL_NO_STEP == (guint32)-1);
    return WL_BISECT_NEARBY(i, steps, steps->length, steps->times[i] <= time) - 1;
}

guint32 wl_steps_find_from(const WlSteps *steps, WlTime time, guint32 index)
{
    if (wl_steps_end(steps, index) > time)
        return index;
    guint64 stride = 1;
    for (; stride < steps->length - index && steps->times[index + stride] <= time; stride *= 4)
        index += stride;
    return bisect(steps, time, index, MIN(stride, steps->length - index));
}

guint32 wl_steps_at(const WlSteps *steps, WlTime time, guint32 otherwise)
{
    guint32 index = wl_steps_find(steps, time);
    return index == WL_NO_STEP ? otherwise : steps->values[index];
}

static inline void add_step(WlDigest *digest, const WlSteps *steps, guint32 index, WlTime length)
{
    guint span_class = wl_span_class(steps->values[index]);
    digest->time[span_class] += length;
    if (span_class != 0 && length > digest->longest_time) {
        digest->longest_time = length;
        digest->longest = index;
        digest->longest_value = steps->values[index];
    }
}

static inline void add_digest(WlDigest *digest, const WlDigest *part)
{
    for (guint i = 0; i < WL_N_CLASSES; i++)
        digest->time[i] += part->time[i];
    if (part->longest_time > digest->longest_time) {
        digest->longest_time = part->longest_time;
        digest->longest = part->longest;
        digest->longest_value = part->longest_value;
    }
}

static struct WlStepPyramid *build_pyramid(const WlSteps *steps)
{
    struct WlStepPyramid *pyramid = g_new0(struct WlStepPyramid, 1);
    for (guint level = 1; level < WL_N_LEVELS; level++) {
        guint32 count = wl_pyramid_node(steps->length - 1, level);
        pyramid->levels[level] = WL_BULK(WlDigest, count);
        for (guint32 node = 0; node < count; node++) {
            WlDigest digest = {.longest = WL_NO_STEP};
            for (guint32 i = node * WL_FANOUT; i < (node + 1) * WL_FANOUT; i++) {
                if (level == 1)
                    add_step(&digest, steps, i, steps->times[i + 1] - steps->times[i]);
                else
                    add_digest(&digest, &pyramid->levels[level - 1][i]);
            }
            pyramid->levels[level][node] = digest;
        }
    }
    return pyramid;
}

void wl_steps_prepare(const WlSteps *steps)
{
    WlSteps *cache = (WlSteps *)steps;
    if (steps->length > WL_FANOUT && g_once_init_enter(&cache->pyramid))
        g_once_init_leave(&cache->pyramid, build_pyramid(steps));
}

/* Adds the whole steps from `at` until `end`. */
static void add_many(WlDigest *digest, const WlSteps *steps, guint32 at, guint32 end)
{
    if (end - at >= WL_FANOUT)
        wl_steps_prepare(steps);
    while (at < end) {
        guint level = wl_pyramid_level(at, end);
        if (level == 0)
            add_step(digest, steps, at, steps->times[at + 1] - steps->times[at]);
        else
            add_digest(digest, &steps->pyramid->levels[level][wl_pyramid_node(at, level)]);
        at += wl_pyramid_width(level);
    }
}

void wl_steps_digest(const WlSteps *steps, WlTime from, WlTime to, guint32 *position,
                     WlDigest *digest)
{
    *digest = (WlDigest){.longest = WL_NO_STEP};
    if (steps->length == 0)
        return;
    from = MAX(from, steps->times[0]);
    if (from >= to)
        return;
    guint32 at = position ? wl_steps_find_from(steps, from, *position) : wl_steps_find(steps, from);
    /* Most columns hold a few steps, for which a search would cost more than it saves. */
    guint32 scan_end = at + MIN(steps->length - 1 - at, WL_FANOUT);
    for (; at < scan_end && steps->times[at + 1] < to; from = steps->times[++at])
        add_step(digest, steps, at, steps->times[at + 1] - from);
    if (at == scan_end && at + 1 < steps->length) {
        guint32 last = wl_steps_find_from(steps, to - 1, at);
        add_many(digest, steps, at, last);
        from = steps->times[at = last];
    }
    add_step(digest, steps, at, to - from);
    if (position)
        *position = at;
}

static inline WlTime length_of(const WlDigest *node)
{
    WlTime length = 0;
    for (guint i = 0; i < WL_N_CLASSES; i++)
        length += node->time[i];
    return length;
}

/* Adds short nodes of one level, from `node`, while their middles lie before `to`. */
static inline const WlDigest *add_short_nodes(WlDigest *digest, const WlDigest *node,
                                              const WlDigest *end, WlTime *from, WlTime to,
                                              WlTime grain)
{
    typedef WlTime Pair __attribute__((vector_size(16), aligned(8), may_alias));
    G_STATIC_ASSERT(WL_N_CLASSES == 8);
    Pair *sums = (Pair *)digest->time, a = sums[0], b = sums[1], c = sums[2], d = sums[3];
    const WlDigest *longest = digest;
    WlTime time = *from, longest_time = digest->longest_time;
    for (; node < end && time < to; node++) {
        const Pair *part = (const Pair *)node->time;
        Pair halves = part[0] + part[1] + part[2] + part[3];
        WlTime length = halves[0] + halves[1];
        if (length >= grain || time + length / 2 >= to)
            break;
        a += part[0], b += part[1], c += part[2], d += part[3];
        longest = node->longest_time > longest_time ? node : longest;
        longest_time = MAX(longest_time, node->longest_time);
        time += length;
    }
    sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
    digest->longest_time = longest_time;
    digest->longest = longest->longest;
    digest->longest_value = longest->longest_value;
    *from = time;
    return node;
}

WlTime wl_steps_digest_roughly(const WlSteps *steps, WlTime from, WlTime to, WlTime grain,
                               gboolean is_whole, guint32 *position, WlDigest *digest)
{
    wl_steps_prepare(steps);
    *digest = (WlDigest){.longest = WL_NO_STEP};
    WlDigest *const *levels = steps->pyramid->levels;
    guint32 at = *position, last = steps->length - 1;
    for (; from < to; is_whole = TRUE) {
        guint level = is_whole && at < last ? wl_pyramid_level(at, last) : 0;
        while (level > 0 && length_of(&levels[level][wl_pyramid_node(at, level)]) >= grain)
            level--;
        if (level == 0) {
            WlTime end = wl_steps_end(steps, at);
            add_step(digest, steps, at, MIN(end, to) - from);
            from = MIN(end, to);
            at += end <= to;
            continue;
        }
        /* No further than its siblings, since the next parent may be short too. */
        guint32 node = wl_pyramid_node(at, level);
        const WlDigest *first = &levels[level][node];
        const WlDigest *end =
            &levels[level][MIN((node | (WL_FANOUT - 1)) + 1, wl_pyramid_node(last, level))];
        guint32 taken = add_short_nodes(digest, first, end, &from, to, grain) - first;
        if (taken == 0)
            break;
        at += taken * wl_pyramid_width(level);
    }
    *position = at;
    return from;
}
