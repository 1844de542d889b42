#include "latency/habit.h"

#include "base/compare.h"
#include "kernel/timers.h"
#include "latency/distribution.h"

#define MOST_INTERVALS 511
/* A waker that runs less often is known by its name, as one of many that come and go. */
#define LEAST_RUNS 4
/* Fewer sleeps than this are no habit, however long they are. */
#define LEAST_HABIT 3
#define LONG_SERIES 32

enum {
    BY_UNKNOWN = 1,
    BY_INTERRUPT,
    BY_TASK,
    BY_NAME,
};

guint32 wl_way_key(const WlTrace *trace, const WlWake *wake)
{
    if (!wake || wake->waker_kind == WL_WAKER_UNKNOWN)
        return BY_UNKNOWN;
    if (wake->waker_kind == WL_WAKER_INTERRUPT)
        return wl_span_value(BY_INTERRUPT, wake->waker);
    const WlTask *waker = wl_trace_task(trace, wake->waker);
    if (waker->name[0] == 'k' && g_str_has_prefix(waker->name, "kworker/"))
        return BY_NAME;
    return waker->switches < LEAST_RUNS && waker->died != WL_TIME_MAX
               ? wl_span_value(BY_NAME, g_str_hash(waker->name))
               : wl_span_value(BY_TASK, wake->waker);
}

WlWay *wl_find_way(WlWay *ways, guint32 key)
{
    for (guint probe = 0; probe < WL_N_WAYS; probe++) {
        WlWay *way = &ways[(wl_span_payload(key) + probe) % WL_N_WAYS];
        if (way->key == key || way->key == 0)
            return way;
    }
    return NULL;
}

WlTime wl_way_typical_length(const WlWay *way)
{
    return way->count ? (WlTime)1 << way->log_sum / way->count : 0;
}

gboolean wl_is_woken_by_timer(const WlTrace *trace, const WlWake *wake)
{
    return wake && wake->waker_kind == WL_WAKER_INTERRUPT &&
           (wake->due != WL_NO_TIME || wl_interrupt_is_timer(trace, wake->waker));
}

guint wl_marker_depth_at(const WlTask *task, WlTime time)
{
    guint depth = 0;
    while (depth < task->markers.n_levels && wl_steps_at(&task->markers.levels[depth], time, 0))
        depth++;
    return depth;
}

static gboolean ends_sleep(const WlTask *task, const WlWake *wake, WlState state)
{
    return wake->step > 0 && wl_span_class(task->states.values[wake->step - 1]) == state;
}

static guint32 count_ways(const WlTrace *trace, const WlTask *task, WlState state, WlWay *ways)
{
    guint32 count = 0;
    for (const WlWake *wake = task->wakes; wake < WL_END(task->wakes, task->n_wakes); wake++) {
        if (!ends_sleep(task, wake, state))
            continue;
        count++;
        guint32 key = wl_way_key(trace, wake);
        WlWay *way = wl_find_way(ways, key);
        WlTime length = task->states.times[wake->step] - task->states.times[wake->step - 1];
        if (!way || way->log_sum > G_MAXUINT32 / 2)
            continue;
        if (way->count++ == 0)
            *way = (WlWay){.key = key,
                           .count = 1,
                           .longest = -1,
                           .is_timer = wl_is_woken_by_timer(trace, wake)};
        way->log_sum += g_bit_storage(MAX(length, 1)) - 1;
        if (length > way->longest) {
            way->longest = length;
            way->longest_step = wake->step - 1;
        }
    }
    return count;
}

/* A rest is both frequent and long; being frequent counts for more, and so does a timer. */
static double likeness_to_rest(const WlWay *way)
{
    return (double)way->count * way->count * (double)wl_way_typical_length(way) *
           (way->is_timer ? 4 : 1);
}

