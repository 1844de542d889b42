/*
 * A bundle has three lists, each in time order: plain events, compact switches and compact wakings.
 * The compact ones do not say who ran. That follows from the CPU's events before them, so it is
 * unknown at the start and after a loss.
 */
#include "readers/perfetto/bundles.h"

#include <glib/gi18n-lib.h>

#include "readers/perfetto/compact.h"

/* Perfetto reads the CPUs one after another while they run on, so the first ends this much early.
 */
#define READING_TIME (20 * WL_MILLISECOND)

enum {
    BUNDLE_CPU = 1,
    BUNDLE_EVENT,
    BUNDLE_LOST_EVENTS,
    BUNDLE_COMPACT,
    BUNDLE_CLOCK,
    BUNDLE_CLOCK_TIME,
    BUNDLE_BOOT_TIME,
    BUNDLE_ERROR,
    BUNDLE_LAST_READ,
    BUNDLE_LAST_WRITTEN,
    BUNDLE_DESCRIPTOR,
    N_BUNDLE_FIELDS
};

enum {
    EVENT_TIME = 1,
    EVENT_PID = 2,
    EVENT_SWITCH = 4,
    EVENT_FLAGS = 5,
    EVENT_RENAME = 236,
    EVENT_EXIT = 238,
    SWITCH_NEXT_PID = 6,
    RENAME_PID = 1,
    RENAME_NAME = 3,
    EXIT_PRIORITY = 4,
};

typedef struct {
    WlQueue *queue;
    WlRunning running;
    int previous_pid;
    gboolean is_blind; /* From a loss until it is known who runs. */
    gboolean has_bundles, tells_start, has_loss;
    guint32 n_interruptions;
    WlTime last_time;
    guint64 lost_at_start, lost_at_end;
} Cpu;

struct WlBundles {
    WlBuilder *builder;
    WlSpool *spool;
    WlLayouts *layouts;
    WlClocks *clocks;
    WlCompact *compact;
    GArray *cpus;
    guint32 n_interruptions, clock;
    const char *clock_name;
    gboolean has_compact, has_kernel_stats, has_wrapped, has_filled_up;
};

typedef struct {
    WlProto rest;
    WlTime time; /* WL_TIME_MAX after the last. */
    int pid;
    guint16 flags;
    WlProtoField message;
    gboolean is_damaged;
} PlainEvents;

WlBundles *wl_bundles_new(WlBuilder *builder, WlSpool *spool, WlLayouts *layouts, WlClocks *clocks)
{
    WlBundles *self = g_new(WlBundles, 1);
    *self = (WlBundles){builder,
                        spool,
                        layouts,
                        clocks,
                        wl_compact_new(builder, spool, layouts),
                        .cpus = g_array_new(FALSE, TRUE, sizeof(Cpu))};
    return self;
}

void wl_bundles_free(WlBundles *self)
{
    wl_compact_free(self->compact);
    g_array_unref(self->cpus);
    g_free(self);
}

static void forget_running(Cpu *cpu)
{
    cpu->running = (WlRunning){.pid = cpu->previous_pid = WL_NO_PID};
}

/* NULL past the limit. */
static Cpu *find_cpu(WlBundles *self, guint64 number)
{
    if (!wl_spool_queue(self->spool, "", number))
        return NULL;
    while (self->cpus->len <= number) {
        Cpu cpu = {.queue = wl_spool_queue(self->spool, "", self->cpus->len)};
        forget_running(&cpu);
        g_array_append_val(self->cpus, cpu);
    }
    return &g_array_index(self->cpus, Cpu, number);
}

static void lose_sight(Cpu *cpu)
{
    wl_queue_add_hole(cpu->queue);
    forget_running(cpu);
    cpu->is_blind = TRUE;
}

static void lose_events(Cpu *cpu)
{
    wl_queue_add_loss(cpu->queue, 0);
    cpu->has_loss = TRUE;
    lose_sight(cpu);
}

void wl_bundles_interrupt(WlBundles *self)
{
    self->n_interruptions++;
}

