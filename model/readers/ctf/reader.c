#include "readers/ctf/reader.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "readers/common/state-guess.h"
#include "readers/ctf/boosts.h"
#include "readers/ctf/child.h"
#include "readers/ctf/folders.h"
#include "readers/perf/names.h"
#include "readers/spool/spool.h"

/* Events come in order, so a round may be small enough to stay in the cache. */
#define ROUND_SIZE (256 << 10)

typedef struct {
    WlEventType *type;
    const WlField *state;
    /* With no pid field, the name is that of the task that emitted the event. */
    const WlField *name, *named_pid;
    const WlField *process, *thread;
    const WlField *new_priority; /* Of LTTng's sched_pi_setprio. */
} Type;

typedef struct {
    WlBuilder *builder;
    WlSpool *spool;
    GArray *types;
    GPtrArray *buffers;
    GHashTable *boosts;
    WlStateGuess state_guess;
    int last_named;
    guint64 n_events, n_without_cpu, n_impossible;
} Reading;

gboolean wl_ctf_recognise(const guint8 *head, gsize size)
{
    return size >= 8 && (memcmp(head, "/* CTF 1", 8) == 0 || memcmp(head, "\x1e{", 2) == 0 ||
                         wl_load32(head, FALSE) == WL_CTF_METADATA_MAGIC ||
                         wl_load32(head, TRUE) == WL_CTF_METADATA_MAGIC);
}

/* The kernel's trace, where there are several, speaks for the whole. */
static void take_tracer(Reading *reading, const WlCtfMessage *message, WlScanner *bytes)
{
    WlTrace *trace = reading->builder->trace;
    const char *tracer = wl_scan_string(bytes), *kernel = wl_scan_string(bytes);
    const char *clock = wl_scan_string(bytes);
    if (trace->kernel || (trace->clock && !*kernel))
        return;
    g_free(trace->format_detail);
    g_free(trace->clock);
    trace->format_detail = *tracer ? wl_printable(tracer) : NULL;
    trace->kernel = *kernel ? wl_printable(kernel) : NULL;
    trace->clock = *clock ? wl_printable(clock) : NULL;
    reading->builder->boot_time = CLAMP(message->time, 0, WL_TIME_MAX);
    char *rest;
    guint major = g_ascii_strtoull(kernel, &rest, 10);
    reading->state_guess.kernel =
        *rest == '.' ? 1000 * major + g_ascii_strtoull(rest + 1, NULL, 10) : 0;
}

static void take_type(Reading *reading, WlScanner *bytes)
{
    const char *system = wl_scan_string(bytes);
    WlEventType *type = wl_event_type_new(system, wl_scan_string(bytes));
    while (bytes->left > 0 && !bytes->overrun) {
        WlField field = {.kind = wl_scan_number(bytes, 1) - '0',
                         .offset = WL_CTF_SLOT_SIZE * type->fields->len,
                         .element_size = 8};
        field.size = wl_field_is_number(&field) ? 8 : 4;
        field.name = wl_printable(wl_scan_string(bytes));
        g_array_append_val(type->fields, field);
    }
    Type entry = {.name = wl_event_type_find_field(type, "procname")};
    if (g_str_equal(type->name, "sched_switch")) {
        entry.state = wl_event_type_find_field(type, "prev_state");
        type->state_bits = g_new0(WlStateBits, 1);
    } else if (g_str_equal(type->name, "lttng_statedump_process_state")) {
        entry.name = wl_event_type_find_field(type, "name");
        entry.named_pid = entry.thread = wl_event_type_find_field(type, "tid");
        entry.process = wl_event_type_find_field(type, "pid");
    } else if (g_str_equal(type->name, "sched_process_fork")) {
        entry.thread = wl_event_type_find_field(type, "child_pid");
        entry.process = wl_event_type_find_field(type, "child_tgid");
    } else if (g_str_equal(type->name, "sched_pi_setprio") &&
               g_strcmp0(reading->builder->trace->format_detail, "lttng-modules") == 0) {
        entry.new_priority = wl_event_type_find_field(type, "newprio");
    }
    entry.type = wl_spool_add_type(reading->spool, type);
    g_array_append_val(reading->types, entry);
}

