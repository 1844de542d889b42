#include "server/watch.h"

#define POINT_NS 10000000
#define POINTS_IN_A_LINE 28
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
    guint64 time_ns, n_events;
    gboolean has_stopped;

    WlMeter *meter; /* NULL if latency cannot be measured */
    WlMeasured worst;
    GArray *points; /* WlMeasured */
    const WlFormat *marker;
    const struct tep_format_field *marker_text;
    WlLiveNames names; /* read afresh in each round */
};

gboolean wl_watch_is_needed(const WlSetup *setup)
{
    return setup->print || setup->json || setup->stop_over_ns || setup->stop_marker;
}

static void prepare_printing(WlWatch *watch)
{
    g_autofree char *symbols = wl_kernel_read("/proc", "kallsyms");
    g_autofree char *strings = wl_kernel_read(watch->names.tracefs, "printk_formats");
    tep_parse_kallsyms(watch->formats->tep, symbols);
    tep_parse_printk_formats(watch->formats->tep, strings);
}

WlWatch *wl_watch_new(const WlSession *session, WlFormats *formats, WlReader *reader,
                      GError **error)
{
    const WlSetup *setup = session->setup;
    guint n_cpus = wl_reader_get_n_cpus(reader);
    WlWatch *watch = g_new(WlWatch, 1);
    *watch = (WlWatch){.setup = setup,
                       .report = session->report,
                       .formats = formats,
                       .reader = reader,
                       .n_cpus = n_cpus,
                       .cursors = g_new0(Cursor, n_cpus),
                       .points = g_array_new(FALSE, FALSE, sizeof(WlMeasured)),
                       .marker = wl_formats_get_by_name(formats, "ftrace/print"),
                       .names.tracefs = session->tracefs};
    for (guint cpu = 0; cpu < n_cpus; cpu++)
        watch->cursors[cpu].walker = wl_formats_new_page_walker(formats);
    if (watch->marker && watch->marker->event)
        watch->marker_text = tep_find_field(watch->marker->event, "buf");
    if (setup->print)
        prepare_printing(watch);
    watch->meter =
        wl_meter_new(session, formats, &watch->names, setup->stop_over_ns ? error : NULL);
    if (!watch->meter && setup->stop_over_ns)
        g_clear_pointer(&watch, wl_watch_free);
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
                   wl_live_names_get(&watch->names, wl_record_pid(cursor->record)),
                   wl_record_pid(cursor->record), cpu, cursor->time_ns / 1000000000,
                   cursor->time_ns % 1000000000, format->event->name, g_strchomp(text.buffer));
    trace_seq_destroy(&text);
}

static void add_wait(WlWatch *watch, const WlMeasured *wait)
{
    if (!watch->worst.pid || wait->duration_ns > watch->worst.duration_ns)
        watch->worst = *wait;
    if (!watch->setup->json)
        return;

    GArray *points = watch->points;
    WlMeasured *last = points->len ? &g_array_index(points, WlMeasured, points->len - 1) : NULL;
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

static void look_at(WlWatch *watch, guint cpu, WlSpikeHandler handler, gpointer owner)
{
    const WlSetup *setup = watch->setup;
    const Cursor *cursor = &watch->cursors[cpu];
    const WlLiveEvent event = {wl_formats_get(watch->formats, cursor->record), cursor->record,
                               kbuffer_event_size(cursor->walker), cpu, (WlTime)cursor->time_ns};
    watch->time_ns = MAX(watch->time_ns, cursor->time_ns);
    watch->n_events++;
    if (!event.format || !event.format->event)
        return;
    if (setup->print)
        print_event(watch, cpu, event.format);
    WlMeasured ended[2];
    guint count = watch->meter ? wl_meter_add(watch->meter, &event, ended) : 0;
    for (guint i = 0; i < count && !watch->has_stopped; i++) {
        add_wait(watch, &ended[i]);
        if (setup->stop_over_ns && ended[i].duration_ns > (guint64)setup->stop_over_ns)
            watch->has_stopped = !handler(owner, &ended[i]);
    }
    if (!watch->has_stopped && setup->stop_marker && event.format == watch->marker &&
        watch->marker_text && has_stop_text(watch, cursor)) {
        WlMeasured marker = {cursor->time_ns, 0, wl_record_pid(cursor->record), {0}};
        g_strlcpy(marker.name, wl_live_names_get(&watch->names, marker.pid), sizeof marker.name);
        watch->has_stopped = !handler(owner, &marker);
    }
}

gboolean wl_watch_advance(WlWatch *watch, WlSpikeHandler handler, gpointer owner)
{
    guint64 horizon_ns = wl_reader_get_horizon(watch->reader);
    for (guint cpu = 0; !watch->has_stopped && cpu < watch->n_cpus; cpu++)
        load_page(watch, cpu);
    while (!watch->has_stopped) {
        const Cursor *first = NULL;
        for (const Cursor *c = watch->cursors; c < watch->cursors + watch->n_cpus; c++)
            if (c->record && (!first || c->time_ns < first->time_ns))
                first = c;
        if (!first || first->time_ns > horizon_ns)
            break;
        look_at(watch, first - watch->cursors, handler, owner);
        step(watch, first - watch->cursors);
    }
    wl_live_names_clear(&watch->names);
    return !watch->setup->print || wl_report_flush(watch->report, PRINT_PATIENCE);
}

guint64 wl_watch_get_time(const WlWatch *watch)
{
    return watch->time_ns;
}

guint64 wl_watch_count_events(const WlWatch *watch)
{
    return watch->n_events;
}

WlMeasured wl_watch_get_oldest_open(const WlWatch *watch, guint64 since_ns)
{
    return watch->setup->stop_over_ns ? wl_meter_get_oldest(watch->meter, since_ns)
                                      : (WlMeasured){.start_ns = G_MAXUINT64};
}

const WlMeasured *wl_watch_get_worst(const WlWatch *watch)
{
    return watch->worst.pid ? &watch->worst : NULL;
}

gboolean wl_watch_take_points(WlWatch *watch, WlJson *json)
{
    guint count = MIN(watch->points->len, POINTS_IN_A_LINE);
    for (guint i = 0; i < count; i++) {
        wl_json_begin_object(json, NULL);
        wl_measured_add_to_json(&g_array_index(watch->points, WlMeasured, i), json);
        wl_json_end(json);
    }
    return g_array_remove_range(watch->points, 0, count)->len > 0;
}
