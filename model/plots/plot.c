#include "plots/plot.h"

#include <glib/gi18n-lib.h>

#include "events/decoder.h"
#include "tracks/gather.h"

#define EVENTS_PER_REPORT 65536
#define FROM 1
#define TO 2

typedef struct {
    char *event, *field;
} End;

typedef struct {
    End ends[2];
    guint n_ends;
} Definition;

static void clear_definition(Definition *definition)
{
    for (guint i = 0; i < definition->n_ends; i++) {
        g_free(definition->ends[i].event);
        g_free(definition->ends[i].field);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Definition, clear_definition)

static Definition parse(GQuark quark)
{
    Definition definition = {0};
    g_auto(GStrv) parts = g_strsplit(quark ? g_quark_to_string(quark) : "", WL_PLOT_ARROW, 2);
    for (GStrv part = parts; *part; part++) {
        const char *dot = strrchr(*part, '.');
        definition.ends[definition.n_ends++] =
            (End){g_strndup(*part, dot ? dot - *part : 0), g_strdup(dot ? dot + 1 : "")};
    }
    return definition;
}

static gboolean is_column(const End *end)
{
    return g_str_equal(end->field, "PID") || g_str_equal(end->field, "CPU");
}

static gboolean is_end(const WlEventType *type, const End *end)
{
    return type->count > 0 && g_str_equal(type->name, end->event) &&
           (is_column(end) || wl_event_type_find_field(type, end->field));
}

gboolean wl_plot_is_interval(GQuark definition)
{
    return definition && strstr(g_quark_to_string(definition), WL_PLOT_ARROW);
}

gboolean wl_plot_exists(const WlTrace *trace, GQuark quark)
{
    g_auto(Definition) definition = parse(quark);
    guint found = 0;
    for (guint id = 0; id < trace->types->len; id++)
        for (guint i = 0; i < definition.n_ends; i++)
            found |= is_end(wl_trace_type(trace, id), &definition.ends[i]) << i;
    return definition.n_ends == 1 ? found == FROM : found == (FROM | TO) && !trace->timeless;
}

char *wl_plot_title(GQuark quark)
{
    g_auto(Definition) definition = parse(quark);
    const End *from = &definition.ends[0], *to = &definition.ends[1];
    if (definition.n_ends == 0)
        return g_strdup("");
    if (definition.n_ends == 1)
        return g_strdup_printf(_("%s of %s"), from->field, from->event);
    if (g_str_equal(from->field, to->field))
        return g_strdup_printf(_("%s → %s, by %s"), from->event, to->event, from->field);
    return g_strdup_printf(_("%s → %s, by %s = %s"), from->event, to->event, from->field,
                           to->field);
}

WlLabel wl_plot_value_label(gboolean is_interval, gint64 value, int digits)
{
    WlLabel label;
    g_snprintf(label.text, sizeof label.text, "%s%s", value < 0 ? "-" : "",
               wl_format_count(value < 0 ? -(guint64)value : (guint64)value).text);
    return is_interval ? wl_format_duration_digits(value, digits) : label;
}

typedef struct {
    const WlTrace *trace;
    const Definition *definition;
    WlJob *job;
    guint8 *roles;   /* By type: FROM, TO or both. */
    WlSeries *parts; /* By stream. The value is the field's, and the tag the role. */
    _Atomic guint64 left_out;
    atomic_bool file_changed;
} Scan;

/* FNV-1a */
static gint64 hash_bytes(const guint8 *bytes, gsize size)
{
    guint64 hash = 0xcbf29ce484222325;
    for (gsize i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3;
    return (gint64)hash;
}

static gboolean read_value(const Scan *scan, const WlEvent *event, const End *end, gint64 *value)
{
    const End *ends = scan->definition->ends;
    gboolean is_key = scan->definition->n_ends == 2;
    if (is_column(end)) {
        *value = end->field[0] == 'C' ? event->cpu : event->pid;
        /* Each CPU's idle task has pid 0. */
        if (is_key && end->field[0] == 'P' && *value == 0 &&
            g_str_equal(ends[0].field, ends[1].field))
            *value = -2 - event->cpu;
        return end->field[0] == 'C' || event->pid != WL_NO_PID;
    }
    const WlField *field = wl_event_type_find_field(event->type, end->field);
    gsize size;
    const guint8 *bytes = wl_event_bytes(event, field, &size);
    if (wl_event_number(event, field, value))
        return is_key || *value >= 0 || field->kind == WL_FIELD_SIGNED ||
               (wl_field_is_text(field) && *bytes == '-');
    if (bytes && is_key)
        *value = hash_bytes(bytes, size);
    return bytes && is_key;
}

static void scan_stream(guint id, gpointer data)
{
    Scan *scan = data;
    const WlStream *stream = wl_trace_stream(scan->trace, id);
    g_autoptr(WlDecoder) decoder = wl_decoder_new(scan->trace);
    for (guint32 index = 0; index < stream->length; index++) {
        if (index % EVENTS_PER_REPORT == 0 && !wl_job_advance(scan->job, EVENTS_PER_REPORT))
            return;
        guint roles = scan->roles[stream->types[index]];
        if (!roles)
            continue;
        WlEvent event;
        if (!wl_decoder_read(decoder, (WlEventRef){stream, index}, &event)) {
            scan->file_changed = TRUE;
            return;
        }
        const WlTask *task = wl_trace_task_at(scan->trace, event.pid, event.cpu, event.time);
        /* An event that is both ends one interval before it starts the next. */
        for (guint role = TO; role >= FROM; role--) {
            WlPoint point = {event.time, 0, task ? task->id : WL_NO_TASK, role};
            if (!(roles & role))
                continue;
            if (read_value(scan, &event, &scan->definition->ends[role - FROM], &point.value))
                wl_series_append(&scan->parts[id], point);
            else
                scan->left_out++;
        }
    }
}

static void pair_up(const WlTrace *trace, const WlSeries *ends, WlPlot *plot)
{
    g_autoptr(GHashTable) open = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (const WlPoint *end = ends->points; end && end < ends->points + ends->length; end++) {
        const WlPoint *start;
        if (end->tag == FROM) {
            g_hash_table_insert(open, (gpointer)&end->value, (gpointer)end);
        } else if (g_hash_table_steal_extended(open, &end->value, NULL, (gpointer *)&start)) {
            if (wl_trace_is_blind(trace, start->time, end->time))
                plot->left_out++;
            else
                wl_series_append(&plot->points,
                                 (WlPoint){start->time, end->time - start->time, end->task, 0});
        }
    }
    wl_series_sort(&plot->points);
}

/* `parts` is by stream. */
static void merge_parts(const WlTrace *trace, const WlSeries *parts, WlSeries *all)
{
    WlGather gather;
    wl_gather_init(&gather, all, (WlRange){trace->start, trace->end});
    for (guint pass = 0; pass < WL_GATHER_PASSES; pass++) {
        for (guint id = 0; id < trace->streams->len; id++)
            for (guint32 i = 0; i < parts[id].length; i++)
                wl_gather_add(&gather, parts[id].points[i]);
        wl_gather_end_pass(&gather);
    }
}

static WlPlot *make_plot(const WlTrace *trace, GQuark quark, WlJob *job)
{
    g_auto(Definition) definition = parse(quark);
    g_autofree guint8 *roles = g_malloc0(trace->types->len);
    for (guint id = 0; id < trace->types->len; id++)
        for (guint i = 0; i < definition.n_ends; i++)
            roles[id] |= is_end(wl_trace_type(trace, id), &definition.ends[i]) << i;
    g_autofree WlSeries *parts = g_new0(WlSeries, trace->streams->len);
    Scan scan = {trace, &definition, job, roles, parts, 0, FALSE};
    wl_parallel_for(trace->streams->len, scan_stream, &scan);

    gboolean is_wanted = wl_job_check(job, NULL);
    g_auto(WlSeries) all = {0};
    if (is_wanted && !scan.file_changed)
        merge_parts(trace, parts, &all);
    for (guint id = 0; id < trace->streams->len; id++)
        wl_series_clear(&parts[id]);
    if (!is_wanted)
        return NULL;

    WlPlot *plot = g_new(WlPlot, 1);
    *plot = (WlPlot){.is_interval = definition.n_ends == 2,
                     .left_out = scan.left_out,
                     .file_changed = scan.file_changed};
    if (plot->is_interval) {
        pair_up(trace, &all, plot);
    } else {
        plot->points = all;
        all = (WlSeries){0};
    }
    wl_series_prepare(&plot->points);
    return plot;
}

typedef struct {
    GMutex making;
    WlPlot *_Atomic plot;
    atomic_int promises;
} Slot;

static gpointer new_slot(const WlTrace *trace, guint definition)
{
    Slot *slot = g_new0(Slot, 1);
    g_mutex_init(&slot->making);
    return slot;
}

static void free_slot(gpointer data)
{
    Slot *slot = data;
    WlPlot *plot = slot->plot;
    if (plot)
        wl_series_clear(&plot->points);
    g_free(plot);
    g_mutex_clear(&slot->making);
    g_free(slot);
}

static Slot *slot_of(const WlTrace *trace, GQuark definition)
{
    static const WlDerived derived = {new_slot, free_slot};
    return (Slot *)wl_trace_derive(trace, &derived, definition);
}

const WlPlot *wl_plot_get(const WlTrace *trace, GQuark definition, WlJob *job)
{
    Slot *slot = slot_of(trace, definition);
    g_mutex_lock(&slot->making);
    if (!slot->plot)
        slot->plot = make_plot(trace, definition, job);
    g_mutex_unlock(&slot->making);
    return slot->plot;
}

void wl_plot_promise(const WlTrace *trace, GQuark definition, int change)
{
    slot_of(trace, definition)->promises += change;
}

const WlPlot *wl_plot_peek(const WlTrace *trace, GQuark definition)
{
    Slot *slot = slot_of(trace, definition);
    return slot->promises > 0 ? slot->plot : wl_plot_get(trace, definition, NULL);
}
