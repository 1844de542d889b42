#include "server/meter.h"

#include "server/cycle-meter.h"
#include "server/events.h"
#include "server/span-meter.h"
#include "trackers/waits.h"

#include <string.h>

/* The bits of prev_state that mean "not runnable"; the one above them only says "preempted". */
#define NOT_RUNNABLE 0xff
#define INTERRUPTIBLE 0x81 /* S, or a kernel thread's I */
#define GONE 0x70          /* dead, a zombie or parked */

/* The meter resets a task's state at a loss, so trackers/waits.h is given no losses. */
static const WlSteps no_losses;

enum {
    SWITCH,
    WAKING,
    WAKEUP,
    WAKEUP_NEW,
    MIGRATE,
    N_EVENTS
};

typedef struct {
    WlWaits waits; /* with only its last step */
    WlCycleMeter cycles;
    char name[WL_TASK_NAME_SIZE + 1];
} Task;

struct WlMeter {
    const WlSession *session;
    WlKind kind;
    WlLiveNames *names;
    const WlFormat *formats[N_EVENTS], *marker;
    const struct tep_format_field *pid[N_EVENTS], *cpu[N_EVENTS], *comm[N_EVENTS];
    const struct tep_format_field *prev_pid, *prev_comm, *prev_state, *marker_text;
    WlTimerMeter *timers; /* only for the kinds that need it */
    WlSpanMeter *spans;
    GHashTable *tasks;
    WlTime trusted_from;
    /* Waits are measured only for these tasks and CPUs: the end of any other would go unseen. */
    GHashTable *traced_pids;
    gboolean has_cpu_mask;
    cpu_set_t traced_cpus;
};

static gboolean is_traced_whole(const WlSession *session, const char *event)
{
    const GPtrArray *filters = session->setup->filters;
    for (guint i = 0; i < filters->len; i++) {
        g_auto(GStrv) parts = g_strsplit(filters->pdata[i], "=", 2);
        if (wl_event_matches(event, parts[0]))
            return FALSE;
    }
    return g_ptr_array_find_with_equal_func(session->events, event, g_str_equal, NULL);
}

static const WlFormat *need(const WlMeter *meter, WlFormats *formats, const char *event,
                            GError **error)
{
    const WlFormat *format =
        is_traced_whole(meter->session, event) ? wl_formats_get_by_name(formats, event) : NULL;
    if (format && format->event)
        return format;
    wl_fail_run(error, _("measuring latency needs %s, with no filter"), event);
    return NULL;
}

static gboolean lacks_fields(const char *event, GError **error)
{
    return wl_fail_run(error, _("this kernel's %s lacks the usual fields"), event);
}

static gboolean prepare_waits(WlMeter *meter, WlFormats *formats, GError **error)
{
    static const struct {
        const char *event, *pid, *cpu, *comm;
    } names[N_EVENTS] = {
        [SWITCH] = {"sched/sched_switch", "next_pid", "next_pid", "next_comm"},
        [WAKING] = {"sched/sched_waking", "pid", "target_cpu", "comm"},
        [WAKEUP] = {"sched/sched_wakeup", "pid", "target_cpu", "comm"},
        [WAKEUP_NEW] = {"sched/sched_wakeup_new", "pid", "target_cpu", "comm"},
        [MIGRATE] = {"sched/sched_migrate_task", "pid", "dest_cpu", "comm"},
    };
    for (guint i = 0; i < N_EVENTS; i++) {
        const WlFormat *format = meter->formats[i] = need(meter, formats, names[i].event, error);
        if (!format)
            return FALSE;
        if (!(meter->pid[i] = tep_find_field(format->event, names[i].pid)) ||
            !(meter->cpu[i] = tep_find_field(format->event, names[i].cpu)) ||
            !(meter->comm[i] = tep_find_field(format->event, names[i].comm)))
            return lacks_fields(names[i].event, error);
    }
    struct tep_event *sched_switch = meter->formats[SWITCH]->event;
    meter->prev_pid = tep_find_field(sched_switch, "prev_pid");
    meter->prev_comm = tep_find_field(sched_switch, "prev_comm");
    meter->prev_state = tep_find_field(sched_switch, "prev_state");
    return (meter->prev_pid && meter->prev_comm && meter->prev_state) ||
           lacks_fields(names[SWITCH].event, error);
}