/* Newer bundles tell when the one before ended, which settles whether any are missing. */
static void check_continuity(const WlBundles *self, Cpu *cpu, const WlProtoField *fields)
{
    const WlProtoField *written = &fields[BUNDLE_LAST_WRITTEN], *read = &fields[BUNDLE_LAST_READ];
    gboolean is_first = !cpu->has_bundles;
    if (fields[BUNDLE_LOST_EVENTS].value || written->value > (guint64)cpu->last_time ||
        (is_first && read->value > 0))
        lose_events(cpu);
    else if (!written->number && cpu->n_interruptions != self->n_interruptions)
        lose_sight(cpu);
    cpu->tells_start |= is_first && (written->number || read->number);
    cpu->n_interruptions = self->n_interruptions;
    cpu->has_bundles = TRUE;
}

static void take_clock(WlBundles *self, const WlProtoField *fields)
{
    enum {
        BOOT,
        UNKNOWN,
        GLOBAL,
        LOCAL,
        RAW
    };
    guint64 kind = fields[BUNDLE_CLOCK].value;
    self->clock = kind == BOOT ? WL_CLOCK_BOOT : kind == RAW ? WL_CLOCK_RAW : WL_CLOCK_FTRACE;
    self->clock_name = kind == GLOBAL ? "global" : kind == LOCAL ? "local" : NULL;
    if (fields[BUNDLE_CLOCK_TIME].number && fields[BUNDLE_BOOT_TIME].number)
        wl_clocks_tie(self->clocks,
                      (WlClockTime){self->clock, (WlTime)fields[BUNDLE_CLOCK_TIME].value},
                      (WlClockTime){WL_CLOCK_BOOT, (WlTime)fields[BUNDLE_BOOT_TIME].value});
}

guint32 wl_bundles_clock(const WlBundles *self, const char **name)
{
    *name = self->clock_name;
    return self->clock;
}

/* Returns whether a damaged event was passed over. */
static gboolean next_plain(PlainEvents *plain)
{
    gboolean has_skipped = FALSE;
    for (WlProtoField event; wl_proto_next(&plain->rest, &event);) {
        if (event.number != BUNDLE_EVENT)
            continue;
        guint64 time = G_MAXUINT64;
        plain->pid = 0;
        plain->flags = WL_FLAG_ABSENT;
        plain->message.number = 0;
        WlProto rest = wl_proto_open(&event);
        for (WlProtoField field; wl_proto_next(&rest, &field);) {
            if (field.bytes)
                plain->message = field;
            else if (field.number == EVENT_TIME)
                time = field.value;
            else if (field.number == EVENT_PID)
                plain->pid = field.value <= WL_MAX_PID ? (int)field.value : WL_NO_PID;
            else if (field.number == EVENT_FLAGS)
                plain->flags = (guint8)field.value;
        }
        plain->time = (WlTime)time;
        if (time < WL_TIME_MAX && !rest.is_damaged && plain->message.number)
            return has_skipped;
        /* What a filter of fields leaves of an event is no damage. */
        has_skipped |= time >= WL_TIME_MAX || rest.is_damaged;
        plain->is_damaged |= has_skipped;
    }
    plain->time = WL_TIME_MAX;
    return has_skipped;
}

static void switch_to(const WlBundles *self, Cpu *cpu, const WlRunning *next)
{
    const WlSettings *settings = self->builder->trace->settings;
    cpu->previous_pid = cpu->running.pid;
    cpu->running = *next;
    /* Under a filter, any other task may leave the CPU unseen. */
    if (settings && !wl_settings_is_followed(settings, next->pid))
        cpu->running = (WlRunning){.pid = WL_NO_PID};
    cpu->is_blind = FALSE;
}