static WlQueue *queue_of(Reading *reading, const WlCtfMessage *message)
{
    gboolean has_cpu = message->cpu != WL_CTF_NO_CPU;
    if (message->buffer >= reading->buffers->len || (has_cpu && message->cpu >= WL_MAX_CPUS))
        return NULL;
    return wl_spool_queue(reading->spool, reading->buffers->pdata[message->buffer],
                          has_cpu ? message->cpu : 0);
}

static void name_task(Reading *reading, const Type *type, const WlEvent *event)
{
    gint64 pid = event->pid;
    gsize size;
    const guint8 *name = wl_event_bytes(event, type->name, &size);
    wl_event_number(event, type->named_pid, &pid);
    if (name && wl_field_is_text(type->name) && pid != reading->last_named)
        wl_builder_name_task(reading->builder, (int)pid, (const char *)name, size);
    reading->last_named = (int)pid;
}

/* A copy of the record with the priority that ftrace would give, or NULL. */
static guint8 *correct_boost(Reading *reading, const Type *type, const WlEvent *event)
{
    gint64 pid, before, told;
    if (!wl_field_is_number(type->new_priority) ||
        !wl_event_number(event, type->new_priority, &told) ||
        !wl_event_number(event, wl_event_type_find_field(event->type, "pid"), &pid) ||
        !wl_event_number(event, wl_event_type_find_field(event->type, "oldprio"), &before))
        return NULL;
    gint64 after = wl_ctf_boosts_follow(reading->boosts, (int)pid, event->pid, before, told);
    guint8 *record = g_memdup2(event->record, event->size);
    memcpy(record + type->new_priority->offset, &after, sizeof after);
    return record;
}

static void take_event(Reading *reading, const WlCtfMessage *message, const guint8 *bytes)
{
    WlQueue *queue = queue_of(reading, message);
    if (!queue || message->time > WL_TIME_MAX || message->type >= reading->types->len ||
        message->count > message->size) {
        reading->n_impossible++;
        if (queue)
            wl_queue_add_hole(queue);
        return;
    }
    const Type *type = &g_array_index(reading->types, Type, message->type);
    WlEvent event = {.time = message->time < 0 ? (WlTime)reading->n_events : message->time,
                     .type = type->type,
                     .pid = message->pid,
                     .flags = message->flags,
                     .preempt_count = message->preempt_count,
                     .record = bytes,
                     .size = message->size - message->count,
                     .chain = bytes + message->size - message->count,
                     .chain_size = message->count};
    reading->builder->trace->timeless |= message->time < 0;
    reading->n_events++;
    reading->n_without_cpu += message->cpu == WL_CTF_NO_CPU;
    if (event.chain_size > 0)
        type->type->chain_form = WL_CHAIN_ADDRESSES;
    gint64 state;
    if (type->state && wl_event_number(&event, type->state, &state))
        wl_state_guess_add(&reading->state_guess, state, type->type->state_bits);
    if (type->name)
        name_task(reading, type, &event);
    gint64 thread, process;
    if (type->thread && wl_event_number(&event, type->thread, &thread) &&
        wl_event_number(&event, type->process, &process))
        wl_trace_note_process(reading->builder->trace, thread, process);
    g_autofree guint8 *corrected = type->new_priority ? correct_boost(reading, type, &event) : NULL;
    event.record = corrected ? corrected : event.record;
    wl_spool_add(reading->spool, queue, &event, NULL, 0);
}

static void take_message(Reading *reading, const WlCtfMessage *message, const guint8 *bytes)
{
    WlScanner scanner = {bytes, message->size, FALSE, FALSE};
    WlQueue *queue;
    if (message->kind == WL_CTF_EVENT)
        take_event(reading, message, bytes);
    else if (message->kind == WL_CTF_TYPE)
        take_type(reading, &scanner);
    else if (message->kind == WL_CTF_TRACER)
        take_tracer(reading, message, &scanner);
    else if (message->kind == WL_CTF_BUFFER)
        g_ptr_array_add(reading->buffers, g_strdup(wl_scan_string(&scanner)));
    else if (message->kind == WL_CTF_WARNING)
        wl_builder_warn(reading->builder, "%s", wl_scan_string(&scanner));
    else if (message->kind == WL_CTF_LOSS && (queue = queue_of(reading, message)))
        wl_queue_add_loss(queue, message->count);
    else if (message->kind == WL_CTF_HOLE && (queue = queue_of(reading, message)))
        wl_queue_add_hole(queue);
}

