#include "server/cycle-meter.h"

#define LEAST_TIMED 4
#define LEAST_PACED 12

static WlRange end_cycle(WlCycleMeter *self, WlTime end, WlTime next_start)
{
    WlRange cycle = {self->start, end}, before = self->last;
    self->start = next_start;
    if (!cycle.from)
        return (WlRange){0};
    self->last = cycle;
    /* One that only catches up belongs to the spike before it. */
    gboolean catches_up =
        cycle.from < before.to && cycle.to - cycle.from <= before.to - before.from;
    return catches_up ? (WlRange){0} : cycle;
}

static gboolean is_timed(const WlCycleMeter *self)
{
    return __builtin_popcount(self->timed_sleeps) >= LEAST_TIMED;
}

WlRange wl_cycle_meter_sleep(WlCycleMeter *self, WlTime time)
{
    self->slept = time;
    self->is_resting = is_timed(self) ? self->timer_set != 0
                                      : __builtin_popcount(self->paced_sleeps) < LEAST_PACED;
    self->timer_set = 0;
    return self->is_resting ? end_cycle(self, time, 0) : (WlRange){0};
}

WlRange wl_cycle_meter_run(WlCycleMeter *self, WlTime woken, WlTime due, gboolean by_interrupt)
{
    WlTime slept = self->slept, interval = woken - self->last_interrupt;
    if (!slept)
        return (WlRange){0};
    gboolean was_rest = self->is_resting ||
                        (!is_timed(self) && (by_interrupt || woken - slept <= 2 * self->interval));
    gboolean by_own_timer = due == self->own_timer.expires + self->own_timer.offset;
    self->timed_sleeps = self->timed_sleeps << 1 | by_own_timer;
    self->paced_sleeps = self->paced_sleeps << 1 | (by_interrupt && !by_own_timer &&
                                                    ABS(interval - self->interval) < interval / 4);
    if (by_interrupt) {
        self->interval = interval;
        self->last_interrupt = woken;
    }
    self->slept = 0;
    return was_rest ? end_cycle(self, slept, due == WL_NO_TIME ? woken : due) : (WlRange){0};
}

/* A thread that is behind sets timers that are already due, and goes on with no sleep. */
WlRange wl_cycle_meter_set_timer(WlCycleMeter *self, const WlLiveTimer *timer)
{
    if (timer->function != self->own_timer.function)
        return (WlRange){0};
    WlTime offset = self->own_timer.offset;
    gboolean is_due =
        timer->expires <= timer->set - offset && timer->expires > self->start - offset;
    self->timer_set = is_due ? 0 : timer->set;
    return is_due ? end_cycle(self, timer->set, timer->expires + offset) : (WlRange){0};
}

WlRange wl_cycle_meter_expire(WlCycleMeter *self, const WlLiveTimer *timer)
{
    self->own_timer = *timer;
    if (self->timer_set != timer->set)
        return (WlRange){0};
    self->timer_set = 0; /* It fell due before the thread could sleep. */
    return end_cycle(self, timer->set, timer->expires + timer->offset);
}
