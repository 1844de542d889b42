#include "trackers/interrupts.h"

#include "events/decoder.h"
#include "role.h"

#define NONE G_MAXUINT32
#define MAX_HARD_DEPTH 8
/* Without hrtimer_expire_exit, a handler is credited only with a wake-up this soon after it. */
#define HANDLER_REACH (100 * WL_MICROSECOND)

typedef struct {
    guint32 id;
    WlDue due;
    WlTime unpaired_since; /* WL_NO_TIME when its exit will be seen. */
    gboolean may_be_hard;  /* Its events have no flags. */
} Handler;

/* With PREEMPT_RT a softirq runs in a task, and leaves the CPU and comes back with it. */
typedef struct {
    guint32 id;
    Handler handler;
} Soft;

typedef struct {
    guint32 hard[MAX_HARD_DEPTH];
    gint32 lines[MAX_HARD_DEPTH]; /* The IRQ number whose exit ends each, or -1. */
    guint depth;
    Handler hard_handler;
    Soft soft;
    WlTime last_fact;
    gboolean exit_unseen; /* Of the last hard interrupt, and there has been no switch since. */
    /* While nothing has shown otherwise, an interrupt may have been open since this time. */
    WlTime maybe_open_since[WL_N_INTERRUPT_LEVELS];
} Cpu;

struct WlInterrupts {
    WlTrace *trace;
    WlTimers *timers;
    Cpu *cpus;
    GHashTable *ids;       /* WlInterrupt to id */
    GHashTable *suspended; /* pid to Soft */
    GHashTable *reasons;   /* The address of an IPI's reason to its WlName. */
    WlDecoder *decoder;    /* NULL until such an address turns up. */
    WlName softirq_names[10], ipi_line;
};

static const Handler no_handler = {NONE, {WL_NO_TIME, FALSE}, WL_NO_TIME, FALSE};

static guint hash_interrupt(gconstpointer data)
{
    const WlInterrupt *key = data;
    return ((key->name * 31 + key->number) * 31 + (guint)key->address) * 31 + key->level;
}

static gboolean equal_interrupts(gconstpointer a, gconstpointer b)
{
    const WlInterrupt *left = a, *right = b;
    return left->level == right->level && left->number == right->number &&
           left->name == right->name && left->address == right->address;
}

static guint32 intern(WlInterrupts *self, WlInterrupt key)
{
    gpointer id;
    if (g_hash_table_lookup_extended(self->ids, &key, NULL, &id))
        return GPOINTER_TO_UINT(id);
    GArray *table = self->trace->interrupts;
    g_hash_table_insert(self->ids, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(table->len));
    g_array_append_val(table, key);
    return table->len - 1;
}

static void forget(Cpu *cpu, WlTime maybe_open_since)
{
    *cpu = (Cpu){.hard_handler = no_handler, .soft = {NONE, no_handler}};
    cpu->maybe_open_since[WL_INTERRUPT_HARD] = maybe_open_since;
    cpu->maybe_open_since[WL_INTERRUPT_SOFT] = maybe_open_since;
}

WlInterrupts *wl_interrupts_new(WlTrace *trace, WlTimers *timers)
{
    static const char *const softirqs[] = {"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                           "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
    WlInterrupts *self = g_new0(WlInterrupts, 1);
    self->trace = trace;
    self->timers = timers;
    self->ids = g_hash_table_new_full(hash_interrupt, equal_interrupts, g_free, NULL);
    self->suspended = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->reasons = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    self->ipi_line = wl_names_add(trace->names, "IPI", strlen("IPI"));
    for (gsize i = 0; i < G_N_ELEMENTS(softirqs); i++)
        self->softirq_names[i] = wl_names_add(trace->names, softirqs[i], strlen(softirqs[i]));
    self->cpus = g_new(Cpu, trace->n_cpus);
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++)
        forget(&self->cpus[cpu], wl_streams_extent(trace->cpus[cpu].streams).from);
    return self;
}