/* Cycles do without, and then start at their wake-ups. */
static gboolean prepare_timers(WlMeter *meter, WlFormats *formats, GError **error)
{
    gboolean is_needed = meter->kind == WL_KIND_TIMER;
    const WlFormat *found[WL_N_TIMER_EVENTS];
    if (!is_needed && meter->kind != WL_KIND_CYCLE)
        return TRUE;
    for (guint i = 0; i < WL_N_TIMER_EVENTS; i++)
        if (!(found[i] = need(meter, formats, wl_timer_events[i], is_needed ? error : NULL)))
            return !is_needed;
    meter->timers = wl_timer_meter_new(found, wl_kernel_count_cpus(formats->dir));
    return meter->timers || lacks_fields(wl_timer_events[0], error);
}

static gboolean prepare_spans(WlMeter *meter, WlFormats *formats, GError **error)
{
    meter->marker = wl_formats_get_by_name(formats, "ftrace/print");
    if (!meter->marker || !meter->marker->event ||
        !(meter->marker_text = tep_find_field(meter->marker->event, "buf")))
        return lacks_fields("ftrace/print", error);
    meter->spans = wl_span_meter_new(meter->session->setup->span);
    return TRUE;
}

static void free_task(gpointer task)
{
    wl_task_free(((Task *)task)->waits.task);
    g_free(task);
}

WlMeter *wl_meter_new(const WlSession *session, WlFormats *formats, WlLiveNames *names,
                      GError **error)
{
    static const char *const in_ns[] = {"local",    "global", "perf", "mono",
                                        "mono_raw", "boot",   "tai",  NULL};
    g_autofree char *clock = wl_kernel_read_choice(session->dir, "trace_clock");
    g_autofree WlMeter *meter = g_new0(WlMeter, 1);
    meter->session = session;
    meter->names = names;
    meter->kind = wl_setup_get_kind(session->setup);
    if (!g_strv_contains(in_ns, clock)) {
        wl_fail_run(error, _("measuring latency needs a clock that counts nanoseconds, not %s"),
                    clock);
        return NULL;
    }
    if (meter->kind == WL_KIND_SPAN
            ? !prepare_spans(meter, formats, error)
            : !prepare_waits(meter, formats, error) || !prepare_timers(meter, formats, error))
        return NULL;
    meter->tasks = g_hash_table_new_full(NULL, NULL, NULL, free_task);
    meter->traced_pids = g_hash_table_new(NULL, NULL);
    meter->has_cpu_mask = wl_setup_get_cpus(session->setup, &meter->traced_cpus);
    return g_steal_pointer(&meter);
}

void wl_meter_free(WlMeter *meter)
{
    g_clear_pointer(&meter->timers, wl_timer_meter_free);
    g_clear_pointer(&meter->spans, wl_span_meter_free);
    g_hash_table_unref(meter->tasks);
    g_hash_table_unref(meter->traced_pids);
    g_free(meter);
}

void wl_meter_distrust_until(WlMeter *meter, guint64 time_ns)
{
    meter->trusted_from = MAX(meter->trusted_from, (WlTime)time_ns);
}

static gboolean is_traced(WlMeter *meter, int pid)
{
    const GArray *pids = meter->session->pids;
    if (pids->len == 0)
        return TRUE;
    /* The session's list of pids is complete only once tracing has started. */
    if (g_hash_table_size(meter->traced_pids) == 0)
        for (guint i = 0; i < pids->len; i++)
            g_hash_table_add(meter->traced_pids, GINT_TO_POINTER(g_array_index(pids, int, i)));
    return g_hash_table_contains(meter->traced_pids, GINT_TO_POINTER(pid));
}

static void forget_past(WlWaits *waits)
{
    WlTask *task = waits->task;
    task->states.times[0] = task->states.times[task->states.length - 1];
    task->states.values[0] = task->states.values[task->states.length - 1];
    task->states.length = 1;
    if (task->n_wakes > 1)
        task->wakes[0] = task->wakes[task->n_wakes - 1];
    task->n_wakes = MIN(task->n_wakes, 1);
}

/* NULL for an idle task, and for one that is not traced. */
static Task *find(WlMeter *meter, int pid, WlTime time)
{
    Task *task = g_hash_table_lookup(meter->tasks, GINT_TO_POINTER(pid));
    if (task && task->waits.task->states.times[0] >= meter->trusted_from)
        return task;
    if (pid <= 0 || !is_traced(meter, pid))
        return NULL;
    task = g_memdup2(&(Task){.waits.task = wl_task_new(0, pid)}, sizeof *task);
    wl_waits_set_unknown(&task->waits, time);
    g_hash_table_insert(meter->tasks, GINT_TO_POINTER(pid), task);
    return task;
}

