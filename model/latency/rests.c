#include "latency/rests.h"

#include "base/compare.h"
#include "kernel/detours.h"
#include "kernel/sleeps.h"
#include "kernel/stacks.h"
#include "kernel/timers.h"
#include "latency/distribution.h"
#include "role.h"

/* How far the work that ends a sleep is followed back: through wakers, and the states of each. */
#define MOST_WAKERS 6
#define MOST_STATES 256
/* Looking up where a sleep began reads the file, so it is kept for those that could matter. */
#define LEAST_WORTH_PLACING WL_MILLISECOND
#define MOST_EXAMINED 256
#define LEAST_YIELDS 4

/* Where the work came from that ended a sleep. */
typedef enum {
    IN_PROGRESS, /* A task was at it for most of the sleep. */
    NEW_WORK,    /* A device, through an application that was waiting for just that. */
    TIMER,       /* Or an interrupt that may be one. */
    UNKNOWN,
} Origin;

typedef enum {
    NOT_LOOKED_UP,
    SAME_PLACE,
    OTHER_PLACE,
    NO_PLACE,
} Place;

static WlState state_at(const WlTask *task, guint32 step)
{
    return wl_span_class(task->states.values[step]);
}

static WlTime length_of(const WlTask *task, guint32 step)
{
    return wl_steps_end(&task->states, step) - task->states.times[step];
}

/* The wake-up that began the job which `task` was at, if that is after `since`. */
static const WlWake *start_of_job(const WlTrace *trace, const WlTask *task, WlTime time,
                                  WlTime since, Origin *otherwise)
{
    const WlHabit *habit = NULL;
    guint32 step = wl_steps_find(&task->states, time);
    *otherwise = UNKNOWN;
    for (guint reach = 0; step != WL_NO_STEP && state_at(task, step) != WL_STATE_UNKNOWN; step--) {
        if (task->states.times[step] <= since || reach++ == MOST_STATES) {
            *otherwise = IN_PROGRESS;
            return NULL;
        }
        const WlWake *wake = wl_task_wake_of(task, step);
        if (!wake || step == 0)
            continue;
        habit = habit ? habit : wl_habit_of(trace, task);
        /* Without one usual waker, any sleep may be a rest. */
        if (state_at(task, step - 1) == habit->state &&
            (wl_way_key(trace, wake) == habit->usual.key || wl_is_woken_by_timer(trace, wake) ||
             habit->usual.count < habit->n_sleeps / 4 ||
             length_of(task, step - 1) >= wl_way_typical_length(&habit->usual)))
            return wake;
    }
    return NULL;
}

/* Of the wait from the sleep at `step` until `wake`. */
static Origin origin_of(const WlTrace *trace, const WlTask *task, guint32 step, const WlWake *wake)
{
    WlTime time = task->states.times[wake->step];
    WlTime middle = time - (time - task->states.times[step]) / 2;
    gboolean through_application = FALSE;
    for (guint hops = 0; wake && wake->waker_kind == WL_WAKER_TASK; hops++) {
        const WlTask *waker = wl_trace_task(trace, wake->waker);
        Origin otherwise;
        if (hops == MOST_WAKERS || waker->partial)
            return UNKNOWN;
        if (!(wake = start_of_job(trace, waker, time, middle, &otherwise)))
            return otherwise;
        time = waker->states.times[wake->step];
        through_application |= wl_task_role(trace, waker) == WL_ROLE_APPLICATION;
    }
    if (!wake || wake->waker_kind != WL_WAKER_INTERRUPT)
        return UNKNOWN;
    const WlInterrupt *interrupt = wl_trace_interrupt(trace, wake->waker);
    if (wl_is_woken_by_timer(trace, wake) || (interrupt->number < 0 && !interrupt->name))
        return TIMER;
    return through_application ? NEW_WORK : UNKNOWN;
}

/* One futex serves for rests and another for locks, and their addresses do not say which. */
static Place compare_places(const WlRests *self, const WlWay *way)
{
    const WlTrace *trace = self->trace;
    if (way->longest < LEAST_WORTH_PLACING)
        return NO_PLACE;
    g_autofree char *own = wl_sleep_place(trace, self->task, way->longest_step);
    g_autofree char *usual =
        own ? wl_sleep_place(trace, self->task, self->habit.usual.longest_step) : NULL;
    if (!usual || (strstr(own, "futex") && strstr(usual, "futex")))
        return NO_PLACE;
    if (g_str_equal(own, usual))
        return SAME_PLACE;
    return self->habit.usual.count < self->habit.n_sleeps / 2 ? NO_PLACE : OTHER_PLACE;
}

static Place place_of(WlRests *self, const WlWay *way)
{
    guint8 *place = &self->places[way - self->ways];
    if (*place == NOT_LOOKED_UP)
        *place = compare_places(self, way);
    return *place;
}

