#include "trackers/interrupts.h"

#include "events/decoder.h"
#include "role.h"

#define NONE G_MAXUINT32
#define MAX_HARD_DEPTH 8
/* Without hrtimer_expire_exit, a handler is credited only with a wake-up this soon after it. */
#define HANDLER_REACH (100 * WL_MICROSECOND)

typedef struct {
    guint32 id;
    guint8 slot;
    WlTime unpaired_since; /* WL_NO_TIME when its exit will be seen. */
    gboolean may_be_hard;  /* Its events have no flags. */
} Handler;

/* With PREEMPT_RT a softirq runs in a task, and leaves the CPU and comes back with it. */
typedef struct {
    guint32 id;
    Handler handler;
} Soft;

/* What is forgotten at a gap. */
typedef struct {
    guint32 hard[MAX_HARD_DEPTH];
    gint32 lines[MAX_HARD_DEPTH]; /* The IRQ number whose exit ends each, or -1. */
    WlName names[MAX_HARD_DEPTH];
    gboolean is_ipi[MAX_HARD_DEPTH]; /* It is no device's. */
    guint depth;
    Handler hard_handler;
    Soft soft;
    WlTime last_fact;
    gboolean exit_unseen; /* Of the last hard interrupt, and there has been no switch since. */
    /* While nothing has shown otherwise, an interrupt may have been open since this time. */
    WlTime maybe_open_since[WL_N_INTERRUPT_LEVELS];
} Cpu;

struct WlInterrupts {
    _Alignas(WL_CACHE_LINE_SIZE) Cpu cpu;
    WlSteps tracks[WL_N_INTERRUPT_LEVELS];
    WlTrace *trace;
    guint number;
    WlInterruptIds *ids;
    GHashTable *known_ids;
    GHashTable *suspended; /* pid to Soft */
    GHashTable *reasons;   /* The address of an IPI's reason to its WlName. */
    WlName softirq_names[10], ipi_line;
    guint n_soft_handlers;
};

static const Handler no_handler = {NONE, 0, WL_NO_TIME, FALSE};

static guint32 intern(WlInterrupts *self, WlInterrupt key, WlTime time)
{
    return wl_interrupt_id(self->ids, self->known_ids, &key, time, self->number);
}

static void forget(Cpu *cpu, WlTime maybe_open_since)
{
    *cpu = (Cpu){.hard_handler = no_handler, .soft = {NONE, no_handler}};
    cpu->maybe_open_since[WL_INTERRUPT_HARD] = maybe_open_since;
    cpu->maybe_open_since[WL_INTERRUPT_SOFT] = maybe_open_since;
}