void wl_interrupts_free(WlInterrupts *self)
{
    g_hash_table_unref(self->ids);
    g_hash_table_unref(self->suspended);
    g_hash_table_unref(self->reasons);
    g_clear_pointer(&self->decoder, wl_decoder_free);
    g_free(self->cpus);
    g_free(self);
}

static inline void show(WlInterrupts *self, int cpu, WlInterruptLevel level, WlTime time,
                        guint32 id, WlInterruptClass how)
{
    WlSteps *track = &self->trace->cpus[cpu].interrupts[level];
    if (id != NONE)
        wl_steps_append(track, time, wl_span_value(how, id));
    else if (wl_steps_last(track, WL_INTERRUPT_NONE) != WL_INTERRUPT_NONE)
        wl_steps_append(track, time, WL_INTERRUPT_NONE);
}

static void end_all(WlInterrupts *self, int cpu, WlTime time)
{
    for (guint level = 0; level < WL_N_INTERRUPT_LEVELS; level++)
        show(self, cpu, level, time, NONE, 0);
}

/* A binary record only points at an IPI's reason. The event's text has it: "(Function call
 * interrupts)". */
static WlName name_of_reason(WlInterrupts *self, const WlTrackedEvent *event)
{
    const guint64 *address = &event->fact->interrupt.reason;
    WlName name = GPOINTER_TO_UINT(g_hash_table_lookup(self->reasons, address));
    if (name)
        return name;
    if (!self->decoder)
        self->decoder = wl_decoder_new(self->trace);
    WlEvent whole;
    gboolean was_read =
        wl_decoder_read(self->decoder, (WlEventRef){event->stream, event->fact->index}, &whole);
    const char *text = was_read ? wl_decoder_text(self->decoder, &whole) : "";
    gsize length = strcspn(text, ")");
    /* A string that the file lacks is printed as its address. */
    name = *text == '(' && strspn(text + 1, "0123456789abcdefx") + 1 < length
               ? wl_names_add(self->trace->names, text + 1, length - 1)
               : event->fact->interrupt.name;
    g_hash_table_insert(self->reasons, g_memdup2(address, sizeof *address), GUINT_TO_POINTER(name));
    return name;
}

static WlName name_of(WlInterrupts *self, const WlTrackedEvent *event)
{
    return event->fact->interrupt.reason ? name_of_reason(self, event)
                                         : event->fact->interrupt.name;
}

static guint32 identify(WlInterrupts *self, WlInterruptLevel level, const WlTrackedEvent *event)
{
    WlInterrupt key = {level, event->fact->interrupt.number, name_of(self, event), 0};
    if (level == WL_INTERRUPT_SOFT && (guint)key.number < G_N_ELEMENTS(self->softirq_names))
        key.name = self->softirq_names[key.number];
    return intern(self, key);
}

/* The position on the stack of the interrupt that `event` names, or -1. */
static int find_hard(WlInterrupts *self, const Cpu *cpu, const WlTrackedEvent *event)
{
    gint32 line = event->fact->interrupt.number;
    for (int at = (int)cpu->depth - 1; at >= 0; at--)
        if (cpu->lines[at] == line &&
            (line >= 0 ||
             wl_trace_interrupt(self->trace, cpu->hard[at])->name == name_of(self, event)))
            return at;
    return -1;
}

static void end_hard_handler(WlInterrupts *self, int cpu_number, WlTime time)
{
    Cpu *cpu = &self->cpus[cpu_number];
    if (cpu->hard_handler.id == NONE)
        return;
    cpu->hard_handler = no_handler;
    gboolean resumes = cpu->soft.handler.unpaired_since == WL_NO_TIME;
    show(self, cpu_number, WL_INTERRUPT_TIMER, time, resumes ? cpu->soft.handler.id : NONE,
         WL_INTERRUPT_RESUMED);
}

