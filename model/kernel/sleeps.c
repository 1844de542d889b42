#include "kernel/sleeps.h"

#include "kernel/detours.h"
#include "kernel/retries.h"
#include "kernel/stacks.h"
#include "kernel/timers.h"
#include "role.h"

/* In states. A call may sleep many times, but nothing comes between a fault and its sleep. */
#define CALL_REACH 128
#define EVENT_REACH 2
#define MOST_GO_BETWEENS 4
#define LIBRARY_FRAMES 8
#define BLOCK_SOFTIRQ 4

#define FUTEX_COMMAND 0x7f
#define FUTEX_WAIT 0
#define FUTEX_LOCK_PI 6
#define FUTEX_WAIT_BITSET 9
#define FUTEX_LOCK_PI2 13
/* What the C libraries and most runtimes keep in a mutex that has waiters. */
#define CONTENDED 2
#define HAS_WAITERS 0x80000000u

static const WlSleep unknown_sleep = {.interrupt = G_MAXUINT32};

typedef struct {
    const char *fragment; /* Of a function's name. */
    WlSleepKind kind;
    WlChannel channel;
    gboolean fills_queue;
} Clue;

/* The first row that any frame fits decides: a lock inside reclaim is part of reclaim. */
static const Clue clues[] = {
    {"refrigerator", .kind = WL_SLEEP_FROZEN},
    {"do_freezer_trap", .kind = WL_SLEEP_FROZEN},
    {"handle_over_high", .kind = WL_SLEEP_MEMORY_LIMIT},
    {"try_to_free_mem_cgroup_pages", .kind = WL_SLEEP_MEMORY_LIMIT},
    {"mem_cgroup_oom", .kind = WL_SLEEP_MEMORY_LIMIT},
    {"direct_compact", .kind = WL_SLEEP_COMPACTION},
    {"compact_zone", .kind = WL_SLEEP_COMPACTION},
    {"migration_entry_wait", .kind = WL_SLEEP_COMPACTION},
    {"try_to_free_pages", .kind = WL_SLEEP_RECLAIM},
    {"reclaim_throttle", .kind = WL_SLEEP_RECLAIM},
    {"node_reclaim", .kind = WL_SLEEP_RECLAIM},
    {"rt_mutex_wait_proxy_lock", .kind = WL_SLEEP_USER_LOCK},
    {"rwsem_down", .kind = WL_SLEEP_KERNEL_LOCK},
    {"percpu_rwsem_wait", .kind = WL_SLEEP_KERNEL_LOCK},
    {"mutex_lock", .kind = WL_SLEEP_KERNEL_LOCK},
    {"rtlock", .kind = WL_SLEEP_KERNEL_LOCK},
    {"rwbase_", .kind = WL_SLEEP_KERNEL_LOCK},
    {"vma_start_write", .kind = WL_SLEEP_KERNEL_LOCK},
    {"__down", .kind = WL_SLEEP_KERNEL_LOCK},
    {"down_read", .kind = WL_SLEEP_KERNEL_LOCK},
    {"down_write", .kind = WL_SLEEP_KERNEL_LOCK},
    {"futex_lock_pi", .kind = WL_SLEEP_USER_LOCK},
    {"rt_mutex_slowlock", .kind = WL_SLEEP_KERNEL_LOCK},
    {"do_swap_page", .kind = WL_SLEEP_SWAP_IN},
    {"swapin", .kind = WL_SLEEP_SWAP_IN},
    {"filemap_fault", .kind = WL_SLEEP_MAJOR_FAULT},
    {"lock_page_or_retry", .kind = WL_SLEEP_MAJOR_FAULT},
    {"folio_lock_or_retry", .kind = WL_SLEEP_MAJOR_FAULT},
    {"balance_dirty_pages", .kind = WL_SLEEP_FILE_IO, .fills_queue = TRUE},
    {"wbt_wait", .kind = WL_SLEEP_FILE_IO, .fills_queue = TRUE},
    {"rq_qos_wait", .kind = WL_SLEEP_FILE_IO, .fills_queue = TRUE},
    {"blk_mq_get_tag", .kind = WL_SLEEP_FILE_IO, .fills_queue = TRUE},
    {"fsync", .kind = WL_SLEEP_FILE_IO},
    {"sync_file", .kind = WL_SLEEP_FILE_IO},
    {"sync_inodes", .kind = WL_SLEEP_FILE_IO},
    {"jbd2_", .kind = WL_SLEEP_FILE_IO},
    {"wait_transaction", .kind = WL_SLEEP_FILE_IO},
    {"xlog_", .kind = WL_SLEEP_FILE_IO},
    {"io_schedule", .kind = WL_SLEEP_FILE_IO},
    {"folio_wait", .kind = WL_SLEEP_FILE_IO},
    {"wait_on_page", .kind = WL_SLEEP_FILE_IO},
    {"wait_on_buffer", .kind = WL_SLEEP_FILE_IO},
    {"submit_bio", .kind = WL_SLEEP_FILE_IO},
    {"p9_client", .kind = WL_SLEEP_FILE_IO},
    {"rpc_wait", .kind = WL_SLEEP_FILE_IO},
    {"request_wait_answer", .kind = WL_SLEEP_FILE_IO},
    {"futex", .channel = WL_CHANNEL_FUTEX},
    {"pipe_write", .channel = WL_CHANNEL_PIPE},
    {"tty_write", .channel = WL_CHANNEL_TERMINAL},
    {"sendmsg", .channel = WL_CHANNEL_SOCKET},
};