/* Had it slept as usual, its clock would have woken it. */
static gboolean left_its_clock(const WlRests *self, guint32 step, WlTime length)
{
    const WlHabit *habit = &self->habit;
    const WlTrace *trace = self->trace;
    const WlWake *usual = wl_task_wake_of(self->task, habit->usual.longest_step + 1);
    if (habit->usual.count < 2 || usual->waker_kind != WL_WAKER_INTERRUPT ||
        (!habit->usual.is_timer && !habit->is_regular))
        return FALSE;
    if (length > 2 * (habit->is_regular ? habit->period : habit->usual.longest))
        return TRUE;
    return wl_timer_is_timeout(trace, usual->waker) &&
           !wl_sleep_may_be_timed(trace, self->task, step);
}

/* To wait for a thread's end is a rest, but not in the middle of a timed loop. */
static gboolean waits_for_exit(const WlRests *self, guint32 step, const WlWake *wake)
{
    if (wake->waker_kind != WL_WAKER_TASK)
        return FALSE;
    const WlTask *task = self->task, *waker = wl_trace_task(self->trace, wake->waker);
    const WlHabit *habit = &self->habit;
    WlTime woken = task->states.times[wake->step];
    /* A thread's end wakes from no futex call, as an unlock just before it does. */
    if (waker->died == WL_TIME_MAX ||
        wl_is_on_detour(self->trace, waker, WL_DETOUR_FUTEX, woken, NULL))
        return FALSE;
    gboolean is_outside_loop = woken < habit->kept.from || woken > habit->kept.to;
    return waker->switches > 0 &&
           waker->died - woken < length_of(task, step) / 4 + WL_MILLISECOND &&
           ((!habit->usual.is_timer && !habit->is_regular) ||
            (waker->parent == task->id && is_outside_loop));
}

/* The nearest sleep that ended in the usual way, other than the one that `wake` ended. */
static const WlWake *find_usual_wake(const WlRests *self, const WlWake *wake)
{
    const WlTask *task = self->task;
    for (gint64 reach = 1, at = wake - task->wakes; reach <= MOST_STATES; reach++)
        for (gint64 i = at - reach; i <= at + reach; i += 2 * reach)
            if (i >= 0 && i < task->n_wakes && task->wakes[i].step > 0 &&
                state_at(task, task->wakes[i].step - 1) == WL_STATE_SLEEPING &&
                wl_way_key(self->trace, &task->wakes[i]) == self->habit.usual.key)
                return &task->wakes[i];
    return NULL;
}

WL_DEFINE_ROLES(thaw_roles, "cgroup_unfreeze")

/* Whoever ends it, no thread rests frozen, or on a lock other than the one that it usually does. */
static gboolean is_held_up(WlRests *self, guint32 step, const WlWake *wake)
{
    const WlTrace *trace = self->trace;
    const WlTask *task = self->task;
    const WlWay *usual = &self->habit.usual;
    WlTime length = MIN(wl_steps_end(&task->states, step), trace->end) - task->states.times[step];
    gboolean is_open = step + 1 == task->states.length && usual->count > 2;
    if (!(wake ? wake->waker_kind == WL_WAKER_TASK : is_open) || length < 4 * LEAST_WORTH_PLACING ||
        self->n_examined >= MOST_EXAMINED ||
        (wl_way_key(trace, wake) == usual->key && usual->count > 2 &&
         length < 4 * wl_way_typical_length(usual)))
        return FALSE;
    if (thaw_roles(trace)->count == 0 &&
        !wl_is_on_detour(trace, task, WL_DETOUR_FUTEX, task->states.times[step], NULL))
        return FALSE;
    self->n_examined++;
    g_autoptr(WlPass) pass = wl_pass_new_reader(trace);
    WlSleep sleep = wl_sleep_at(trace, pass, task, step);
    if (sleep.kind != WL_SLEEP_USER_LOCK)
        return sleep.kind == WL_SLEEP_FROZEN;
    const WlWake *other = find_usual_wake(self, wake ? wake : WL_END(task->wakes, task->n_wakes));
    return !other || wl_sleep_at(trace, pass, task, other->step - 1).futex != sleep.futex;
}

static gboolean is_sleep_a_rest(WlRests *self, guint32 step, const WlWake *wake)
{
    const WlTrace *trace = self->trace;
    const WlTask *task = self->task;
    const WlHabit *habit = &self->habit;
    guint32 key = wl_way_key(trace, wake);
    if (!wake || key == habit->usual.key)
        return TRUE;
    const WlWay *way = wl_find_way(self->ways, key);
    if (!way || (way->is_timer && habit->usual.is_timer) || waits_for_exit(self, step, wake))
        return TRUE;
    Place place = place_of(self, way);
    gboolean is_in_span = wl_marker_depth_at(task, task->states.times[step]) > habit->marker_depth;
    if (way->is_timer)
        return (place != OTHER_PLACE && !is_in_span) || way->count > habit->usual.count / 4;
    if (is_in_span)
        return FALSE;
    if (place == SAME_PLACE)
        return TRUE;

    gboolean is_frequent = way->count > habit->usual.count / 4 && way->count > 2;
    gboolean is_brief = wl_way_typical_length(way) < wl_way_typical_length(&habit->usual) / 4;
    if (left_its_clock(self, step, length_of(task, step)) || (place == OTHER_PLACE && !is_frequent))
        return !(is_frequent && is_brief) && origin_of(trace, task, step, wake) == NEW_WORK;
    if ((is_frequent && !is_brief) || habit->usual.count < MAX(habit->n_sleeps / 4, 2))
        return TRUE;
    /* It has a timeout, as its rests do, so it is the same call. */
    if (habit->usual.is_timer && trace->contents & WL_HAS_TIMER_START &&
        wl_sleep_may_be_timed(trace, task, step))
        return TRUE;
    return origin_of(trace, task, step, wake) != IN_PROGRESS;
}

