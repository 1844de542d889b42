#include "kernel/raw-syscalls.h"

#include "kernel/machine.h"
#include "kernel/syscall-fields.h"

/* The trace is examined in stretches of so many events, so that one name costs little. */
#define STRETCH_EVENTS 100000
/* Where a 64-bit kernel puts the stacks and libraries of a 32-bit program. Above lie -1 and such.
 */
#define LOWEST_HIGH_ADDRESS 0xe0000000u
#define HIGHEST_ADDRESS 0xffff0000u

enum {
    ENTER = 1,
    LEAVE,
    NAMED,
    EXEC,
};

static const char *const exec_calls[] = {"execve", "execveat", NULL};

struct WlRawSyscalls {
    const WlTrace *trace;
    WlAbi machine, compat; /* The second is that of its 32-bit programs. */
    const WlName *tables[WL_N_ABIS];
    WlSteps stretches;
};

/* What is known of a program, from one exec to the next. Its threads and forks share it. */
typedef struct {
    gboolean is_wide, is_narrow;
    guint64 address; /* The first high one. It might be any left-over value, so it takes two. */
} Program;

typedef struct {
    WlSteps programs; /* Indices into the stretch's. */
    WlTime last_time;
    gint64 call; /* The one it is in, or -1. */
} Thread;

typedef struct {
    GArray *programs;
    GHashTable *threads; /* By task. */
} Stretch;

static guint8 role_of(const WlEventType *type)
{
    return g_str_equal(type->name, "sys_enter")            ? ENTER
           : g_str_equal(type->name, "sys_exit")           ? LEAVE
           : g_str_has_prefix(type->name, "sys_enter_")    ? NAMED
           : g_str_equal(type->name, "sched_process_exec") ? EXEC
                                                           : 0;
}

static WlAbi abi_of(const WlRawSyscalls *self, const Program *program)
{
    return program->is_wide ? self->machine : program->is_narrow ? self->compat : WL_ABI_UNKNOWN;
}

static Program *program_of(const Stretch *stretch, const Thread *thread, WlTime time)
{
    guint32 index = wl_steps_at(&thread->programs, time, thread->programs.values[0]);
    return &g_array_index(stretch->programs, Program, index);
}

static Program *start_program(Stretch *stretch, Thread *thread, WlTime time)
{
    wl_steps_append(&thread->programs, time, stretch->programs->len);
    g_array_set_size(stretch->programs, stretch->programs->len + 1);
    return &g_array_index(stretch->programs, Program, stretch->programs->len - 1);
}

static Thread *thread_of(const WlTrace *trace, Stretch *stretch, const WlSighting *at)
{
    const WlTask *task = at->task;
    Thread *thread = g_hash_table_lookup(stretch->threads, task);
    if (thread)
        return thread;
    const Thread *parent =
        task->parent == WL_NO_TASK
            ? NULL
            : g_hash_table_lookup(stretch->threads, wl_trace_task(trace, task->parent));
    guint32 inherited = parent ? wl_steps_find(&parent->programs, task->born) : WL_NO_STEP;
    thread = g_memdup2(&(Thread){.last_time = at->time, .call = -1}, sizeof(Thread));
    if (inherited != WL_NO_STEP &&
        !wl_trace_is_blind(trace, parent->programs.times[inherited], at->time))
        wl_steps_append(&thread->programs, at->time, parent->programs.values[inherited]);
    else
        start_program(stretch, thread, at->time);
    g_hash_table_insert(stretch->threads, (gpointer)task, thread);
    return thread;
}

static void read_entry(WlPass *pass, Thread *thread, Program *program)
{
    WlSyscallArguments arguments = wl_syscall_read_arguments(pass);
    if (!wl_pass_number(pass, "id", &thread->call))
        thread->call = -1;
    program->is_wide |= arguments.is_wide;
    for (gsize i = 0; i < WL_N_SYSCALL_ARGUMENTS; i++) {
        guint64 value = arguments.values[i];
        if (value < LOWEST_HIGH_ADDRESS || value >= HIGHEST_ADDRESS)
            continue;
        program->is_narrow |= program->address && program->address != value;
        program->address = value;
    }
}

static gboolean may_exec(const WlRawSyscalls *self, const Program *program, gint64 call)
{
    return wl_syscall_is(self->trace, self->machine, call, exec_calls) ||
           (!program->is_wide && wl_syscall_is(self->trace, self->compat, call, exec_calls));
}

static void read_exit(const WlRawSyscalls *self, WlPass *pass, Stretch *stretch, Thread *thread)
{
    WlTime time = wl_pass_event(pass)->time;
    gint64 entered = thread->call, left, result;
    thread->call = -1;
    if (!wl_pass_number(pass, "id", &left) || !wl_syscall_read_result(pass, &result) || result != 0)
        return;
    if (!may_exec(self, program_of(stretch, thread, time), entered < 0 ? left : entered))
        return;
    Program *program = start_program(stretch, thread, time);
    /* On x86, an exec leaves by the number that the new program knows it by. */
    if (entered >= 0 && left != entered) {
        program->is_wide = wl_syscall_is(self->trace, self->machine, left, exec_calls);
        program->is_narrow = wl_syscall_is(self->trace, self->compat, left, exec_calls);
    }
}