/* Such frames say how a task waits for a lock, and not for which. */
static gboolean is_lock_machinery(const char *name)
{
    static const char *const fragments[] = {"rwsem",  "mutex_",   "rtlock",    "rwbase_",
                                            "__down", "rt_spin_", "down_read", "down_write"};
    for (gsize i = 0; i < G_N_ELEMENTS(fragments); i++)
        if (strstr(name, fragments[i]))
            return TRUE;
    return FALSE;
}

/* NULL if none fits. One long text is much quicker to search than each frame. */
static const Clue *find_clue(const GPtrArray *frames)
{
    g_autoptr(GString) all = g_string_sized_new(1024);
    for (guint i = 0; i < frames->len; i++)
        g_string_append_c(g_string_append(all, frames->pdata[i]), ' ');
    for (const Clue *clue = clues; all->len > 0 && clue < clues + G_N_ELEMENTS(clues); clue++)
        if (strstr(all->str, clue->fragment))
            return clue;
    return NULL;
}

static void read_frames(WlSleep *sleep, const WlTrace *trace, GPtrArray *frames)
{
    const Clue *best = find_clue(frames);
    if (best) {
        sleep->kind = best->kind;
        sleep->channel = best->channel;
        sleep->fills_queue = best->fills_queue;
        sleep->inherits_priority = best->kind == WL_SLEEP_USER_LOCK;
    }
    const char *function;
    while ((function = wl_blocking_function(frames)) && is_lock_machinery(function))
        g_ptr_array_remove(frames, (gpointer)function);
    /* Without symbols, the scheduler's own frames look like any other. */
    if (!function || g_str_has_prefix(function, "0x") || g_str_has_prefix(function, "kernel+0x"))
        return;
    sleep->has_stack = TRUE;
    sleep->function = wl_names_add(trace->names, function, wl_function_stem(function));
    /* The freezer's own function is usually inlined there. */
    if (g_str_equal(function, "get_signal"))
        sleep->kind = WL_SLEEP_FROZEN;
}

/* A futex does not say what it is for, but the function that waits on it does. */
static WlSleepKind kind_by_library(const char *name)
{
    static const char *const locks[] = {"pthread_mutex_", "lll_lock_wait", "pthread_rwlock_",
                                        "mtx_lock",       "utex::lock",    "lock_contended",
                                        "g_mutex_lock"};
    static const char *const conditions[] = {"pthread_cond_", "sem_wait",           "sem_timedwait",
                                             "ondvar::",      "condition_variable", "g_cond_wait",
                                             "pthread_join"};
    for (gsize i = 0; i < G_N_ELEMENTS(locks); i++)
        if (strstr(name, locks[i]))
            return WL_SLEEP_USER_LOCK;
    for (gsize i = 0; i < G_N_ELEMENTS(conditions); i++)
        if (strstr(name, conditions[i]))
            return WL_SLEEP_TASK;
    return WL_SLEEP_UNKNOWN;
}