static gboolean is_more_usual(const WlWay *way, const WlWay *other)
{
    if (MIN(way->count, other->count) < LEAST_HABIT && way->count != other->count)
        return way->count > other->count;
    if (way->count < LEAST_HABIT && way->is_timer != other->is_timer)
        return way->is_timer;
    return likeness_to_rest(way) > likeness_to_rest(other);
}

static guint32 count_near(const gint64 *values, guint32 count, WlTime middle)
{
    guint32 near = 0;
    for (guint32 i = 0; i < count; i++)
        near += ABS(values[i] - middle) <= middle / 4;
    return near;
}

static void learn_pace(const WlTrace *trace, const WlTask *task, WlHabit *habit)
{
    gint64 intervals[MOST_INTERVALS], depths[MOST_INTERVALS], sleeps[MOST_INTERVALS];
    guint32 count = 0, seen = 0, stride = habit->usual.count / MOST_INTERVALS + 1;
    WlTime first = WL_NO_TIME, last = WL_NO_TIME;
    for (const WlWake *wake = task->wakes; wake < WL_END(task->wakes, task->n_wakes); wake++) {
        if (!ends_sleep(task, wake, habit->state) || wl_way_key(trace, wake) != habit->usual.key)
            continue;
        WlTime time = wake->due == WL_NO_TIME ? task->states.times[wake->step] : wake->due;
        if (last != WL_NO_TIME && seen++ % stride == 0 && count < MOST_INTERVALS) {
            depths[count] = wl_marker_depth_at(task, task->states.times[wake->step - 1]);
            sleeps[count] = time - task->states.times[wake->step - 1];
            intervals[count++] = time - last;
        }
        first = first == WL_NO_TIME ? time : first;
        last = time;
    }
    habit->kept = (WlRange){first, last};
    if (count == 0) {
        habit->marker_depth = G_MAXUINT;
        return;
    }
    habit->marker_depth = wl_median_of(depths, count);
    habit->period = MAX(wl_median_of(intervals, count), 0);
    guint32 near = count_near(intervals, count, habit->period);
    /* Wake-ups that come in bursts are evenly spaced too, but leave most of the time empty. */
    WlTime life = MIN(task->died, trace->end) - MAX(task->born, trace->start);
    WlTime covered = near < LONG_SERIES ? life / 2 : (last - first) / 8;
    habit->is_regular = near > count / 2 && near >= LEAST_HABIT &&
                        (habit->usual.is_timer || habit->period >= covered / habit->usual.count);
    /* One that is often late loses its rhythm, but still asks for the same sleep. */
    habit->is_paced =
        habit->is_regular || (habit->usual.is_timer && habit->usual.count >= habit->n_sleeps / 4 &&
                              (count < LONG_SERIES / 2 ||
                               count_near(sleeps, count, wl_median_of(sleeps, count)) > count / 2));
}

WlHabit wl_learn_habit(const WlTrace *trace, const WlTask *task, WlWay *ways)
{
    WlHabit habit = {.state = WL_STATE_SLEEPING};
    memset(ways, 0, WL_N_WAYS * sizeof *ways);
    habit.n_sleeps = count_ways(trace, task, habit.state, ways);
    if (habit.n_sleeps == 0) {
        habit.state = WL_STATE_BLOCKED;
        habit.n_sleeps = count_ways(trace, task, habit.state, ways);
    }
    for (const WlWay *way = ways; way < ways + WL_N_WAYS; way++)
        if (way->count > 0 && is_more_usual(way, &habit.usual))
            habit.usual = *way;
    if (habit.n_sleeps > 0)
        learn_pace(trace, task, &habit);
    return habit;
}

static gpointer make_habit(const WlTrace *trace, guint task)
{
    WlWay ways[WL_N_WAYS];
    WlHabit habit = wl_learn_habit(trace, wl_trace_task(trace, task), ways);
    return g_memdup2(&habit, sizeof habit);
}

const WlHabit *wl_habit_of(const WlTrace *trace, const WlTask *task)
{
    static const WlDerived derived = {make_habit, g_free};
    return wl_trace_derive(trace, &derived, task->id);
}
