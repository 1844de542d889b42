#include "server/watch.h"

#define POINT_NS 10000000
#define PRINT_PATIENCE (20 * WL_MILLISECOND) /* in each round */

/* The next event of one CPU. */
typedef struct {
    struct kbuffer *walker;
    void *record; /* NULL when no page is loaded */
    unsigned long long time_ns;
    guint n_events; /* so far in this page */
    int n_missed;   /* before this event; -1 if unknown */
} Cursor;

struct WlWatch {
    const WlSetup *setup;
    const WlReport *report;
    WlFormats *formats;
    WlReader *reader;
    guint n_cpus;
    Cursor *cursors;
    WlWatchFinding finding;
    WlTrigger trigger;

    WlMeter *meter; /* NULL if latency cannot be measured */
    WlMeasuredWait worst;
    GArray *points; /* WlMeasuredWait */
    const WlFormat *marker;
    const struct tep_format_field *marker_text;
    GHashTable *names; /* pid -> name, for printing; read afresh in each round */
    const char *tracefs;
};

gboolean wl_watch_is_needed(const WlSetup *setup)
{
    return setup->print || setup->json || setup->stop_over_ns || setup->stop_marker;
}

static void prepare_printing(WlWatch *watch)
{
    g_autofree char *symbols = wl_kernel_read("/proc", "kallsyms");
    g_autofree char *strings = wl_kernel_read(watch->tracefs, "printk_formats");
    tep_parse_kallsyms(watch->formats->tep, symbols);
    tep_parse_printk_formats(watch->formats->tep, strings);
}

WlWatch *wl_watch_new(const WlSession *session, WlFormats *formats, WlReader *reader,
                      GError **error)
{
    const WlSetup *setup = session->setup;
    WlMeter *meter = wl_meter_new(session, formats, setup->stop_over_ns ? error : NULL);
    if (!meter && setup->stop_over_ns)
        return NULL;
    guint n_cpus = wl_reader_get_n_cpus(reader);
    WlWatch *watch = g_new(WlWatch, 1);
    *watch = (WlWatch){.setup = setup,
                       .report = session->report,
                       .formats = formats,
                       .reader = reader,
                       .n_cpus = n_cpus,
                       .cursors = g_new0(Cursor, n_cpus),
                       .meter = meter,
                       .points = g_array_new(FALSE, FALSE, sizeof(WlMeasuredWait)),
                       .marker = wl_formats_get_by_name(formats, "ftrace/print"),
                       .tracefs = session->tracefs};
    for (guint cpu = 0; cpu < n_cpus; cpu++)
        watch->cursors[cpu].walker = wl_formats_new_page_walker(formats);
    if (watch->marker && watch->marker->event)
        watch->marker_text = tep_find_field(watch->marker->event, "buf");
    if (setup->print)
        prepare_printing(watch);
    return watch;
}

void wl_watch_free(WlWatch *watch)
{
    for (guint cpu = 0; cpu < watch->n_cpus; cpu++)
        kbuffer_free(watch->cursors[cpu].walker);
    g_free(watch->cursors);
    g_clear_pointer(&watch->meter, wl_meter_free);
    g_array_unref(watch->points);
    g_free(watch);
}

static void load_page(WlWatch *watch, guint cpu)
{
    Cursor *cursor = &watch->cursors[cpu];
    for (void *page; !cursor->record && (page = wl_reader_peek_unwatched(watch->reader, cpu));) {
        kbuffer_load_subbuffer(cursor->walker, page);
        cursor->n_missed = kbuffer_missed_events(cursor->walker);
        cursor->n_events = 0;
        cursor->record = kbuffer_read_event(cursor->walker, &cursor->time_ns);
        /* The CPU is blind from here on, while the others' events go by. */
        if (cursor->n_missed && watch->meter)
            wl_meter_distrust_until(watch->meter, kbuffer_timestamp(cursor->walker));
        if (!cursor->record)
            wl_reader_mark_watched(watch->reader, cpu, 0);
    }
}

static void step(WlWatch *watch, guint cpu)
{
    Cursor *cursor = &watch->cursors[cpu];
    cursor->n_events++;
    cursor->n_missed = 0;
    cursor->record = kbuffer_next_event(cursor->walker, &cursor->time_ns);
    if (!cursor->record) {
        wl_reader_mark_watched(watch->reader, cpu, cursor->n_events);
        load_page(watch, cpu);
    }
}

static const char *name_of(WlWatch *watch, int pid)
{
    gpointer key = GINT_TO_POINTER(pid);
    if (!watch->names)
        watch->names = wl_usage_read_saved_names(watch->tracefs);
    if (pid != 0 && !g_hash_table_contains(watch->names, key))
        g_hash_table_insert(watch->names, key, wl_kernel_read_task(pid, "comm"));
    const char *name = pid ? g_hash_table_lookup(watch->names, key) : "<idle>";
    return *name ? name : "<...>";
}

