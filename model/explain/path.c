#include "explain/path.h"

#include "explain/tracer-path.h"
#include "kernel/relays.h"
#include "kernel/retries.h"
#include "latency/cycles.h"
#include "latency/samples.h"
#include "role.h"

/* Some milliseconds of work, and a few megabytes. */
#define MOST_SEGMENTS 60000

typedef struct {
    const WlTrace *trace;
    WlPath *path;
    guint32 hop;            /* The one being walked, */
    guint depth;            /* and its depth. */
    const WlCycles *cycles; /* Of the subject's task, if its rests are no part of the delay. */
    WlTime long_sleep;      /* Only for these is the file read. */
} Walk;

static void walk_task(Walk *walk, const WlTask *task, WlTime to);

const WlTask *wl_awaited_task(const WlTrace *trace, const WlTask *task, guint32 step)
{
    const WlWake *wake = wl_final_wake(trace, task, step);
    if (!wake || wake->waker_kind != WL_WAKER_TASK || wake->waker == task->id)
        return NULL;
    return wl_trace_task(trace, wake->waker);
}

/* Brings `until` forward to the priority's next change. */
static int priority_until(const WlTask *task, WlTime time, WlTime *until)
{
    const WlSteps *steps = &task->priorities;
    if (steps->length == 0)
        return WL_NO_PRIORITY;
    guint32 step = wl_steps_find(steps, MAX(time, steps->times[0]));
    *until = MIN(*until, wl_steps_end(steps, step));
    return (gint32)steps->values[step];
}

/* A priority that a task sets while running shows only at its switch-out, so take the higher. */
static int running_priority(const WlTask *task, WlTime time, WlTime run_end, WlTime *until)
{
    WlTime change = WL_TIME_MAX;
    int priority = priority_until(task, time, &change);
    *until = MIN(*until, change);
    return change == run_end ? MIN(priority, wl_task_priority_at(task, run_end)) : priority;
}

static gboolean goes_on(const Walk *walk, WlTime to)
{
    return walk->path->end < to && walk->path->segments->len < MOST_SEGMENTS;
}

WlSegment *wl_path_add_segment(WlPath *path, guint32 hop, WlPhase phase, int cpu, WlTime to)
{
    const WlTask *owner = wl_path_hop(path, hop)->task;
    WlSegment segment = {.from = path->end,
                         .to = to,
                         .owner = owner,
                         .hop = hop,
                         .cpu_step = WL_NO_STEP,
                         .cpu = cpu,
                         .priority = wl_task_priority_at(owner, path->end),
                         .occupant_priority = WL_NO_PRIORITY,
                         .phase = phase,
                         .queued = WL_TIME_MAX};
    path->end = to;
    g_array_append_val(path->segments, segment);
    return &g_array_index(path->segments, WlSegment, path->segments->len - 1);
}

static WlSegment *add_segment(Walk *walk, WlPhase phase, int cpu, WlTime to)
{
    WlSegment *segment = wl_path_add_segment(walk->path, walk->hop, phase, cpu, to);
    segment->depth = walk->depth;
    return segment;
}

static void walk_plainly(Walk *walk, WlPhase phase, int cpu, WlTime to)
{
    if (goes_on(walk, to))
        add_segment(walk, phase, cpu, to);
}

/* Likewise, but no further than the CPU's occupant or a priority stays the same. */
static WlSegment *add_segment_on_cpu(Walk *walk, WlPhase phase, int cpu, WlTime to)
{
    const WlSteps *track = &walk->trace->cpus[cpu].tasks;
    WlTime from = walk->path->end;
    guint32 step = wl_steps_find(track, from);
    WlTime run_end = wl_steps_end(track, step), until = MIN(run_end, to);
    const WlTask *occupant = wl_cpu_task_in(walk->trace, cpu, step);
    int running = WL_NO_PRIORITY;
    if (occupant) {
        priority_until(wl_path_hop(walk->path, walk->hop)->task, from, &until);
        running = running_priority(occupant, from, run_end, &until);
    }
    WlSegment *segment = add_segment(walk, phase, cpu, until);
    segment->cpu_step = step;
    segment->occupant = occupant == segment->owner ? NULL : occupant;
    segment->occupant_priority = running;
    return segment;
}