/* Kernel threads, and programs inside a driver, may rest uninterruptibly. */
static gboolean is_block_a_rest(const WlRests *self, guint32 step, const WlWake *wake)
{
    const WlTrace *trace = self->trace;
    if (self->habit.state != WL_STATE_BLOCKED || !wake)
        return self->habit.state == WL_STATE_BLOCKED && self->habit.n_sleeps > 0;
    if (wake->waker_kind != WL_WAKER_INTERRUPT)
        return origin_of(trace, self->task, step, wake) != IN_PROGRESS;
    /* A disk may complete its requests from a timer of its own. */
    if (*wl_timer_function(trace, wake->waker))
        return wl_timer_is_timeout(trace, wake->waker);
    return wl_is_woken_by_timer(trace, wake) || self->habit.is_regular;
}

/* A deadline task that yields stays runnable, and a lower class gets its CPU. */
static gboolean gave_way(const WlTrace *trace, const WlTask *task, guint32 step)
{
    WlTime time = task->states.times[step];
    if (step == 0 || step + 1 == task->states.length ||
        state_at(task, step) != WL_STATE_PREEMPTED || wl_task_priority_at(task, time) >= 0)
        return FALSE;
    const WlTask *next =
        wl_cpu_task_at(trace, (int)wl_span_payload(task->states.values[step]), time);
    return next && wl_task_priority_at(next, time) >= 0;
}

static void learn_yields(WlRests *self)
{
    const WlTask *task = self->task;
    wl_autobulk gint64 *yields = WL_BULK(gint64, task->states.length);
    wl_autobulk gint64 *runs = WL_BULK(gint64, task->states.length);
    guint32 count = 0;
    for (guint32 step = 0; step < task->states.length; step++) {
        if (gave_way(self->trace, task, step)) {
            runs[count] = length_of(task, step - 1);
            yields[count++] = length_of(task, step);
        }
    }
    if (count >= LEAST_YIELDS && count > self->habit.n_sleeps) {
        self->usual_yield = wl_median_of(yields, count);
        self->usual_run = wl_median_of(runs, count);
    }
}

void wl_rests_init(WlRests *self, const WlTrace *trace, const WlTask *task)
{
    *self = (WlRests){.trace = trace, .task = task};
    self->habit = wl_learn_habit(trace, task, self->ways);
    if (self->habit.usual.is_timer && self->habit.usual.count < self->habit.n_sleeps)
        self->retries = wl_retries_of(trace, task);
    /* One that sleeps on a timer as well gives way only when it is throttled. */
    if (task->priority < 0 &&
        !(self->habit.usual.is_timer && self->habit.usual.count >= LEAST_YIELDS))
        learn_yields(self);
}

gboolean wl_is_retrying(const WlRests *self, guint32 step)
{
    guint32 first, last;
    return self->retries && wl_find_retries(self->retries, step, &first, &last) &&
           origin_of(self->trace, self->task, first, wl_task_wake_of(self->task, last + 1)) ==
               IN_PROGRESS;
}

gboolean wl_is_rest(WlRests *self, guint32 step, const WlWake *wake)
{
    const WlTask *task = self->task;
    if (wl_is_retrying(self, step))
        return FALSE;
    switch (state_at(task, step)) {
    case WL_STATE_SLEEPING:
        return !self->usual_yield && is_sleep_a_rest(self, step, wake) &&
               !is_held_up(self, step, wake);
    case WL_STATE_BLOCKED:
        return is_block_a_rest(self, step, wake);
    case WL_STATE_PREEMPTED:
        return self->usual_yield && gave_way(self->trace, task, step) &&
               length_of(task, step) < 2 * self->usual_yield &&
               length_of(task, step - 1) < 2 * self->usual_run + self->usual_yield / 16;
    default:
        return wake && self->habit.n_sleeps > 0 &&
               (wl_way_key(self->trace, wake) == self->habit.usual.key ||
                (wake->due != WL_NO_TIME && wl_timer_is_timeout(self->trace, wake->waker)));
    }
}

gboolean wl_last_sleep_is_overlong(const WlRests *self)
{
    guint32 step = self->task->states.length - 1;
    WlTime length = self->trace->end - self->task->states.times[step];
    return self->habit.is_regular && self->habit.usual.is_timer &&
           length > 2 * self->habit.period && !wl_sleep_may_be_timed(self->trace, self->task, step);
}