static void take_name(Task *task, const char *record, const struct tep_format_field *comm)
{
    guint offset = comm->offset, size = comm->size;
    if (comm->flags & TEP_FIELD_IS_DYNAMIC) {
        offset = wl_load_field(record, comm) & 0xffff;
        size = wl_load_field(record, comm) >> 16;
    }
    strncpy(task->name, record + offset, MIN(size, WL_TASK_NAME_SIZE));
}

static gboolean is_watched(const WlMeter *meter, int pid, const char *name)
{
    const GPtrArray *tasks = meter->session->setup->tasks;
    for (guint i = 0; i < tasks->len; i++) {
        const char *wanted = tasks->pdata[i];
        /* The kernel keeps only the start of a long name. */
        if (wanted[strspn(wanted, "0123456789")] ? strncmp(wanted, name, WL_TASK_NAME_SIZE - 1) == 0
                                                 : g_ascii_strtoll(wanted, NULL, 10) == pid)
            return TRUE;
    }
    return tasks->len == 0;
}

static gboolean give(const WlMeter *meter, const Task *task, WlRange range, WlMeasured *measured)
{
    int pid = task->waits.task->pid;
    if (range.from <= 0 || range.from < meter->trusted_from || range.to < range.from ||
        !is_watched(meter, pid, task->name))
        return FALSE;
    *measured = (WlMeasured){range.from, range.to - range.from, pid, {0}};
    memcpy(measured->name, task->name, sizeof task->name);
    return TRUE;
}

/* Where the task's present wait starts for the meter's kind, or WL_NO_TIME. */
static WlTime start_of_wait(const WlMeter *meter, const Task *task)
{
    WlState state = wl_waits_state(&task->waits);
    WlTime since = task->waits.task->states.times[0];
    const WlWake *wake = task->waits.task->wakes;
    /* Without its sched_wakeup, it may have run meanwhile on a CPU that is not traced. */
    if (meter->kind == WL_KIND_PREEMPT || state != WL_STATE_WOKEN ||
        (meter->has_cpu_mask && wake->queued == WL_NO_TIME))
        return meter->kind == WL_KIND_PREEMPT && state == WL_STATE_PREEMPTED ? since : WL_NO_TIME;
    if (meter->kind == WL_KIND_RUNQUEUE)
        return wake->queued;
    if (meter->kind == WL_KIND_TIMER || (meter->kind == WL_KIND_CYCLE && wake->due != WL_NO_TIME))
        return wake->due;
    return wake->start_unseen ? WL_NO_TIME : since;
}

WlMeasured wl_meter_get_oldest(const WlMeter *meter, guint64 since_ns)
{
    WlTime since = MAX((WlTime)since_ns, MAX(meter->trusted_from, 1));
    WlMeasured oldest = {.start_ns = meter->spans ? wl_span_meter_get_oldest(meter->spans, since)
                                                  : G_MAXUINT64};
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, meter->tasks);
    for (gpointer value; g_hash_table_iter_next(&iter, NULL, &value);) {
        const Task *task = value;
        WlTime start = task->cycles.start ? task->cycles.start : start_of_wait(meter, task);
        /* The task may well be asleep. */
        gboolean is_unsure = task->waits.provisional_sleep != WL_STATE_DEAD && !task->cycles.start;
        if (start >= since && (guint64)start < oldest.start_ns && !is_unsure)
            give(meter, task, (WlRange){start, start}, &oldest);
    }
    if (meter->kind == WL_KIND_CYCLE)
        oldest.pid = 0;
    return oldest;
}

static gboolean switch_out(WlMeter *meter, const WlLiveEvent *event, WlMeasured *ended)
{
    int pid = wl_load_field(event->record, meter->prev_pid);
    guint64 state = wl_load_field(event->record, meter->prev_state);
    Task *task = find(meter, pid, event->time);
    if (!task || state & GONE) {
        g_hash_table_remove(meter->tasks, GINT_TO_POINTER(pid));
        return FALSE;
    }
    take_name(task, event->record, meter->prev_comm);
    wl_waits_switch_out(&task->waits, event->time, 0,
                        state & NOT_RUNNABLE ? WL_STATE_SLEEPING : WL_STATE_PREEMPTED);
    forget_past(&task->waits);
    return meter->kind == WL_KIND_CYCLE && state & INTERRUPTIBLE &&
           give(meter, task, wl_cycle_meter_sleep(&task->cycles, event->time), ended);
}

