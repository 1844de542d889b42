#include "readers/perfetto/clocks.h"

#include "base/compare.h"

#define MOST_HOPS 4

typedef struct {
    WlTime time;
    WlClockTime reference;
} Tie;

WlClocks *wl_clocks_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

static guint64 rank(guint32 clock)
{
    return clock == WL_CLOCK_BOOT ? 0 : clock == WL_CLOCK_MONOTONIC ? 1 : (guint64)clock + 2;
}

gboolean wl_clock_ranks_before(guint32 clock, guint32 other)
{
    return rank(clock) < rank(other);
}

static gboolean is_possible(WlTime time)
{
    return time > WL_NO_TIME && time < WL_TIME_MAX;
}

void wl_clocks_tie(WlClocks *clocks, WlClockTime time, WlClockTime reference)
{
    if (!wl_clock_ranks_before(reference.clock, time.clock) || !is_possible(time.time) ||
        !is_possible(reference.time))
        return;
    GArray *ties = g_hash_table_lookup(clocks, GUINT_TO_POINTER(time.clock));
    if (!ties) {
        ties = g_array_new(FALSE, FALSE, sizeof(Tie));
        g_hash_table_insert(clocks, GUINT_TO_POINTER(time.clock), ties);
    }
    if (ties->len == 0 || g_array_index(ties, Tie, ties->len - 1).time < time.time)
        g_array_append_vals(ties, &(Tie){time.time, reference}, 1);
}

/* On the clock that is tied to no other. Each hop goes by the last snapshot before, if any. */
static WlClockTime to_root(WlClocks *clocks, WlClockTime at)
{
    const GArray *ties;
    for (guint hops = 0; hops < MOST_HOPS && is_possible(at.time) &&
                         (ties = g_hash_table_lookup(clocks, GUINT_TO_POINTER(at.clock)));
         hops++) {
        guint32 next = WL_BISECT(i, 1, ties->len, g_array_index(ties, Tie, i).time <= at.time);
        const Tie *tie = &g_array_index(ties, Tie, next - 1);
        at.clock = tie->reference.clock;
        at.time = CLAMP(at.time - tie->time, WL_NO_TIME, WL_TIME_MAX) + tie->reference.time;
    }
    at.time = CLAMP(at.time, WL_NO_TIME, WL_TIME_MAX);
    return at;
}

gboolean wl_clocks_convert(WlClocks *clocks, WlClockTime *time, guint32 target)
{
    if (time->clock == target)
        return TRUE;
    WlClockTime root = to_root(clocks, *time), guess = {target, root.time};
    /* The first round finds the right snapshot, and the second goes by it. */
    for (int round = 0; round < 2; round++) {
        WlClockTime reached = to_root(clocks, guess);
        if (reached.clock != root.clock)
            return FALSE;
        guess.time += CLAMP(root.time - reached.time, WL_NO_TIME, WL_TIME_MAX);
        guess.time = CLAMP(guess.time, WL_NO_TIME, WL_TIME_MAX);
    }
    *time = guess;
    return TRUE;
}

const char *wl_clock_name(guint32 clock)
{
    static const char *const names[] = {NULL, "real", "real", "mono", "mono", "mono_raw", "boot"};
    return clock < G_N_ELEMENTS(names) ? names[clock] : NULL;
}