static void follow_plain(const WlBundles *self, Cpu *cpu, const PlainEvents *plain)
{
    /* A task writes a few more events after its switch-out. */
    if (plain->pid != cpu->running.pid && plain->pid != cpu->previous_pid)
        cpu->running = (WlRunning){.pid = plain->pid};
    cpu->is_blind = FALSE;
    if (plain->message.number == EVENT_EXIT && plain->pid == cpu->running.pid) {
        WlProtoField priority = wl_proto_find(plain->message, EXIT_PRIORITY);
        cpu->running.has_priority = priority.number != 0;
        cpu->running.priority = (gint32)priority.value;
    } else if (plain->message.number == EVENT_RENAME) {
        WlProtoField pid = wl_proto_find(plain->message, RENAME_PID);
        WlProtoField name = wl_proto_find(plain->message, RENAME_NAME);
        if ((pid.number ? (int)pid.value : plain->pid) == cpu->running.pid)
            memcpy(memset(cpu->running.name, 0, WL_COMM_SIZE), wl_proto_text(&name),
                   MIN(name.size, WL_COMM_SIZE));
    } else if (plain->message.number == EVENT_SWITCH) {
        guint64 next = wl_proto_find(plain->message, SWITCH_NEXT_PID).value;
        switch_to(self, cpu, &(WlRunning){.pid = next <= WL_MAX_PID ? (int)next : WL_NO_PID});
    }
}

static void add_plain(WlBundles *self, Cpu *cpu, PlainEvents *plain)
{
    WlEvent event = {.time = plain->time, .pid = plain->pid, .flags = plain->flags};
    WlEventText text;
    gboolean is_sound = wl_layouts_read(self->layouts, &plain->message, &event, &text);
    if (is_sound)
        wl_spool_add(self->spool, cpu->queue, &event, text.text, text.length);
    if (is_sound && self->has_compact)
        follow_plain(self, cpu, plain);
    plain->is_damaged |= !is_sound;
    if (next_plain(plain) || !is_sound)
        lose_sight(cpu);
}

/* With a coarse clock, times tie: a waking lies within its interrupt, and before the switch. */
static gboolean plain_is_next(WlBundles *self, const Cpu *cpu, const PlainEvents *plain,
                              WlTime waking, WlTime switching)
{
    if (plain->time != MIN(waking, switching))
        return plain->time < MIN(waking, switching);
    if (waking > switching)
        return plain->pid != wl_compact_next_pid(self->compact);
    WlEvent event;
    return (cpu->running.pid == WL_NO_PID || plain->pid == cpu->running.pid) &&
           wl_layouts_read(self->layouts, &plain->message, &event, &(WlEventText){0}) &&
           g_str_has_suffix(event.type->name, "_entry");
}

/* From `doubtful` on, any event may have unseen ones before it. */
static void merge(WlBundles *self, Cpu *cpu, PlainEvents *plain, WlTime doubtful)
{
    if (next_plain(plain))
        lose_sight(cpu);
    while (!wl_spool_has_failed(self->spool)) {
        WlTime waking, switching;
        wl_compact_peek(self->compact, &waking, &switching);
        WlTime time = MIN(plain->time, MIN(waking, switching));
        if (time >= doubtful && doubtful != WL_TIME_MAX)
            lose_sight(cpu);
        if (time == WL_TIME_MAX)
            return;
        cpu->last_time = MAX(cpu->last_time, time);
        if (plain_is_next(self, cpu, plain, waking, switching)) {
            add_plain(self, cpu, plain);
        } else if (waking <= switching) {
            wl_compact_add_waking(self->compact, cpu->queue, &cpu->running);
            if (cpu->is_blind)
                wl_queue_add_hole(cpu->queue);
        } else {
            WlRunning next;
            wl_compact_add_switch(self->compact, cpu->queue, &cpu->running, &next);
            switch_to(self, cpu, &next);
        }
    }
}

gboolean wl_bundles_read(WlBundles *self, const WlSequence *sequence, const WlProtoField *bundle)
{
    WlProtoField fields[N_BUNDLE_FIELDS] = {0};
    WlTime doubtful = WL_TIME_MAX;
    WlProto rest = wl_proto_open(bundle);
    for (WlProtoField field; wl_proto_next(&rest, &field);) {
        if (field.number == BUNDLE_DESCRIPTOR)
            wl_layouts_describe(self->layouts, &field);
        else if (field.number == BUNDLE_ERROR)
            doubtful = (WlTime)MIN((guint64)doubtful, wl_proto_find(field, 1).value);
        else if (field.number < N_BUNDLE_FIELDS)
            fields[field.number] = field;
    }
    Cpu *cpu = rest.is_damaged || fields[BUNDLE_CPU].value >= WL_MAX_CPUS
                   ? NULL
                   : find_cpu(self, fields[BUNDLE_CPU].value);
    if (!cpu) {
        wl_bundles_interrupt(self);
        return FALSE;
    }
    check_continuity(self, cpu, fields);
    take_clock(self, fields);
    wl_layouts_begin_bundle(self->layouts, sequence);
    self->has_compact |= fields[BUNDLE_COMPACT].number != 0;
    if (!wl_compact_open(self->compact, &fields[BUNDLE_COMPACT]))
        doubtful = 0;
    PlainEvents plain = {.rest = wl_proto_open(bundle)};
    merge(self, cpu, &plain, doubtful);
    return !plain.is_damaged && doubtful == WL_TIME_MAX;
}