static void unwind_hard(WlInterrupts *self, int cpu_number, guint depth, WlTime time)
{
    Cpu *cpu = &self->cpus[cpu_number];
    cpu->depth = depth;
    if (depth == 0)
        end_hard_handler(self, cpu_number, time);
    show(self, cpu_number, WL_INTERRUPT_HARD, time, depth ? cpu->hard[depth - 1] : NONE,
         WL_INTERRUPT_RESUMED);
}

/* On ARM and RISC-V, ipi_entry lies inside an interrupt called IPI, and only says what that is for.
 */
static gboolean name_open_ipi(WlInterrupts *self, Cpu *cpu, const WlTrackedEvent *event)
{
    if (cpu->depth == 0 || event->fact->interrupt.number >= 0)
        return FALSE;
    guint32 *open = &cpu->hard[cpu->depth - 1];
    WlSteps *track = &self->trace->cpus[event->cpu].interrupts[WL_INTERRUPT_HARD];
    if (wl_trace_interrupt(self->trace, *open)->name != self->ipi_line ||
        wl_steps_last(track, WL_INTERRUPT_NONE) != wl_span_value(WL_INTERRUPT_ENTERED, *open))
        return FALSE;
    *open = identify(self, WL_INTERRUPT_HARD, event);
    track->values[track->length - 1] = wl_span_value(WL_INTERRUPT_ENTERED, *open);
    return TRUE;
}

static void enter_hard(WlInterrupts *self, Cpu *cpu, const WlTrackedEvent *event)
{
    if (name_open_ipi(self, cpu, event))
        return;
    /* An interrupt does not nest in itself: its exit is missing, so claim no more than was seen. */
    int stale = find_hard(self, cpu, event);
    if (stale >= 0 || cpu->depth == MAX_HARD_DEPTH)
        unwind_hard(self, event->cpu, MAX(stale, 0), cpu->last_fact);

    guint32 id = identify(self, WL_INTERRUPT_HARD, event);
    cpu->lines[cpu->depth] = event->fact->interrupt.number;
    cpu->hard[cpu->depth++] = id;
    cpu->exit_unseen = event->unpaired;
    cpu->maybe_open_since[WL_INTERRUPT_HARD] = WL_TIME_MAX;
    show(self, event->cpu, WL_INTERRUPT_HARD, event->time, id, WL_INTERRUPT_ENTERED);
    if (event->unpaired)
        unwind_hard(self, event->cpu, cpu->depth - 1, event->time);
}

/* An exit with no entry: the trace, or sight of this CPU, began inside the interrupt. */
static void show_already_begun(WlInterrupts *self, WlInterruptLevel level,
                               const WlTrackedEvent *event)
{
    WlTime *since = &self->cpus[event->cpu].maybe_open_since[level];
    if (*since < event->time && !event->unpaired) {
        show(self, event->cpu, level, *since, identify(self, level, event), WL_INTERRUPT_RESUMED);
        show(self, event->cpu, level, event->time, NONE, 0);
    }
    *since = WL_TIME_MAX;
}

static void exit_hard(WlInterrupts *self, Cpu *cpu, const WlTrackedEvent *event)
{
    int at = find_hard(self, cpu, event);
    if (at >= 0)
        unwind_hard(self, event->cpu, at, event->time);
    else
        show_already_begun(self, WL_INTERRUPT_HARD, event);
}

static void end_soft(WlInterrupts *self, int cpu_number, WlTime time)
{
    self->cpus[cpu_number].soft = (Soft){NONE, no_handler};
    show(self, cpu_number, WL_INTERRUPT_TIMER, time, NONE, 0);
    show(self, cpu_number, WL_INTERRUPT_SOFT, time, NONE, 0);
}

