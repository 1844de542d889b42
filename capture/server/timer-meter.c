/* The offset of a timer's clock is the least (time stamp − now) of the expiries, as in
 * trackers/timers.c. Over days clocks drift and are set, so only the latest expiries count. */
#include "server/timer-meter.h"

#define SAME_CLOCK (WL_SECOND / 2)
#define CLOCK_MEMORY WL_SECOND
#define N_CLOCKS 8
/* Timers that are cancelled stay in the table, since no recorded event says so. */
#define MAX_TIMERS 65536

enum {
    START,
    ENTRY,
    EXIT
};

const char *const wl_timer_events[] = {"timer/hrtimer_start", "timer/hrtimer_expire_entry",
                                       "timer/hrtimer_expire_exit"};

typedef struct {
    WlTime since; /* 0 for an unused one */
    WlTime least, least_before;
} Clock;

typedef struct {
    WlLiveTimer timer; /* Its address is 0 while none runs. */
    int pid;
} Handler;

struct WlTimerMeter {
    const WlFormat *formats[WL_N_TIMER_EVENTS];
    const struct tep_format_field *started, *expired, *function, *expires, *now;
    GHashTable *timers; /* a set of WlLiveTimer, by address */
    Clock clocks[N_CLOCKS];
    Handler (*handlers)[2]; /* by CPU: a soft one, and a hard one that may interrupt it */
};

WlTimerMeter *wl_timer_meter_new(const WlFormat *const *formats, guint n_cpus)
{
    WlTimerMeter self = {.formats = {formats[START], formats[ENTRY], formats[EXIT]},
                         .started = tep_find_field(formats[START]->event, "hrtimer"),
                         .function = tep_find_field(formats[START]->event, "function"),
                         .expires = tep_find_field(formats[START]->event, "softexpires"),
                         .expired = tep_find_field(formats[ENTRY]->event, "hrtimer"),
                         .now = tep_find_field(formats[ENTRY]->event, "now")};
    if (!self.started || !self.function || !self.expires || !self.expired || !self.now)
        return NULL;
    self.timers = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    self.handlers = g_malloc0_n(n_cpus, sizeof *self.handlers);
    return g_memdup2(&self, sizeof self);
}

void wl_timer_meter_free(WlTimerMeter *self)
{
    g_hash_table_unref(self->timers);
    g_free(self->handlers);
    g_free(self);
}

static WlTime learn_offset(WlTimerMeter *self, WlTime time, WlTime offset)
{
    Clock *clock = self->clocks, *stalest = clock, *end = clock + N_CLOCKS;
    for (; clock < end && !(clock->since && ABS(offset - clock->least) < SAME_CLOCK); clock++)
        stalest = clock->since < stalest->since ? clock : stalest;
    if (clock == end)
        *(clock = stalest) = (Clock){time, offset, offset};
    else if (time - clock->since > CLOCK_MEMORY)
        *clock = (Clock){time, offset, clock->least};
    clock->least = MIN(clock->least, offset);
    return MIN(clock->least, clock->least_before);
}

static Handler *handler_of(const WlTimerMeter *self, const WlLiveEvent *event)
{
    return &self->handlers[event->cpu][(wl_record_flags(event->record) & WL_IN_HARD_IRQ) != 0];
}

static const WlLiveTimer *start(WlTimerMeter *self, const WlLiveEvent *event)
{
    const char *record = event->record;
    guint64 address = wl_load_field(record, self->started);
    WlLiveTimer *timer = g_hash_table_lookup(self->timers, &address);
    if (!timer && g_hash_table_size(self->timers) >= MAX_TIMERS)
        g_hash_table_remove_all(self->timers);
    if (!timer)
        g_hash_table_add(self->timers,
                         timer = g_memdup2(&(WlLiveTimer){.address = address}, sizeof *timer));
    *timer = (WlLiveTimer){address,
                           wl_load_field(record, self->function),
                           event->time,
                           wl_record_flags(record) & WL_IN_INTERRUPT ? 0 : wl_record_pid(record),
                           (gint64)wl_load_field(record, self->expires),
                           0};
    return timer;
}

static void expire(WlTimerMeter *self, const WlLiveEvent *event)
{
    guint64 address = wl_load_field(event->record, self->expired);
    gint64 now = (gint64)wl_load_field(event->record, self->now);
    const WlLiveTimer *timer = g_hash_table_lookup(self->timers, &address);
    Handler *handler = handler_of(self, event);
    *handler = (Handler){.pid = wl_record_pid(event->record)};
    if (timer && timer->expires >= 0 && timer->expires <= now)
        handler->timer = *timer;
    if (now >= 0)
        handler->timer.offset = learn_offset(self, event->time, event->time - now);
    g_hash_table_remove(self->timers, &address);
}

const WlLiveTimer *wl_timer_meter_add(WlTimerMeter *self, const WlLiveEvent *event)
{
    if (event->format == self->formats[ENTRY])
        expire(self, event);
    else if (event->format == self->formats[EXIT])
        handler_of(self, event)->timer.address = 0;
    return event->format == self->formats[START] ? start(self, event) : NULL;
}

const WlLiveTimer *wl_timer_meter_find_emitter(const WlTimerMeter *self, const WlLiveEvent *event)
{
    const Handler *handler = handler_of(self, event);
    /* On PREEMPT_RT another task can preempt a soft handler. */
    return handler->timer.address && handler->pid == wl_record_pid(event->record) ? &handler->timer
                                                                                  : NULL;
}