static WlSleep *interpret_stack(const WlTrace *trace, const GArray *all)
{
    WlSleep *sleep = g_memdup2(&unknown_sleep, sizeof unknown_sleep);
    g_autoptr(GPtrArray) kernel = g_ptr_array_new();
    WlSleepKind by_library = WL_SLEEP_UNKNOWN;
    for (guint i = 0; i < all->len; i++) {
        const WlStackFrame *frame = &g_array_index(all, WlStackFrame, i);
        if (!frame->is_user)
            g_ptr_array_add(kernel, (char *)frame->name);
        else if (i < kernel->len + LIBRARY_FRAMES && !by_library)
            by_library = kind_by_library(frame->name);
    }
    sleep->call = wl_syscall_of_stack(trace, kernel);
    read_frames(sleep, trace, kernel);
    if (!sleep->kind && (sleep->channel == WL_CHANNEL_FUTEX || !sleep->has_stack)) {
        sleep->kind = by_library == WL_SLEEP_USER_LOCK ? by_library : WL_SLEEP_UNKNOWN;
        sleep->is_condition = by_library == WL_SLEEP_TASK;
    }
    return sleep;
}

static WlSleep read_stack(const WlTrace *trace, WlPass *pass, const WlTask *task, guint32 step)
{
    WlEventRef ref;
    if (!wl_find_switch_out(trace, task, step, &ref))
        return unknown_sleep;
    g_autoptr(GArray) frames =
        wl_event_frames(trace, wl_pass_decoder(pass), wl_pass_stack_reader(pass), ref);
    if (frames->len == 0)
        return unknown_sleep;
    gpointer *note = wl_pass_note_on_stack(pass, frames);
    if (!*note)
        *note = interpret_stack(trace, frames);
    return *(const WlSleep *)*note;
}

WL_DEFINE_ROLES(blocked_reason_roles, "sched_blocked_reason")

/* Android's kernels name the blocking function as they wake a task. */
static void read_blocked_reason(WlSleep *sleep, const WlTrace *trace, WlPass *pass,
                                const WlTask *task, guint32 step)
{
    const WlSteps *states = &task->states;
    if (step + 1 >= states->length)
        return;
    WlRange range = {states->times[step + 1] - WL_MILLISECOND / 20,
                     MIN(wl_steps_end(states, step + 1), states->times[step + 1] + WL_MILLISECOND)};
    range.from = MAX(range.from, states->times[step]);
    WlScan scan = wl_scan(trace, blocked_reason_roles(trace), WL_ANY_CPU, NULL, range);
    gint64 number;
    for (WlSighting at; wl_scan_next(&scan, &at);) {
        wl_pass_read(pass, at.ref);
        if (!wl_pass_number(pass, "pid", &number) || number != task->pid)
            continue;
        g_autoptr(GPtrArray) frames = g_ptr_array_new();
        WlName caller = wl_pass_function(pass, "caller");
        if (caller)
            g_ptr_array_add(frames, (char *)wl_names_get(trace->names, caller));
        read_frames(sleep, trace, frames);
        sleep->function = sleep->function ? sleep->function : caller;
        if (!sleep->kind && wl_pass_number(pass, "io_wait", &number) && number)
            sleep->kind = WL_SLEEP_FILE_IO;
        return;
    }
}

static void read_call(WlSleep *sleep, const WlTrace *trace, WlPass *pass, const WlTask *task,
                      WlTime time)
{
    WlSyscall call = wl_syscall_at(trace, pass, task, time, CALL_REACH);
    sleep->call = call.name ? call.name : sleep->call;
    sleep->futex = call.futex;
    if (!call.futex || sleep->kind || sleep->is_condition)
        return;
    guint command = call.futex_operation & FUTEX_COMMAND;
    sleep->channel = WL_CHANNEL_FUTEX;
    sleep->inherits_priority = command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
    sleep->inferred = (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) &&
                      (call.futex_value == CONTENDED ||
                       (call.futex_value & HAS_WAITERS && call.futex_value != G_MAXUINT32));
    if (sleep->inherits_priority || sleep->inferred)
        sleep->kind = WL_SLEEP_USER_LOCK;
}

enum {
    CONTENDS = 1,
    FAULTS
};
WL_DEFINE_ROLES(last_act_roles, "contention_begin", "page_fault_user", "contention_end", "sys_*",
                "hrtimer_start")
WL_DEFINE_ROLES(thaw_roles, "cgroup_unfreeze")

