/*
 * A timer's times are on its own clock. An expiry gives that clock's `now` a little before the
 * event's time stamp, so the least difference between the two is the offset between the clocks.
 * Events do not say which clock a timer uses, but the offsets of different ones are seconds apart.
 */
#include "trackers/timers.h"

#define SAME_CLOCK (WL_SECOND / 2)
#define MAX_CLOCKS 64
#define SAMPLES_FOR_DRIFT 50

typedef struct {
    WlTime offset;
    WlTime least[2]; /* In each half of the trace. */
    guint samples[2];
} Clock;

typedef struct {
    guint64 address;
    WlTime started; /* WL_NO_TIME once it has expired. */
    gint64 due;
} Timer;

struct WlTimers {
    const WlTrace *trace;
    GHashTable *by_address;
    Clock clocks[MAX_CLOCKS];
    guint n_clocks;
};

static Clock *find_clock(WlTimers *timers, WlTime offset)
{
    for (guint i = 0; i < timers->n_clocks; i++)
        if (ABS(offset - timers->clocks[i].offset) < SAME_CLOCK)
            return &timers->clocks[i];
    return NULL;
}

static void add_sample(WlTimers *timers, WlClockSample sample)
{
    Clock *clock = find_clock(timers, sample.offset);
    if (!clock && timers->n_clocks == MAX_CLOCKS)
        return;
    if (!clock) {
        clock = &timers->clocks[timers->n_clocks++];
        *clock = (Clock){.offset = sample.offset, .least = {WL_TIME_MAX, WL_TIME_MAX}};
    }
    int half = sample.time - timers->trace->start > timers->trace->end - sample.time;
    clock->offset = MIN(clock->offset, sample.offset);
    clock->least[half] = MIN(clock->least[half], sample.offset);
    clock->samples[half]++;
}

WlTimers *wl_timers_new(WlTrace *trace, WlFactLog *const *logs, guint n_logs)
{
    WlTimers *timers = g_new0(WlTimers, 1);
    timers->trace = trace;
    timers->by_address = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; i < n_logs; i++)
        for (guint s = 0; s < logs[i]->clock_samples->len; s++)
            add_sample(timers, g_array_index(logs[i]->clock_samples, WlClockSample, s));
    for (guint i = 0; i < timers->n_clocks; i++) {
        const Clock *clock = &timers->clocks[i];
        if (MIN(clock->samples[0], clock->samples[1]) >= SAMPLES_FOR_DRIFT)
            trace->timer_drift = MAX(trace->timer_drift, ABS(clock->least[1] - clock->least[0]));
    }
    return timers;
}

void wl_timers_free(WlTimers *timers)
{
    g_hash_table_unref(timers->by_address);
    g_free(timers);
}

void wl_timers_start(WlTimers *timers, const WlTrackedEvent *event)
{
    const WlFact *fact = event->fact;
    if (fact->timer.address == 0)
        return;
    Timer *timer = g_hash_table_lookup(timers->by_address, &fact->timer.address);
    if (!timer) {
        timer = g_new(Timer, 1);
        timer->address = fact->timer.address;
        g_hash_table_add(timers->by_address, timer);
    }
    timer->started = event->time;
    timer->due = fact->timer.time;
}

WlDue wl_timers_expire(WlTimers *timers, const WlTrackedEvent *event)
{
    const WlDue unknown = {WL_NO_TIME, FALSE};
    Timer *timer = g_hash_table_lookup(timers->by_address, &event->fact->timer.address);
    if (!timer || timer->started == WL_NO_TIME)
        return unknown;
    WlTime started = timer->started;
    timer->started = WL_NO_TIME;

    gint64 now = event->fact->timer.time;
    if ((guint64)now > WL_TIME_MAX || timer->due < 0 || timer->due > now)
        return unknown;
    const Clock *clock = find_clock(timers, event->time - now);
    if (!clock)
        return unknown;
    WlTime due = timer->due + clock->offset;
    return (WlDue){
        .time = CLAMP(due, timers->trace->start, event->time),
        .doubtful =
            due < timers->trace->start || wl_trace_is_blind(timers->trace, started, event->time),
    };
}