static void walk_on_cpu(Walk *walk, WlPhase phase, int cpu, WlTime to)
{
    while (goes_on(walk, to))
        add_segment_on_cpu(walk, phase, cpu, to);
}

/* Follows a waiting task from run queue to run queue. */
static void walk_wait(Walk *walk, WlHop hop)
{
    const WlSteps *states = &hop.task->states, *cpus = &hop.task->cpus;
    const WlWake *wake = wl_task_wake_of(hop.task, hop.step);
    WlTime end = wl_steps_end(states, hop.step);
    WlTime queued = wake ? wake->queued : states->times[hop.step];
    guint32 next = hop.step + 1 < states->length ? states->values[hop.step + 1] : 0;
    int last_cpu = wl_span_class(next) == WL_STATE_RUNNING ? (int)wl_span_payload(next) : -1;
    if (wake) {
        int target = (int)wl_steps_at(cpus, queued, last_cpu);
        walk_on_cpu(walk, WL_PHASE_WAKING, wake->remote && target >= 0 ? target : wake->waker_cpu,
                    MIN(queued, hop.to));
    }
    while (goes_on(walk, hop.to)) {
        guint32 step = wl_steps_find(cpus, walk->path->end);
        WlTime moved = step == WL_NO_STEP ? WL_NO_TIME : cpus->times[step];
        WlTime moves = step + 1 < cpus->length ? cpus->times[step + 1] : WL_TIME_MAX;
        int cpu = step == WL_NO_STEP ? last_cpu : (int)cpus->values[step];
        /* Without sched_wakeup, nothing says where it was queued but where it then ran. */
        if (queued == WL_NO_TIME && (moves >= end || moved < states->times[hop.step]))
            cpu = moves < end ? (int)cpus->values[step + 1] : last_cpu;
        /* If it never ran again, only a task that keeps to one CPU has a known queue. */
        if (cpu < 0 && wake && hop.task->is_pinned)
            cpu = wake->target_cpu;
        if (cpu < 0) {
            add_segment(walk, WL_PHASE_UNKNOWN, -1, MIN(moves, hop.to));
            continue;
        }
        WlSegment *segment = add_segment_on_cpu(walk, WL_PHASE_QUEUED, cpu, MIN(moves, hop.to));
        segment->queued = queued == WL_NO_TIME ? WL_TIME_MAX : MAX(queued, moved);
        segment->moves_unseen = moves >= end && last_cpu >= 0 && cpu != last_cpu;
    }
}

static gboolean can_follow(const Walk *walk, const WlTask *task)
{
    return task && !task->partial && task->states.length > 0 && walk->depth + 1 < WL_MAX_DEPTH;
}

static void follow(Walk *walk, const WlTask *task, WlTime to)
{
    walk->depth++;
    walk_task(walk, task, to);
    walk->depth--;
}