void wl_bundles_take_kernel_stats(WlBundles *self, const WlProtoField *ftrace_stats)
{
    enum {
        CPU = 1,
        OVERRUN = 3,
        COMMIT_OVERRUN,
        DROPPED = 8,
        N_FIELDS
    };
    gboolean is_end = wl_proto_find(*ftrace_stats, 1).value == 2;
    self->has_kernel_stats = TRUE;
    WlProto rest = wl_proto_open(ftrace_stats);
    for (WlProtoField stats, fields[N_FIELDS]; wl_proto_next(&rest, &stats);) {
        if (stats.number != 2 || !WL_PROTO_GATHER(&stats, fields) ||
            fields[CPU].value >= WL_MAX_CPUS)
            continue;
        Cpu *cpu = find_cpu(self, fields[CPU].value);
        if (cpu)
            *(is_end ? &cpu->lost_at_end : &cpu->lost_at_start) =
                (fields[OVERRUN].value + fields[COMMIT_OVERRUN].value + fields[DROPPED].value) %
                ((guint64)1 << 40);
    }
}

void wl_bundles_take_buffer_stats(WlBundles *self, const WlProtoField *trace_stats)
{
    enum {
        BUFFER = 1,
        OVERWRITTEN = 3,
        DISCARDED = 18
    };
    WlProto rest = wl_proto_open(trace_stats);
    for (WlProtoField stats; wl_proto_next(&rest, &stats);) {
        self->has_wrapped |= stats.number == BUFFER && wl_proto_find(stats, OVERWRITTEN).value;
        self->has_filled_up |= stats.number == BUFFER && wl_proto_find(stats, DISCARDED).value;
    }
}

static void mark_early_ends(WlBundles *self)
{
    WlTime end = 0;
    for (guint i = 0; i < self->cpus->len; i++)
        end = MAX(end, g_array_index(self->cpus, Cpu, i).last_time);
    for (guint i = 0; i < self->cpus->len; i++) {
        Cpu *cpu = &g_array_index(self->cpus, Cpu, i);
        if (cpu->n_interruptions != self->n_interruptions ||
            (cpu->has_bundles && cpu->last_time < end &&
             (self->has_filled_up ||
              (self->has_kernel_stats && end - cpu->last_time < READING_TIME))))
            wl_queue_add_hole(cpu->queue);
    }
}

gboolean wl_bundles_finish(WlBundles *self, GError **error)
{
    mark_early_ends(self);
    if (!wl_spool_finish(self->spool, error))
        return FALSE;
    guint64 unplaced = 0;
    for (guint i = 0; i < self->cpus->len; i++) {
        const Cpu *cpu = &g_array_index(self->cpus, Cpu, i);
        WlIntake *intake = wl_queue_intake(cpu->queue);
        guint64 lost = cpu->lost_at_end - MIN(cpu->lost_at_start, cpu->lost_at_end);
        if (cpu->has_loss)
            wl_intake_count_losses(intake, lost);
        else
            unplaced += lost;
        if (self->has_wrapped && cpu->has_bundles && !cpu->tells_start)
            wl_intake_mark_wrapped(intake, 0);
    }
    if (unplaced > 0)
        wl_builder_warn(self->builder,
                        _("The kernel counted lost events, but the file does not say where. "
                          "Events: %s."),
                        wl_format_count(unplaced).text);
    if (self->has_filled_up)
        wl_builder_warn(self->builder,
                        _("Perfetto’s buffer filled up, so the end of the recording is missing."));
    return TRUE;
}