static void free_thread(gpointer thread)
{
    wl_steps_clear(&((Thread *)thread)->programs);
    g_free(thread);
}

static gpointer make_stretch(const WlTrace *trace, guint index)
{
    const WlRawSyscalls *self = wl_raw_syscalls(trace);
    Stretch *stretch = g_new(Stretch, 1);
    *stretch = (Stretch){g_array_new(FALSE, TRUE, sizeof(Program)),
                         g_hash_table_new_full(NULL, NULL, NULL, free_thread)};
    WlRange range = {self->stretches.times[index], wl_steps_end(&self->stretches, index)};
    g_autoptr(WlPass) pass = wl_pass_new(trace, role_of, NULL, range);
    for (WlSighting at; wl_pass_next(pass, &at);) {
        if (!at.task)
            continue;
        Thread *thread = thread_of(trace, stretch, &at);
        /* An exec may have been lost. */
        if (at.role == EXEC || wl_trace_is_blind(trace, thread->last_time, at.time))
            start_program(stretch, thread, at.time);
        thread->last_time = at.time;
        Program *program = program_of(stretch, thread, at.time);
        /* The kernel leaves 32-bit programs out of the named events. */
        program->is_wide |= at.role == NAMED;
        if (at.role == ENTER || at.role == LEAVE)
            wl_pass_read(pass, at.ref);
        if (at.role == ENTER)
            read_entry(pass, thread, program);
        else if (at.role == LEAVE)
            read_exit(self, pass, stretch, thread);
    }
    return stretch;
}

static void free_stretch(gpointer stretch)
{
    g_array_unref(((Stretch *)stretch)->programs);
    g_hash_table_unref(((Stretch *)stretch)->threads);
    g_free(stretch);
}

static WlAbi abi_around(const WlRawSyscalls *self, const WlEvent *event)
{
    static const WlDerived derived = {make_stretch, free_stretch};
    const Stretch *stretch =
        wl_trace_derive(self->trace, &derived, wl_steps_find(&self->stretches, event->time));
    const Thread *thread = g_hash_table_lookup(
        stretch->threads, wl_trace_task_at(self->trace, event->pid, event->cpu, event->time));
    return thread ? abi_of(self, program_of(stretch, thread, event->time)) : WL_ABI_UNKNOWN;
}

WlName wl_raw_syscall_name(const WlRawSyscalls *self, WlPass *pass, gint64 number)
{
    WlAbi abi = self->machine;
    if (abi != WL_ABI_UNKNOWN && wl_abi_is_32_bit(abi) == wl_syscall_read_arguments(pass).is_wide)
        abi = wl_abi_is_32_bit(abi) ? WL_ABI_UNKNOWN : abi_around(self, wl_pass_event(pass));
    if ((guint64)number < WL_N_SYSCALLS && self->tables[abi][number])
        return self->tables[abi][number];
    WlLabel label;
    int length = g_snprintf(label.text, sizeof label.text, "syscall_%" G_GINT64_FORMAT, number);
    return wl_names_add(self->trace->names, label.text, length);
}

gboolean wl_syscall_execs(const WlTrace *trace, WlName name)
{
    return g_strv_contains(exec_calls, wl_names_get(trace->names, name));
}

static gpointer make_namer(const WlTrace *trace, guint unused)
{
    WlRawSyscalls *self = g_new0(WlRawSyscalls, 1);
    self->trace = trace;
    self->machine = wl_find_machine(trace);
    self->compat = self->machine == WL_ABI_X86_64  ? WL_ABI_I386
                   : self->machine == WL_ABI_ARM64 ? WL_ABI_ARM
                                                   : WL_ABI_UNKNOWN;
    const WlAbi used[] = {WL_ABI_UNKNOWN, self->machine, self->compat};
    for (gsize i = 0; i < G_N_ELEMENTS(used); i++)
        self->tables[used[i]] = wl_syscall_table(trace, used[i]);

    wl_steps_append(&self->stretches, trace->start, 0);
    WlEventRef first;
    for (guint64 row = STRETCH_EVENTS; wl_order_event_at(trace, NULL, row, &first);
         row += STRETCH_EVENTS)
        wl_steps_append(&self->stretches, wl_stream_time(first.stream, first.index), 0);
    return self;
}

static void free_namer(gpointer self)
{
    wl_steps_clear(&((WlRawSyscalls *)self)->stretches);
    g_free(self);
}

const WlRawSyscalls *wl_raw_syscalls(const WlTrace *trace)
{
    static const WlDerived derived = {make_namer, free_namer};
    return wl_trace_derive(trace, &derived, 0);
}