static void enter_soft(WlInterrupts *self, Cpu *cpu, const WlTrackedEvent *event)
{
    if (cpu->soft.id != NONE)
        end_soft(self, event->cpu, cpu->last_fact);
    cpu->soft.id = identify(self, WL_INTERRUPT_SOFT, event);
    cpu->maybe_open_since[WL_INTERRUPT_SOFT] = WL_TIME_MAX;
    show(self, event->cpu, WL_INTERRUPT_SOFT, event->time, cpu->soft.id, WL_INTERRUPT_ENTERED);
    if (event->unpaired)
        end_soft(self, event->cpu, event->time);
}

static gboolean in_hard(const Cpu *cpu, WlContext context)
{
    return context == WL_CONTEXT_HARD || (context == WL_CONTEXT_UNKNOWN && cpu->depth > 0);
}

static void enter_handler(WlInterrupts *self, Cpu *cpu, const WlTrackedEvent *event)
{
    const WlFact *fact = event->fact;
    WlInterrupt key = {WL_INTERRUPT_TIMER, -1, fact->detail ? fact->timer.function : WL_NO_NAME,
                       fact->detail ? 0 : fact->timer.function};
    Handler *handler = in_hard(cpu, fact->context) ? &cpu->hard_handler : &cpu->soft.handler;
    *handler =
        (Handler){intern(self, key), wl_timers_expire(self->timers, event),
                  event->unpaired ? event->time : WL_NO_TIME, fact->context == WL_CONTEXT_UNKNOWN};
    show(self, event->cpu, WL_INTERRUPT_TIMER, event->time, handler->id, WL_INTERRUPT_ENTERED);
    if (event->unpaired)
        show(self, event->cpu, WL_INTERRUPT_TIMER, event->time, NONE, 0);
}

static void exit_handler(WlInterrupts *self, Cpu *cpu, const WlTrackedEvent *event)
{
    if (in_hard(cpu, event->fact->context)) {
        end_hard_handler(self, event->cpu, event->time);
    } else {
        cpu->soft.handler = no_handler;
        show(self, event->cpu, WL_INTERRUPT_TIMER, event->time, NONE, 0);
    }
}

static void switch_tasks(WlInterrupts *self, Cpu *cpu, const WlTrackedEvent *event)
{
    const WlFact *fact = event->fact;
    if (cpu->depth > 0 || cpu->hard_handler.id != NONE)
        unwind_hard(self, event->cpu, 0, cpu->last_fact);
    cpu->exit_unseen = FALSE;
    cpu->maybe_open_since[WL_INTERRUPT_HARD] = WL_TIME_MAX;
    cpu->maybe_open_since[WL_INTERRUPT_SOFT] = WL_TIME_MAX;

    if (cpu->soft.id != NONE || cpu->soft.handler.id != NONE) {
        if (cpu->soft.handler.unpaired_since != WL_NO_TIME)
            cpu->soft.handler = no_handler;
        if (fact->task.pid != 0)
            g_hash_table_insert(self->suspended, GINT_TO_POINTER(fact->task.pid),
                                g_memdup2(&cpu->soft, sizeof cpu->soft));
        end_soft(self, event->cpu, event->time);
    }

    gpointer key = GINT_TO_POINTER(fact->other.pid);
    const Soft *resumed =
        g_hash_table_size(self->suspended) ? g_hash_table_lookup(self->suspended, key) : NULL;
    if (!resumed)
        return;
    cpu->soft = *resumed;
    g_hash_table_remove(self->suspended, key);
    show(self, event->cpu, WL_INTERRUPT_SOFT, event->time, cpu->soft.id, WL_INTERRUPT_RESUMED);
    show(self, event->cpu, WL_INTERRUPT_TIMER, event->time, cpu->soft.handler.id,
         WL_INTERRUPT_RESUMED);
}