static WlRange switch_in(WlMeter *meter, Task *task, WlTime time)
{
    const WlTask *own = task->waits.task;
    WlRange ended = {start_of_wait(meter, task), time};
    if (meter->kind == WL_KIND_CYCLE && wl_waits_state(&task->waits) == WL_STATE_WOKEN)
        ended = wl_cycle_meter_run(&task->cycles, own->states.times[0], own->wakes->due,
                                   own->wakes->waker_kind == WL_WAKER_INTERRUPT);
    else if (meter->kind == WL_KIND_CYCLE)
        ended = (WlRange){0};
    wl_waits_switch_in(&task->waits, &no_losses, time, 0);
    return ended;
}

static WlRange wake_up(WlMeter *meter, Task *task, guint kind, const WlLiveEvent *event)
{
    WlWaits *waits = &task->waits;
    const WlLiveTimer *timer =
        meter->timers && kind == WAKING ? wl_timer_meter_find_emitter(meter->timers, event) : NULL;
    timer = timer && timer->set >= meter->trusted_from ? timer : NULL;
    gboolean in_interrupt = timer || wl_record_flags(event->record) & WL_IN_INTERRUPT;
    const WlWake wake = {.queued = WL_NO_TIME,
                         .due = timer ? timer->expires + timer->offset : WL_NO_TIME,
                         .waker_kind = in_interrupt ? WL_WAKER_INTERRUPT : WL_WAKER_TASK,
                         .start_unseen = kind == WAKEUP};
    if (kind == WAKING)
        wl_waits_waking(waits, &no_losses, event->time, &wake);
    else
        wl_waits_wakeup(waits, &no_losses, event->time,
                        wl_waits_wakeup_starts(waits, &no_losses, event->time) ? &wake : NULL);
    return meter->kind == WL_KIND_CYCLE && timer && timer->set_by == waits->task->pid
               ? wl_cycle_meter_expire(&task->cycles, timer)
               : (WlRange){0};
}

static gboolean add_timer_event(WlMeter *meter, const WlLiveEvent *event, WlMeasured *ended)
{
    const WlLiveTimer *timer = wl_timer_meter_add(meter->timers, event);
    Task *task =
        timer && meter->kind == WL_KIND_CYCLE ? find(meter, timer->set_by, event->time) : NULL;
    return task && give(meter, task, wl_cycle_meter_set_timer(&task->cycles, timer), ended);
}

static gboolean add_marker(WlMeter *meter, const WlLiveEvent *event, WlMeasured *ended)
{
    guint offset = meter->marker_text->offset;
    const char *text = event->record + offset;
    if (event->format != meter->marker || event->size <= offset ||
        !wl_span_meter_add(meter->spans, event, text, strnlen(text, event->size - offset), ended) ||
        (WlTime)ended->start_ns < meter->trusted_from)
        return FALSE;
    g_strlcpy(ended->name, wl_live_names_get(meter->names, ended->pid), sizeof ended->name);
    return is_watched(meter, ended->pid, ended->name);
}

guint wl_meter_add(WlMeter *meter, const WlLiveEvent *event, WlMeasured ended[2])
{
    if (meter->spans)
        return add_marker(meter, event, ended);
    guint kind = 0;
    while (kind < N_EVENTS && meter->formats[kind] != event->format)
        kind++;
    if (kind == N_EVENTS)
        return meter->timers && add_timer_event(meter, event, ended);
    int pid = wl_load_field(event->record, meter->pid[kind]);
    guint count = kind == SWITCH && switch_out(meter, event, ended);
    if (kind == WAKEUP_NEW && meter->session->setup->children &&
        is_traced(meter, wl_record_pid(event->record)))
        g_hash_table_add(meter->traced_pids, GINT_TO_POINTER(pid));
    Task *task = find(meter, pid, event->time);
    if (!task)
        return count;

    take_name(task, event->record, meter->comm[kind]);
    if (kind == SWITCH)
        count += give(meter, task, switch_in(meter, task, event->time), ended + count);
    else if (kind != MIGRATE)
        count += give(meter, task, wake_up(meter, task, kind, event), ended);
    if (kind > WAKING && meter->has_cpu_mask &&
        !CPU_ISSET(wl_load_field(event->record, meter->cpu[kind]), &meter->traced_cpus)) {
        wl_waits_set_unknown(&task->waits, event->time);
        task->cycles = (WlCycleMeter){0};
    }
    forget_past(&task->waits);
    return count;
}