static void print_event(WlWatch *watch, guint cpu, const WlFormat *format)
{
    const Cursor *cursor = &watch->cursors[cpu];
    if (cursor->n_missed)
        wl_report_line(watch->report, "CPU %u lost events here", cpu);
    struct tep_record record = {.ts = cursor->time_ns,
                                .data = cursor->record,
                                .size = kbuffer_event_size(cursor->walker),
                                .cpu = cpu};
    struct trace_seq text;
    trace_seq_init(&text);
    tep_print_event(watch->formats->tep, &text, &record, "%s", TEP_PRINT_INFO);
    trace_seq_terminate(&text);
    wl_report_line(watch->report, "%16s-%-7d [%03u] %llu.%09llu: %s: %s",
                   name_of(watch, wl_record_pid(cursor->record)), wl_record_pid(cursor->record),
                   cpu, cursor->time_ns / 1000000000, cursor->time_ns % 1000000000,
                   format->event->name, g_strchomp(text.buffer));
    trace_seq_destroy(&text);
}

static void add_wait(WlWatch *watch, const WlMeasuredWait *wait)
{
    if (!watch->worst.pid || wait->duration_ns > watch->worst.duration_ns)
        watch->worst = *wait;
    if (watch->setup->stop_over_ns && wait->duration_ns > (guint64)watch->setup->stop_over_ns) {
        watch->finding = WL_WATCH_LATENCY;
        watch->trigger = (WlTrigger){wait->pid, wait->start_ns, wait->duration_ns};
    }
    if (!watch->setup->json)
        return;

    GArray *points = watch->points;
    WlMeasuredWait *last =
        points->len ? &g_array_index(points, WlMeasuredWait, points->len - 1) : NULL;
    if (!last || (last->start_ns + last->duration_ns) / POINT_NS !=
                     (wait->start_ns + wait->duration_ns) / POINT_NS)
        g_array_append_val(points, *wait);
    else if (wait->duration_ns > last->duration_ns)
        *last = *wait;
}

static gboolean has_stop_text(const WlWatch *watch, const Cursor *cursor)
{
    int offset = watch->marker_text->offset, size = kbuffer_event_size(cursor->walker);
    return size > offset && g_strstr_len((const char *)cursor->record + offset, size - offset,
                                         watch->setup->stop_marker);
}

static void look_at(WlWatch *watch, guint cpu)
{
    const Cursor *cursor = &watch->cursors[cpu];
    const WlFormat *format = wl_formats_get(watch->formats, cursor->record);
    WlMeasuredWait wait;
    if (!format || !format->event)
        return;
    if (watch->setup->print)
        print_event(watch, cpu, format);
    if (watch->meter && wl_meter_add(watch->meter, format, cursor->record, cursor->time_ns, &wait))
        add_wait(watch, &wait);
    if (watch->setup->stop_marker && format == watch->marker && watch->marker_text &&
        has_stop_text(watch, cursor)) {
        watch->finding = WL_WATCH_MARKER;
        watch->trigger = (WlTrigger){wl_record_pid(cursor->record), cursor->time_ns, 0};
    }
}

/* The start of the spike, or of any wait that may yet turn out to be one. */
static guint64 earliest_of_interest(const WlWatch *watch)
{
    if (watch->finding == WL_WATCH_LATENCY)
        return watch->worst.start_ns;
    return watch->setup->stop_over_ns ? wl_meter_get_oldest_start(watch->meter) : G_MAXUINT64;
}

WlWatchFinding wl_watch_advance(WlWatch *watch)
{
    guint64 horizon_ns = wl_reader_get_horizon(watch->reader);
    for (guint cpu = 0; !watch->finding && cpu < watch->n_cpus; cpu++)
        load_page(watch, cpu);
    while (!watch->finding) {
        const Cursor *first = NULL;
        for (const Cursor *c = watch->cursors; c < watch->cursors + watch->n_cpus; c++)
            if (c->record && (!first || c->time_ns < first->time_ns))
                first = c;
        if (!first || first->time_ns > horizon_ns)
            break;
        look_at(watch, first - watch->cursors);
        step(watch, first - watch->cursors);
    }
    wl_reader_trim_rings(watch->reader, earliest_of_interest(watch));
    g_clear_pointer(&watch->names, g_hash_table_unref);
    if (watch->setup->print && !wl_report_flush(watch->report, PRINT_PATIENCE) && !watch->finding)
        watch->finding = WL_WATCH_NO_READER;
    return watch->finding;
}

WlTrigger wl_watch_get_trigger(const WlWatch *watch)
{
    return watch->trigger;
}

const WlMeasuredWait *wl_watch_get_worst(const WlWatch *watch)
{
    return watch->worst.pid ? &watch->worst : NULL;
}

void wl_wait_to_json(const WlMeasuredWait *wait, const char *key, WlJson *json)
{
    wl_json_begin_object(json, key);
    wl_json_number(json, "start_ns", wait->start_ns);
    wl_json_number(json, "duration_ns", wait->duration_ns);
    wl_json_number(json, "pid", wait->pid);
    wl_json_text(json, "name", wait->name);
    wl_json_end(json);
}

void wl_watch_take_points(WlWatch *watch, WlJson *json)
{
    for (guint i = 0; i < watch->points->len; i++)
        wl_wait_to_json(&g_array_index(watch->points, WlMeasuredWait, i), NULL, json);
    g_array_set_size(watch->points, 0);
}