static void walk_sleep(Walk *walk, WlHop hop)
{
    const WlTrace *trace = walk->trace;
    const WlTask *awaited = wl_awaited_task(trace, hop.task, hop.step);
    /* A kernel thread that sleeps has no work; it does not wait for whoever brings the next. */
    gboolean serves_device =
        walk->depth > 0 && wl_hop_state(wl_path_hop(walk->path, hop.parent)) == WL_STATE_BLOCKED;
    gboolean has_no_work = (walk->depth == 0 || serves_device) &&
                           wl_hop_state(&hop) == WL_STATE_SLEEPING &&
                           wl_task_role(trace, hop.task) == WL_ROLE_KERNEL;
    gboolean rests = walk->depth == 0 && walk->cycles && wl_cycles_rest_at(walk->cycles, hop.step);
    WlTime ran = hop.from;
    const WlTask *helper = wl_hop_state(&hop) == WL_STATE_BLOCKED &&
                                   hop.to - hop.from >= walk->long_sleep &&
                                   (!awaited || wl_task_role(trace, awaited) == WL_ROLE_KERNEL)
                               ? wl_starved_worker(trace, hop.task, hop.step, &ran)
                               : NULL;
    if (can_follow(walk, helper))
        follow(walk, helper, MIN(ran, hop.to));
    if (can_follow(walk, awaited) && !has_no_work && !rests) {
        follow(walk, awaited, hop.to);
        return;
    }
    WlPhase phase = rests ? WL_PHASE_RESTING : WL_PHASE_ASLEEP;
    const WlWake *wake = wl_task_wake_of(hop.task, hop.step + 1);
    if (!wake || wake->waker_kind != WL_WAKER_INTERRUPT) {
        walk_plainly(walk, phase, -1, hop.to);
        return;
    }
    WlTime since = hop.to;
    const WlTask *thread = wl_relay_of_wake(trace, wl_relays(trace), hop.task, wake, &since);
    WlTime handed = can_follow(walk, thread)
                        ? CLAMP(since, MAX(hop.from, MIN(wake->due, hop.to)), hop.to)
                        : hop.to;
    walk_plainly(walk, phase, -1, wake->due == WL_NO_TIME ? handed : MIN(wake->due, handed));
    walk_on_cpu(walk, WL_PHASE_OVERDUE, wake->waker_cpu, handed);
    if (handed < hop.to)
        follow(walk, thread, hop.to);
}

static void walk_hop(Walk *walk, WlHop hop)
{
    WlState state = wl_hop_state(&hop);
    const WlTask *parent =
        hop.task->parent == WL_NO_TASK ? NULL : wl_trace_task(walk->trace, hop.task->parent);
    if (state == WL_STATE_RUNNING)
        add_segment(walk, WL_PHASE_RUNNING, (int)wl_span_payload(hop.task->states.values[hop.step]),
                    hop.to);
    else if (wl_state_is_waiting(state))
        walk_wait(walk, hop);
    else if (wl_state_is_asleep(state))
        walk_sleep(walk, hop);
    else if (hop.step == WL_NO_STEP && walk->depth > 0 && can_follow(walk, parent))
        follow(walk, parent, hop.to);
    else
        add_segment(walk, WL_PHASE_UNKNOWN, -1, hop.to);
}

static void begin_hop(Walk *walk, WlHop hop)
{
    walk->hop = walk->path->hops->len;
    g_array_append_val(walk->path->hops, hop);
}

static void walk_task(Walk *walk, const WlTask *task, WlTime to)
{
    guint32 parent = walk->hop;
    while (goes_on(walk, to)) {
        guint32 step = wl_steps_find(&task->states, walk->path->end);
        /* WL_NO_STEP wraps round, so the time before the first step ends there. */
        WlHop hop = {task, step, parent, walk->path->end,
                     MIN(wl_steps_end(&task->states, step), to)};
        begin_hop(walk, hop);
        walk_hop(walk, hop);
    }
    walk->hop = parent;
}

void wl_path_init(WlPath *path, const WlTrace *trace, const WlSubject *subject)
{
    *path = (WlPath){g_array_new(FALSE, FALSE, sizeof(WlHop)),
                     g_array_new(FALSE, FALSE, sizeof(WlSegment)), subject->start};
    const WlTask *task = wl_trace_task(trace, subject->task);
    Walk walk = {trace,
                 path,
                 WL_NO_HOP,
                 0,
                 subject->kind == WL_SUBJECT_MARKER && !wl_marker_is_frame(trace, subject->marker)
                     ? wl_cycles_of(trace, task)
                     : NULL,
                 (subject->end - subject->start) / 16};
    if (subject->kind == WL_SUBJECT_TRACER)
        wl_path_add_sample(path, trace, subject);
    walk_task(&walk, task, subject->end);
}

void wl_path_clear(WlPath *path)
{
    g_array_unref(path->hops);
    g_array_unref(path->segments);
}

const WlHop *wl_path_hop_above(const WlPath *path, const WlSegment *segment, guint depth)
{
    const WlHop *hop = wl_path_hop(path, segment->hop);
    for (guint at = segment->depth; at > depth; at--)
        hop = wl_path_hop(path, hop->parent);
    return hop;
}