static gboolean receive_all(Reading *reading, const char *folder, GError **error)
{
    g_auto(WlCtfChild) child;
    if (!wl_ctf_child_start(&child, folder, error))
        return FALSE;
    WlCtfMessage message;
    for (const guint8 *bytes;
         (bytes = wl_ctf_child_receive(&child, reading->builder->job, &message));) {
        if (message.kind == WL_CTF_FAILURE)
            return wl_fail(error, WL_ERROR_DAMAGED, "%.*s", (int)message.size, (const char *)bytes);
        take_message(reading, &message, bytes);
        if (message.kind == WL_CTF_END || wl_spool_has_failed(reading->spool))
            return TRUE;
    }
    if (!wl_job_check(reading->builder->job, error))
        return FALSE;
    if (reading->n_events == 0)
        return wl_fail(error, WL_ERROR_DAMAGED, _("This CTF trace is too damaged to be read"));
    wl_spool_add_holes(reading->spool);
    wl_builder_warn(reading->builder, _("The trace is damaged, and could be read only in part."));
    return TRUE;
}

static guint64 total_size(const GPtrArray *folders)
{
    guint64 size = 0;
    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(GPtrArray) names = wl_ctf_list_streams(folders->pdata[i]);
        for (guint n = 0; n < names->len; n++) {
            g_autofree char *path = g_build_filename(folders->pdata[i], names->pdata[n], NULL);
            GStatBuf status;
            size += g_stat(path, &status) == 0 ? status.st_size : 0;
        }
    }
    return size;
}

static gboolean read_traces(WlBuilder *builder, const char *path, GError **error)
{
    g_autoptr(GPtrArray) folders = wl_ctf_find_traces(path);
    if (folders->len == 0)
        return wl_fail(error, WL_ERROR_NOT_A_TRACE,
                       _("This is a folder, not a trace: it holds no CTF metadata"));
    g_autoptr(WlSpool) spool = wl_spool_new(builder, ROUND_SIZE);
    g_autoptr(GArray) types = g_array_new(FALSE, FALSE, sizeof(Type));
    g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) boosts = wl_ctf_boosts_new();
    Reading reading = {
        .builder = builder, .spool = spool, .types = types, .buffers = buffers, .boosts = boosts};
    builder->trace->format = g_strdup("CTF");
    g_auto(GStrv) hosts = wl_ctf_split_by_host(path);
    g_autofree char *all = hosts ? g_strjoinv(", ", hosts) : NULL;
    if (all)
        wl_builder_warn(builder,
                        _("The folder holds the traces of several machines, and only the first was "
                          "read. Open each by itself: %s"),
                        all);
    wl_job_begin_stage(builder->job, WL_READING_SHARE, total_size(folders));
    if (!receive_all(&reading, path, error))
        return FALSE;
    if (reading.n_impossible > 0)
        wl_builder_warn(builder,
                        _("Events with an impossible time or CPU were left out. Events: %s."),
                        wl_format_count(reading.n_impossible).text);
    wl_warn_of_missing_cpus(builder, reading.n_without_cpu);
    return wl_spool_finish(spool, error);
}

gboolean wl_ctf_read_folder(WlBuilder *builder, GError **error)
{
    return read_traces(builder, builder->trace->path, error);
}

gboolean wl_ctf_read(WlBuilder *builder, GError **error)
{
    g_autofree char *name = g_path_get_basename(builder->trace->path);
    g_autofree char *folder = g_path_get_dirname(builder->trace->path);
    if (!g_str_equal(name, "metadata"))
        return wl_fail(error, WL_ERROR_UNSUPPORTED,
                       _("This is only the metadata of a CTF trace. Open the trace’s folder"));
    return read_traces(builder, folder, error);
}