void wl_interrupts_feed(WlInterrupts *self, const WlTrackedEvent *event)
{
    Cpu *cpu = &self->cpus[event->cpu];
    switch (event->fact->kind) {
    case WL_FACT_SWITCH:
        switch_tasks(self, cpu, event);
        break;
    case WL_FACT_HARD_ENTRY:
        enter_hard(self, cpu, event);
        break;
    case WL_FACT_HARD_EXIT:
        exit_hard(self, cpu, event);
        break;
    case WL_FACT_SOFT_ENTRY:
        enter_soft(self, cpu, event);
        break;
    case WL_FACT_SOFT_EXIT:
        if (cpu->soft.id == NONE)
            show_already_begun(self, WL_INTERRUPT_SOFT, event);
        end_soft(self, event->cpu, event->time);
        break;
    case WL_FACT_TIMER_ENTRY:
        enter_handler(self, cpu, event);
        break;
    case WL_FACT_TIMER_EXIT:
        exit_handler(self, cpu, event);
        break;
    case WL_FACT_GAP_BEGIN:
    case WL_FACT_GAP_END:
        end_all(self, event->cpu, event->time);
        forget(cpu, event->time);
        g_hash_table_remove_all(self->suspended);
        break;
    default:
        return;
    }
    cpu->last_fact = event->time;
}

gboolean wl_interrupts_claim_wake(WlInterrupts *self, const WlTrackedEvent *event, WlWake *wake)
{
    Cpu *cpu = &self->cpus[event->cpu];
    WlContext context = event->fact->context;
    gboolean hard = in_hard(cpu, context);

    /* In Perfetto's traces only the waking has flags, and the timer's interrupt is seldom there. */
    gboolean is_misfiled = cpu->depth == 0 && cpu->soft.handler.may_be_hard;
    Handler *slot = hard && !is_misfiled ? &cpu->hard_handler : &cpu->soft.handler, handler = *slot;
    if (handler.unpaired_since != WL_NO_TIME) {
        *slot = no_handler;
        if (context == WL_CONTEXT_TASK || event->time - handler.unpaired_since > HANDLER_REACH)
            handler = no_handler;
    }

    if (handler.id != NONE) {
        WlDue timeout = wl_timers_take_timeout(self->timers, event);
        handler.due = handler.due.time == WL_NO_TIME ? timeout : handler.due;
    }

    guint32 id = handler.id;
    if (id == NONE && hard)
        id = cpu->depth ? cpu->hard[cpu->depth - 1]
                        : intern(self, (WlInterrupt){WL_INTERRUPT_HARD, -1, WL_NO_NAME, 0});
    if (id == NONE)
        id = cpu->soft.id;
    if (id == NONE && context == WL_CONTEXT_SOFT)
        id = intern(self, (WlInterrupt){WL_INTERRUPT_SOFT, -1, WL_NO_NAME, 0});
    if (id == NONE)
        return FALSE;

    wake->waker_kind = WL_WAKER_INTERRUPT;
    wake->waker = id;
    wake->due = handler.due.time;
    wake->due_doubtful = handler.due.doubtful;
    return TRUE;
}

gboolean wl_interrupts_rule_out_wake(const WlInterrupts *self, const WlTrackedEvent *event)
{
    const Cpu *cpu = &self->cpus[event->cpu];
    const WlFact *fact = event->fact;
    gboolean may_be_ipi =
        fact->kind == WL_FACT_WAKEUP && (fact->detail == event->cpu || fact->detail == WL_NO_CPU);
    return self->trace->contents & WL_HAS_WAKING_INTERRUPTS && !may_be_ipi && !cpu->exit_unseen &&
           cpu->maybe_open_since[WL_INTERRUPT_HARD] == WL_TIME_MAX &&
           cpu->maybe_open_since[WL_INTERRUPT_SOFT] == WL_TIME_MAX &&
           !(wl_duties_of_name(wl_names_get(self->trace->names, fact->task.name)) &
             WL_DUTY_WOKEN_UNSEEN);
}

void wl_interrupts_finish(WlInterrupts *self)
{
    /* Each CPU stops recording at its own time, so an open span ends with its CPU's last event. */
    for (guint cpu = 0; cpu < self->trace->n_cpus; cpu++)
        end_all(self, (int)cpu, self->cpus[cpu].last_fact);
}
