/*
 * A timer's times are on its own clock. An expiry gives that clock's `now` a little before the
 * event's time stamp, so the least difference between the two is the offset between the clocks.
 * Events do not say which clock a timer uses, but the offsets of different ones are seconds apart.
 */
#include "trackers/timers.h"

#define SAME_CLOCK (WL_SECOND / 2)
#define TIMEOUT_FUNCTION "hrtimer_wakeup"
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

typedef struct {
    WlTime time; /* WL_NO_TIME unless it was a timeout's. */
    gint64 now;
} Expiry;

struct WlTimers {
    const WlTrace *trace;
    GHashTable *by_address, *timeouts; /* The second by the pid that set them. */
    WlName timeout_function;
    Expiry *last_expiries;                 /* By CPU. */
    WlDue (*handlers)[WL_N_HANDLER_SLOTS]; /* Likewise. */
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
    timers->timeouts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    timers->timeout_function =
        wl_names_add(trace->names, TIMEOUT_FUNCTION, strlen(TIMEOUT_FUNCTION));
    timers->last_expiries = g_new0(Expiry, trace->n_cpus);
    timers->handlers = g_malloc0_n(trace->n_cpus, sizeof *timers->handlers);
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
    g_hash_table_unref(timers->timeouts);
    g_free(timers->last_expiries);
    g_free(timers->handlers);
    g_free(timers);
}

static gboolean is_timeout(const WlTimers *timers, const WlFact *fact)
{
    return fact->detail && fact->timer.function == timers->timeout_function;
}

static void start(WlTimers *timers, const WlTrackedEvent *event)
{
    const WlFact *fact = event->fact;
    if (is_timeout(timers, fact) && event->pid > 0)
        g_hash_table_insert(timers->timeouts, GINT_TO_POINTER(event->pid),
                            g_memdup2(&(Timer){0, event->time, fact->timer.time}, sizeof(Timer)));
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

static WlDue take_due(WlTimers *timers, Timer *timer, Expiry expiry)
{
    const WlDue unknown = {WL_NO_TIME, WL_NO_TIME};
    if (!timer || timer->started == WL_NO_TIME)
        return unknown;
    WlTime started = timer->started;
    timer->started = WL_NO_TIME;

    gint64 now = expiry.now;
    if ((guint64)now > WL_TIME_MAX || timer->due < 0 || timer->due > now)
        return unknown;
    const Clock *clock = find_clock(timers, expiry.time - now);
    if (!clock)
        return unknown;
    WlTime due = timer->due + clock->offset;
    return (WlDue){
        .time = CLAMP(due, timers->trace->start, expiry.time),
        .set = due < timers->trace->start ? WL_NO_TIME : started,
    };
}

static WlDue expire(WlTimers *timers, const WlTrackedEvent *event)
{
    const WlFact *fact = event->fact;
    Expiry expiry = {event->time, fact->timer.time};
    timers->last_expiries[event->cpu] = is_timeout(timers, fact) ? expiry : (Expiry){WL_NO_TIME, 0};
    return take_due(timers, g_hash_table_lookup(timers->by_address, &fact->timer.address), expiry);
}

/* Where the trace hides which timer expired last: a timeout wakes only the task that set it. */
static WlDue take_timeout(WlTimers *timers, const WlTrackedEvent *waking)
{
    Expiry expiry = timers->last_expiries[waking->cpu];
    gpointer pid = GINT_TO_POINTER(waking->fact->task.pid);
    return take_due(timers,
                    expiry.time == WL_NO_TIME ? NULL : g_hash_table_lookup(timers->timeouts, pid),
                    expiry);
}

void wl_timers_feed(WlTimers *timers, const WlTrackedEvent *events, guint count, WlDue *dues)
{
    for (guint i = 0; i < count; i++) {
        const WlTrackedEvent *event = &events[i];
        if (event->fact->kind == WL_FACT_TIMER_START) {
            start(timers, event);
        } else if (event->fact->kind == WL_FACT_TIMER_ENTRY) {
            timers->handlers[event->cpu][event->slot] = expire(timers, event);
        } else if (event->origin == WL_ORIGIN_TIMER) {
            WlDue timeout = take_timeout(timers, event),
                  own = timers->handlers[event->cpu][event->slot];
            dues[i] = own.time == WL_NO_TIME ? timeout : own;
        }
    }
}