static void read_events(WlSleep *sleep, const WlTrace *trace, WlPass *pass, const WlTask *task,
                        guint32 step)
{
    static const WlSleepKind of_detour[WL_N_DETOURS] = {
        [WL_DETOUR_CGROUP_RECLAIM] = WL_SLEEP_MEMORY_LIMIT,
        [WL_DETOUR_COMPACTION] = WL_SLEEP_COMPACTION,
        [WL_DETOUR_RECLAIM] = WL_SLEEP_RECLAIM,
        [WL_DETOUR_LOCK] = WL_SLEEP_KERNEL_LOCK,
        [WL_DETOUR_SYNC] = WL_SLEEP_FILE_IO};
    WlTime time = task->states.times[step];
    for (guint detour = 0; detour < WL_N_DETOURS && !sleep->kind; detour++)
        if (of_detour[detour] && wl_is_on_detour(trace, task, detour, time, NULL))
            sleep->kind = of_detour[detour];

    WlSighting last;
    gboolean has_last =
        wl_scan_back(trace, last_act_roles(trace), task, time, EVENT_REACH, &last) &&
        time - last.time < WL_MILLISECOND;
    gboolean is_open = !sleep->kind && !sleep->has_stack &&
                       wl_span_class(task->states.values[step]) == WL_STATE_BLOCKED;
    if (has_last && last.role == CONTENDS && (is_open || sleep->kind == WL_SLEEP_KERNEL_LOCK)) {
        sleep->kind = WL_SLEEP_KERNEL_LOCK;
        sleep->kernel_lock = wl_read_number(wl_pass_decoder(pass), last.ref, "lock_addr", 0);
    } else if (has_last && last.role == FAULTS && is_open) {
        sleep->kind = WL_SLEEP_MAJOR_FAULT;
        sleep->inferred = TRUE;
    }

    const WlWake *wake = wl_task_wake_of(task, step + 1);
    WlTime woken = wl_steps_end(&task->states, step);
    if (!sleep->kind && !sleep->has_stack && !sleep->futex && wake &&
        wake->waker_kind == WL_WAKER_TASK &&
        wl_scan_back(trace, thaw_roles(trace), wl_trace_task(trace, wake->waker), woken,
                     2 * EVENT_REACH, &last) &&
        last.time > time && woken - last.time < 10 * WL_MILLISECOND)
        sleep->kind = WL_SLEEP_FROZEN;
}

static gboolean keeps_journal(const WlTask *thread)
{
    return g_str_has_prefix(thread->name, "jbd2/") || g_str_has_prefix(thread->name, "xfs") ||
           g_str_has_prefix(thread->name, "btrfs-") || g_str_has_prefix(thread->name, "f2fs_");
}

/* The wake-up that gave a kernel thread the work that it was doing at `time`; moves `time` there.
 */
static const WlWake *wake_before(const WlTask *thread, WlTime *time)
{
    const WlSteps *states = &thread->states;
    guint32 step = wl_steps_find(states, *time);
    for (guint reach = 0; step != WL_NO_STEP && reach < CALL_REACH; reach++, step--) {
        if (wl_span_class(states->values[step]) == WL_STATE_WOKEN) {
            *time = states->times[step];
            return wl_task_wake_of(thread, step);
        }
    }
    return NULL;
}

static WlSleepKind kind_by_interrupt(WlSleep *sleep, const WlTrace *trace, guint32 id,
                                     gboolean is_blocked, gboolean is_direct)
{
    const WlInterrupt *interrupt = wl_trace_interrupt(trace, id);
    sleep->interrupt = id;
    if (wl_interrupt_is_timer(trace, id) && is_blocked)
        return sleep->has_stack && is_direct ? WL_SLEEP_DEVICE : WL_SLEEP_UNKNOWN;
    if (wl_interrupt_is_timer(trace, id))
        return is_direct ? WL_SLEEP_TIMEOUT : WL_SLEEP_UNKNOWN;
    if (interrupt->level == WL_INTERRUPT_SOFT && interrupt->number == BLOCK_SOFTIRQ)
        return WL_SLEEP_FILE_IO;
    return interrupt->number >= 0 ? WL_SLEEP_DEVICE : WL_SLEEP_UNKNOWN;
}