WlInterrupts *wl_interrupts_new(WlTrace *trace, guint cpu, WlInterruptIds *ids)
{
    static const char *const softirqs[] = {"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                           "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
    WlInterrupts *self = g_aligned_alloc0(1, sizeof *self, WL_CACHE_LINE_SIZE);
    self->trace = trace;
    self->number = cpu;
    self->ids = ids;
    self->known_ids = wl_interrupt_table_new();
    self->suspended = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->reasons = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    self->ipi_line = wl_names_add(trace->names, "IPI", strlen("IPI"));
    for (gsize i = 0; i < G_N_ELEMENTS(softirqs); i++)
        self->softirq_names[i] = wl_names_add(trace->names, softirqs[i], strlen(softirqs[i]));
    forget(&self->cpu, wl_streams_extent(trace->cpus[cpu].streams).from);
    return self;
}

static inline void show(WlInterrupts *self, WlInterruptLevel level, WlTime time, guint32 id,
                        WlInterruptClass how)
{
    WlSteps *track = &self->tracks[level];
    if (id != NONE)
        wl_steps_append(track, time, wl_span_value(how, id));
    else if (wl_steps_last(track, WL_INTERRUPT_NONE) != WL_INTERRUPT_NONE)
        wl_steps_append(track, time, WL_INTERRUPT_NONE);
}

static void end_all(WlInterrupts *self, WlTime time)
{
    for (guint level = 0; level < WL_N_INTERRUPT_LEVELS; level++)
        show(self, level, time, NONE, 0);
}

void wl_interrupts_free(WlInterrupts *self)
{
    /* Each CPU stops recording at its own time, so an open span ends with its CPU's last event. */
    end_all(self, self->cpu.last_fact);
    memcpy(self->trace->cpus[self->number].interrupts, self->tracks, sizeof self->tracks);
    g_hash_table_unref(self->known_ids);
    g_hash_table_unref(self->suspended);
    g_hash_table_unref(self->reasons);
    g_aligned_free(self);
}

/* A binary record only points at an IPI's reason. The event's text has it: "(Function call
 * interrupts)". */
static WlName name_of_reason(WlInterrupts *self, const WlTrackedEvent *event)
{
    const guint64 *address = &event->fact->interrupt.reason;
    WlName name = GPOINTER_TO_UINT(g_hash_table_lookup(self->reasons, address));
    if (name)
        return name;
    g_autoptr(WlDecoder) decoder = wl_decoder_new(self->trace);
    WlEvent whole;
    gboolean was_read =
        wl_decoder_read(decoder, (WlEventRef){event->stream, event->fact->index}, &whole);
    const char *text = was_read ? wl_decoder_text(decoder, &whole) : "";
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
    return intern(self, key, event->time);
}

/* The position on the stack of the interrupt that `event` names, or -1. */
static int find_hard(WlInterrupts *self, const Cpu *cpu, const WlTrackedEvent *event)
{
    gint32 line = event->fact->interrupt.number;
    for (int at = (int)cpu->depth - 1; at >= 0; at--)
        if (cpu->lines[at] == line && (line >= 0 || cpu->names[at] == name_of(self, event)))
            return at;
    return -1;
}

static void end_hard_handler(WlInterrupts *self, WlTime time)
{
    Cpu *cpu = &self->cpu;
    if (cpu->hard_handler.id == NONE)
        return;
    cpu->hard_handler = no_handler;
    gboolean resumes = cpu->soft.handler.unpaired_since == WL_NO_TIME;
    show(self, WL_INTERRUPT_TIMER, time, resumes ? cpu->soft.handler.id : NONE,
         WL_INTERRUPT_RESUMED);
}

static void unwind_hard(WlInterrupts *self, guint depth, WlTime time)
{
    Cpu *cpu = &self->cpu;
    cpu->depth = depth;
    if (depth == 0)
        end_hard_handler(self, time);
    show(self, WL_INTERRUPT_HARD, time, depth ? cpu->hard[depth - 1] : NONE, WL_INTERRUPT_RESUMED);
}

/* On ARM and RISC-V, ipi_entry lies inside an interrupt called IPI, and only says what that is for.
 */
static gboolean name_open_ipi(WlInterrupts *self, Cpu *cpu, const WlTrackedEvent *event)
{
    if (cpu->depth == 0 || event->fact->interrupt.number >= 0)
        return FALSE;
    guint32 *open = &cpu->hard[cpu->depth - 1];
    WlSteps *track = &self->tracks[WL_INTERRUPT_HARD];
    if (cpu->names[cpu->depth - 1] != self->ipi_line ||
        wl_steps_last(track, WL_INTERRUPT_NONE) != wl_span_value(WL_INTERRUPT_ENTERED, *open))
        return FALSE;
    *open = identify(self, WL_INTERRUPT_HARD, event);
    cpu->names[cpu->depth - 1] = name_of(self, event);
    cpu->is_ipi[cpu->depth - 1] = TRUE;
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
        unwind_hard(self, MAX(stale, 0), cpu->last_fact);

    guint32 id = identify(self, WL_INTERRUPT_HARD, event);
    cpu->lines[cpu->depth] = event->fact->interrupt.number;
    cpu->names[cpu->depth] = name_of(self, event);
    cpu->is_ipi[cpu->depth] = event->fact->interrupt.number < 0;
    cpu->hard[cpu->depth++] = id;
    cpu->exit_unseen = event->unpaired;
    cpu->maybe_open_since[WL_INTERRUPT_HARD] = WL_TIME_MAX;
    show(self, WL_INTERRUPT_HARD, event->time, id, WL_INTERRUPT_ENTERED);
    if (event->unpaired)
        unwind_hard(self, cpu->depth - 1, event->time);
}

/* An exit with no entry: the trace, or sight of this CPU, began inside the interrupt. */
static void show_already_begun(WlInterrupts *self, WlInterruptLevel level,
                               const WlTrackedEvent *event)
{
    WlTime *since = &self->cpu.maybe_open_since[level];
    if (*since < event->time && !event->unpaired) {
        show(self, level, *since, identify(self, level, event), WL_INTERRUPT_RESUMED);
        show(self, level, event->time, NONE, 0);
    }
    *since = WL_TIME_MAX;
}

static void exit_hard(WlInterrupts *self, Cpu *cpu, const WlTrackedEvent *event)
{
    int at = find_hard(self, cpu, event);
    if (at >= 0)
        unwind_hard(self, at, event->time);
    else
        show_already_begun(self, WL_INTERRUPT_HARD, event);
}

static void end_soft(WlInterrupts *self, WlTime time)
{
    self->cpu.soft = (Soft){NONE, no_handler};
    show(self, WL_INTERRUPT_TIMER, time, NONE, 0);
    show(self, WL_INTERRUPT_SOFT, time, NONE, 0);
}

static void enter_soft(WlInterrupts *self, Cpu *cpu, const WlTrackedEvent *event)
{
    if (cpu->soft.id != NONE)
        end_soft(self, cpu->last_fact);
    cpu->soft.id = identify(self, WL_INTERRUPT_SOFT, event);
    cpu->maybe_open_since[WL_INTERRUPT_SOFT] = WL_TIME_MAX;
    show(self, WL_INTERRUPT_SOFT, event->time, cpu->soft.id, WL_INTERRUPT_ENTERED);
    if (event->unpaired)
        end_soft(self, event->time);
}

static gboolean in_hard(const Cpu *cpu, WlContext context)
{
    return context == WL_CONTEXT_HARD || (context == WL_CONTEXT_UNKNOWN && cpu->depth > 0);
}

static void enter_handler(WlInterrupts *self, Cpu *cpu, WlTrackedEvent *event)
{
    const WlFact *fact = event->fact;
    WlInterrupt key = {WL_INTERRUPT_TIMER, -1, fact->detail ? fact->timer.function : WL_NO_NAME,
                       fact->detail ? 0 : fact->timer.function};
    Handler *handler = in_hard(cpu, fact->context) ? &cpu->hard_handler : &cpu->soft.handler;
    event->slot =
        handler == &cpu->hard_handler ? 0 : 1 + self->n_soft_handlers++ % (WL_N_HANDLER_SLOTS - 1);
    *handler =
        (Handler){intern(self, key, event->time), event->slot,
                  event->unpaired ? event->time : WL_NO_TIME, fact->context == WL_CONTEXT_UNKNOWN};
    show(self, WL_INTERRUPT_TIMER, event->time, handler->id, WL_INTERRUPT_ENTERED);
    if (event->unpaired)
        show(self, WL_INTERRUPT_TIMER, event->time, NONE, 0);
}

static void exit_handler(WlInterrupts *self, Cpu *cpu, const WlTrackedEvent *event)
{
    if (in_hard(cpu, event->fact->context)) {
        end_hard_handler(self, event->time);
    } else {
        cpu->soft.handler = no_handler;
        show(self, WL_INTERRUPT_TIMER, event->time, NONE, 0);
    }
}

static void switch_tasks(WlInterrupts *self, Cpu *cpu, const WlTrackedEvent *event)
{
    const WlFact *fact = event->fact;
    if (cpu->depth > 0 || cpu->hard_handler.id != NONE)
        unwind_hard(self, 0, cpu->last_fact);
    cpu->exit_unseen = FALSE;
    cpu->maybe_open_since[WL_INTERRUPT_HARD] = WL_TIME_MAX;
    cpu->maybe_open_since[WL_INTERRUPT_SOFT] = WL_TIME_MAX;

    if (cpu->soft.id != NONE || cpu->soft.handler.id != NONE) {
        if (cpu->soft.handler.unpaired_since != WL_NO_TIME)
            cpu->soft.handler = no_handler;
        if (fact->task.pid != 0)
            g_hash_table_insert(self->suspended, GINT_TO_POINTER(fact->task.pid),
                                g_memdup2(&cpu->soft, sizeof cpu->soft));
        end_soft(self, event->time);
    }

    gpointer key = GINT_TO_POINTER(fact->other.pid);
    const Soft *resumed =
        g_hash_table_size(self->suspended) ? g_hash_table_lookup(self->suspended, key) : NULL;
    if (!resumed)
        return;
    cpu->soft = *resumed;
    g_hash_table_remove(self->suspended, key);
    show(self, WL_INTERRUPT_SOFT, event->time, cpu->soft.id, WL_INTERRUPT_RESUMED);
    show(self, WL_INTERRUPT_TIMER, event->time, cpu->soft.handler.id, WL_INTERRUPT_RESUMED);
}

/* For a wake-up without flags, outside any interrupt that shows: whether no unseen one can have
 * made it. */
static gboolean rules_out_interrupts(const WlInterrupts *self, const WlTrackedEvent *event,
                                     gboolean may_be_ipi)
{
    const Cpu *cpu = &self->cpu;
    return self->trace->contents & WL_HAS_WAKING_INTERRUPTS && !may_be_ipi && !cpu->exit_unseen &&
           cpu->maybe_open_since[WL_INTERRUPT_HARD] == WL_TIME_MAX &&
           cpu->maybe_open_since[WL_INTERRUPT_SOFT] == WL_TIME_MAX &&
           !(wl_duties_of_name(wl_names_get(self->trace->names, event->fact->task.name)) &
             WL_DUTY_WOKEN_UNSEEN);
}

static Handler find_handler(Cpu *cpu, const WlTrackedEvent *event)
{
    WlContext context = event->fact->context;
    /* In Perfetto's traces only the waking has flags, and the timer's interrupt is seldom there. */
    gboolean is_misfiled = cpu->depth == 0 && cpu->soft.handler.may_be_hard;
    Handler *open = in_hard(cpu, context) && !is_misfiled ? &cpu->hard_handler : &cpu->soft.handler,
            handler = *open;
    if (handler.unpaired_since == WL_NO_TIME)
        return handler;
    *open = no_handler;
    return context == WL_CONTEXT_TASK || event->time - handler.unpaired_since > HANDLER_REACH
               ? no_handler
               : handler;
}

static WlOrigin find_origin(WlInterrupts *self, Cpu *cpu, WlTrackedEvent *event)
{
    const WlFact *fact = event->fact;
    Handler handler = find_handler(cpu, event);
    event->interrupt = handler.id;
    event->slot = handler.slot;
    if (handler.id != NONE)
        return WL_ORIGIN_TIMER;
    /* A remote wake-up is finished on the target CPU, by an IPI that says nothing of the waker. */
    gboolean is_on_target = fact->kind == WL_FACT_WAKEUP && fact->detail == event->cpu;
    if (in_hard(cpu, fact->context)) {
        if (is_on_target && (cpu->depth == 0 || cpu->is_ipi[cpu->depth - 1]))
            return WL_ORIGIN_UNKNOWN;
        event->interrupt =
            cpu->depth
                ? cpu->hard[cpu->depth - 1]
                : intern(self, (WlInterrupt){WL_INTERRUPT_HARD, -1, WL_NO_NAME, 0}, event->time);
    } else if (cpu->soft.id != NONE) {
        event->interrupt = cpu->soft.id;
    } else if (fact->context == WL_CONTEXT_SOFT) {
        event->interrupt =
            intern(self, (WlInterrupt){WL_INTERRUPT_SOFT, -1, WL_NO_NAME, 0}, event->time);
    }
    if (event->interrupt != NONE)
        return WL_ORIGIN_INTERRUPT;
    gboolean may_be_ipi =
        is_on_target || (fact->kind == WL_FACT_WAKEUP && fact->detail == WL_NO_CPU);
    return fact->context != WL_CONTEXT_UNKNOWN || rules_out_interrupts(self, event, may_be_ipi)
               ? WL_ORIGIN_TASK
               : WL_ORIGIN_UNKNOWN;
}

gboolean wl_interrupts_feed(WlInterrupts *self, WlTrackedEvent *event)
{
    Cpu *cpu = &self->cpu;
    WlFactKind kind = event->fact->kind;
    event->origin = WL_ORIGIN_UNKNOWN;
    switch (kind) {
    case WL_FACT_WAKING:
    case WL_FACT_WAKEUP:
        event->origin = find_origin(self, cpu, event);
        return TRUE;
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
        end_soft(self, event->time);
        break;
    case WL_FACT_TIMER_ENTRY:
        enter_handler(self, cpu, event);
        break;
    case WL_FACT_TIMER_EXIT:
        exit_handler(self, cpu, event);
        break;
    case WL_FACT_GAP_BEGIN:
    case WL_FACT_GAP_END:
        end_all(self, event->time);
        forget(cpu, event->time);
        g_hash_table_remove_all(self->suspended);
        break;
    default:
        return TRUE;
    }
    cpu->last_fact = event->time;
    return kind == WL_FACT_SWITCH || kind == WL_FACT_TIMER_ENTRY || kind >= WL_FACT_GAP_BEGIN;
}
