#include "kernel/machine.h"

#include "events/stack.h"
#include "kernel/syscall-fields.h"

#define MOST_EVENTS 100000
#define MOST_STACKS 64
#define AT_WORKING_FOLDER 0xffffff9cu /* AT_FDCWD */

enum {
    ENTER = 1,
    LEAVE,
    STACK,
    FIRST_SIGN, /* The rest follow the table below. */
};

/*
 * Events that are emitted inside these calls. Among 64-bit machines, the numbers that the tables
 * give them mean nothing that could emit the same. 32-bit machines share too many of theirs.
 */
static const struct {
    const char *event;
    const char *const calls[4];
} signs[] = {
    {"sched_process_fork", {"clone", "vfork"}},
    {"sched_process_exec", {"execve"}},
    {"sched_process_exit", {"exit", "exit_group"}},
    {"hrtimer_start", {"clock_nanosleep"}},
};

typedef struct {
    const WlTrace *trace;
    gboolean suggested[WL_N_ABIS];
    gboolean is_wide;
    GHashTable *calls; /* By task, the number of the call with wide arguments that it is in. */
} Clues;

static WlAbi named_in(const char *kernel)
{
    static const char *const words[WL_N_ABIS] = {
        [WL_ABI_UNKNOWN] = "ppc powerpc s390 mips sparc",
        [WL_ABI_X86_64] = "x86_64 amd64",
        [WL_ABI_ARM64] = "aarch64 arm64",
        [WL_ABI_RISCV64] = "riscv64",
        [WL_ABI_GENERIC] = "loongarch64 loong64",
        [WL_ABI_I386] = "i386 i486 i586 i686 -686",
        [WL_ABI_ARM] = "armv5 armv6 armv7 armmp",
    };
    /* uname ends with the machine. What comes before, such as the host's name, may mislead. */
    const char *last = strrchr(kernel, ' ') ? strrchr(kernel, ' ') : kernel;
    for (WlAbi abi = 0; abi < WL_N_ABIS; abi++) {
        g_auto(GStrv) own = g_strsplit(words[abi], " ", 0);
        for (GStrv word = own; *word; word++)
            if (strstr(last, *word))
                return abi;
    }
    return WL_N_ABIS;
}

static guint8 clue_role(const WlEventType *type)
{
    for (gsize i = 0; i < G_N_ELEMENTS(signs); i++)
        if (g_str_equal(type->name, signs[i].event))
            return FIRST_SIGN + i;
    return g_str_equal(type->name, "sys_enter")  ? ENTER
           : g_str_equal(type->name, "sys_exit") ? LEAVE
           : wl_event_type_has_stack(type)       ? STACK
                                                 : 0;
}

static guint8 x86_role(const WlEventType *type)
{
    static const char *const own[] = {"local_timer_entry", "reschedule_entry", "write_msr",
                                      "x86_fpu_regs_activated", NULL};
    return g_strv_contains(own, type->name);
}

static void suggest(Clues *clues, gint64 number, gboolean is_wide, const char *const *calls)
{
    const WlAbi abis[] = {is_wide ? WL_ABI_X86_64 : WL_ABI_I386,
                          is_wide ? WL_ABI_GENERIC : WL_ABI_ARM};
    for (gsize i = 0; i < G_N_ELEMENTS(abis); i++)
        clues->suggested[abis[i]] |= wl_syscall_is(clues->trace, abis[i], number, calls);
}

static void read_entry(Clues *clues, WlPass *pass, const WlTask *task)
{
    gint64 number;
    WlSyscallArguments arguments = wl_syscall_read_arguments(pass);
    g_hash_table_remove(clues->calls, task);
    if (!wl_pass_number(pass, "id", &number) || (guint64)number >= WL_N_SYSCALLS)
        return;
    clues->is_wide |= arguments.is_wide;
    if (arguments.is_wide)
        g_hash_table_insert(clues->calls, (gpointer)task, GUINT_TO_POINTER(number));
    if ((guint32)arguments.values[0] == AT_WORKING_FOLDER)
        suggest(clues, number, arguments.is_wide, (const char *const[]){"openat", NULL});
}

static void read_stack(Clues *clues, WlPass *pass)
{
    static const struct {
        const char *prefix;
        WlAbi abi;
    } symbols[] = {{"__x64_sys_", WL_ABI_X86_64},
                   {"entry_SYSCALL_64", WL_ABI_X86_64},
                   {"__arm64_sys_", WL_ABI_ARM64},
                   {"el0_svc", WL_ABI_ARM64},
                   {"__riscv_sys_", WL_ABI_GENERIC}};
    const GArray *frames = wl_stack_reader_frames(wl_pass_stack_reader(pass), wl_pass_event(pass));
    for (guint f = 0; f < frames->len; f++)
        for (gsize i = 0; i < G_N_ELEMENTS(symbols); i++)
            clues->suggested[symbols[i].abi] |=
                g_str_has_prefix(g_array_index(frames, WlStackFrame, f).name, symbols[i].prefix);
}

static void gather(Clues *clues)
{
    g_autoptr(WlPass) pass = wl_pass_new(clues->trace, clue_role, NULL, WL_ALL_TIME);
    guint n_events = 0, n_stacks = 0;
    WlTime last = clues->trace->start;
    for (WlSighting at; n_events++ < MOST_EVENTS && wl_pass_next(pass, &at); last = at.time) {
        if (wl_trace_is_blind(clues->trace, last, at.time))
            g_hash_table_remove_all(clues->calls);
        if (at.role == LEAVE)
            g_hash_table_remove(clues->calls, at.task);
        if (at.role == LEAVE || (at.role == STACK && n_stacks++ >= MOST_STACKS))
            continue;
        const WlEvent *event = wl_pass_read(pass, at.ref);
        gpointer number;
        if (at.role == ENTER)
            read_entry(clues, pass, at.task);
        else if (at.role == STACK)
            read_stack(clues, pass);
        else if (!(event->flags & WL_INTERRUPT_FLAGS) &&
                 g_hash_table_lookup_extended(clues->calls, at.task, NULL, &number))
            suggest(clues, GPOINTER_TO_UINT(number), TRUE, signs[at.role - FIRST_SIGN].calls);
    }
}

static WlAbi deduce(const WlTrace *trace)
{
    g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
    Clues clues = {.trace = trace, .calls = calls};
    gather(&clues);
    gboolean *suggested = clues.suggested;
    if (clues.is_wide) {
        /* A 32-bit program tells which 64-bit kernel it runs on. */
        suggested[WL_ABI_X86_64] |= suggested[WL_ABI_I386] || wl_count_events(trace, x86_role);
        suggested[WL_ABI_ARM64] |= suggested[WL_ABI_ARM];
    }
    suggested[WL_ABI_I386] &= !suggested[WL_ABI_X86_64];
    suggested[WL_ABI_ARM] &= !suggested[WL_ABI_ARM64];
    suggested[WL_ABI_GENERIC] &= !suggested[WL_ABI_ARM64];
    WlAbi found = WL_ABI_UNKNOWN;
    for (WlAbi abi = 0; abi < WL_N_ABIS; abi++) {
        if (suggested[abi] && found)
            return WL_ABI_UNKNOWN;
        found = suggested[abi] ? abi : found;
    }
    return found;
}

WlAbi wl_find_machine(const WlTrace *trace)
{
    const char *told = g_getenv("WAKELINE_MACHINE");
    WlAbi named = told || trace->kernel ? named_in(told ? told : trace->kernel) : WL_N_ABIS;
    return named != WL_N_ABIS ? named : told ? WL_ABI_UNKNOWN : deduce(trace);
}