static WlSleepKind kind_by_waker(WlSleep *sleep, const WlTrace *trace, const WlTask *task,
                                 guint32 step)
{
    gboolean is_blocked = wl_span_class(task->states.values[step]) == WL_STATE_BLOCKED;
    const WlWake *wake = wl_final_wake(trace, task, step);
    WlTime time = wl_steps_end(&task->states, wake ? wake->step - 1 : step);
    for (guint hops = 0; wake && hops < MOST_GO_BETWEENS && time >= task->states.times[step];
         hops++) {
        if (wake->waker_kind == WL_WAKER_INTERRUPT)
            return kind_by_interrupt(sleep, trace, wake->waker, is_blocked, hops == 0);
        if (wake->waker_kind != WL_WAKER_TASK || wake->waker == task->id)
            break;
        const WlTask *waker = wl_trace_task(trace, wake->waker);
        if (wl_task_role(trace, waker) == WL_ROLE_KERNEL && keeps_journal(waker))
            return WL_SLEEP_FILE_IO;
        if (wl_task_role(trace, waker) == WL_ROLE_KERNEL)
            wake = wake_before(waker, &time);
        else if (is_blocked && hops > 0)
            break;
        else
            return is_blocked && !sleep->has_stack ? WL_SLEEP_KERNEL_LOCK : WL_SLEEP_TASK;
    }
    return WL_SLEEP_UNKNOWN;
}

/* Only a lock lends its waiter's priority to the task that then wakes it. */
static gboolean lent_priority(const WlTrace *trace, const WlTask *task, guint32 step)
{
    const WlWake *wake = wl_task_wake_of(task, step + 1);
    if (!wake || wake->waker_kind != WL_WAKER_TASK || trace->boosts->len == 0)
        return FALSE;
    const WlTask *waker = wl_trace_task(trace, wake->waker);
    WlTime slept = task->states.times[step], woken = task->states.times[step + 1];
    int own = wl_task_priority_at(task, slept);
    return waker->priority > own && wl_task_priority_at(waker, slept + (woken - slept) / 2) == own;
}

static WlSleep read_code(const WlTrace *trace, WlPass *pass, const WlTask *task, guint32 step)
{
    WlSleep sleep = read_stack(trace, pass, task, step);
    if (!sleep.has_stack && wl_span_class(task->states.values[step]) == WL_STATE_BLOCKED)
        read_blocked_reason(&sleep, trace, pass, task, step);
    return sleep;
}

gboolean wl_sleep_fills_queue(const WlTrace *trace, WlPass *pass, const WlTask *task, guint32 step)
{
    return read_code(trace, pass, task, step).fills_queue;
}

static WlSleep read_place(const WlTrace *trace, WlPass *pass, const WlTask *task, guint32 step)
{
    WlSleep sleep = read_code(trace, pass, task, step);
    read_call(&sleep, trace, pass, task, task->states.times[step]);
    return sleep;
}

WlSleep wl_sleep_at(const WlTrace *trace, WlPass *pass, const WlTask *task, guint32 step)
{
    WlState state = wl_span_class(task->states.values[step]);
    if (state == WL_STATE_STOPPED)
        return (WlSleep){WL_SLEEP_STOPPED, .interrupt = G_MAXUINT32};
    WlSleep sleep = read_place(trace, pass, task, step);
    read_events(&sleep, trace, pass, task, step);
    WlSleepKind by_waker = kind_by_waker(&sleep, trace, task, step);
    if (!sleep.kind && lent_priority(trace, task, step)) {
        sleep.kind = state == WL_STATE_BLOCKED ? WL_SLEEP_KERNEL_LOCK : WL_SLEEP_USER_LOCK;
        sleep.inherits_priority = TRUE;
    } else if (!sleep.kind) {
        sleep.kind = by_waker;
        sleep.inferred = by_waker == WL_SLEEP_KERNEL_LOCK || by_waker == WL_SLEEP_FILE_IO;
    }
    return sleep;
}

char *wl_describe_sleep(const WlTrace *trace, const WlSleep *sleep)
{
    const char *name = wl_names_get(trace->names, sleep->call);
    const char *function = wl_names_get(trace->names, sleep->function);
    g_autofree char *call =
        sleep->futex ? g_strdup_printf("%s 0x%" G_GINT64_MODIFIER "x", name, sleep->futex)
                     : g_strdup(sleep->call ? name : NULL);
    if (call && sleep->function)
        return g_strdup_printf("%s (%s)", call, function);
    return g_strdup(sleep->function ? function : call);
}

char *wl_sleep_place(const WlTrace *trace, const WlTask *task, guint32 step)
{
    if (step >= task->states.length)
        return NULL;
    g_autoptr(WlPass) pass = wl_pass_new_reader(trace);
    WlSleep sleep = read_place(trace, pass, task, step);
    return wl_describe_sleep(trace, &sleep);
}
