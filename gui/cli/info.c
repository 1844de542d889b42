#include <glib/gi18n.h>
#include <stdio.h>

#include "commands.h"
#include "json.h"
#include "settings.h"
#include "table.h"

typedef struct {
    const char *name;
    guint64 count;
} Tally;

typedef struct {
    GArray *tallies; /* Most frequent first. */
    guint64 n_events;
    WlRange extent;
} Contents;

static int compare_tallies(gconstpointer a, gconstpointer b)
{
    const Tally *left = a, *right = b;
    if (left->count != right->count)
        return left->count < right->count ? 1 : -1;
    return strcmp(left->name, right->name);
}

/* `counts` may be NULL. */
static void count_stream(const WlStream *stream, WlRange range, Contents *contents, guint64 *counts)
{
    guint32 first = wl_stream_count_before(stream, range.from);
    guint32 end = wl_stream_count_before(stream, range.to + 1);
    if (first == end)
        return;
    WlRange extent = {wl_stream_time(stream, first), wl_stream_time(stream, end - 1)};
    contents->extent.from =
        contents->n_events ? MIN(contents->extent.from, extent.from) : extent.from;
    contents->extent.to = MAX(contents->extent.to, extent.to);
    contents->n_events += end - first;
    for (guint32 i = first; counts && i < end; i++)
        counts[stream->types[i]]++;
}

/* Types of the same name, in different systems, are counted together. */
static Contents count_events(const WlTrace *trace, WlRange range)
{
    Contents contents = {.tallies = g_array_new(FALSE, FALSE, sizeof(Tally))};
    g_autofree guint64 *counts = g_new0(guint64, trace->types->len + 1);
    gboolean is_whole = range.from <= trace->start && range.to >= trace->end;
    for (guint id = 0; id < trace->streams->len; id++)
        count_stream(wl_trace_stream(trace, id), range, &contents, is_whole ? NULL : counts);
    for (guint id = 0; is_whole && id < trace->types->len; id++)
        counts[id] = wl_trace_type(trace, id)->count;

    g_autoptr(GHashTable) positions = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint id = 0; id < trace->types->len; id++) {
        if (counts[id] == 0)
            continue;
        Tally tally = {wl_trace_type(trace, id)->name, 0};
        guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, tally.name));
        if (position == 0) {
            position = g_array_append_val(contents.tallies, tally)->len;
            g_hash_table_insert(positions, (char *)tally.name, GUINT_TO_POINTER(position));
        }
        g_array_index(contents.tallies, Tally, position - 1).count += counts[id];
    }
    g_array_sort(contents.tallies, compare_tallies);
    return contents;
}

static void print_json(const WlTrace *trace, const Contents *contents)
{
    g_autoptr(WlJson) json = wl_json_new();
    wl_json_text(json, "format", trace->format);
    wl_json_text(json, "format_detail", trace->format_detail);
    wl_json_text(json, "kernel", trace->kernel);
    wl_json_text(json, "clock", trace->clock);
    wl_json_boolean(json, "nanoseconds", !trace->timeless);
    wl_json_number(json, "events", (gint64)contents->n_events);
    wl_json_number(json, "cpus", trace->n_cpus);
    wl_json_number(json, "tasks", trace->tasks->len - trace->n_cpus);
    wl_json_number(json, "start_ns", contents->extent.from);
    wl_json_number(json, "end_ns", contents->extent.to);
    wl_json_number(json, "lost_events", (gint64)trace->lost_events);
    wl_json_number(json, "gaps", trace->n_gaps);
    wl_json_begin_object(json, "event_counts");
    for (guint i = 0; i < contents->tallies->len; i++) {
        const Tally *tally = &g_array_index(contents->tallies, Tally, i);
        wl_json_number(json, tally->name, (gint64)tally->count);
    }
    wl_json_end(json);
    wl_settings_print_json(trace->settings, json);
    wl_json_begin_array(json, "warnings");
    for (guint i = 0; i < trace->warnings->len; i++)
        wl_json_text(json, NULL, trace->warnings->pdata[i]);
    wl_json_end(json);
    wl_json_text(json, "advice", wl_trace_advice(trace));
    wl_json_print(json);
}

static void print_summary(const WlTrace *trace, const Contents *contents)
{
    g_autoptr(WlTable) table = wl_table_new("ll");
    g_autofree char *format = g_strjoin(", ", trace->format, trace->format_detail, NULL);
    wl_table_add_row(table, _("Format"), format);
    if (trace->kernel)
        wl_table_add_row(table, _("Kernel"), trace->kernel);
    if (trace->clock)
        wl_table_add_row(table, _("Clock"), trace->clock);
    wl_table_add_row(table, _("CPUs"), wl_format_count(trace->n_cpus).text);
    wl_table_add_row(table, _("Tasks"), wl_format_count(trace->tasks->len - trace->n_cpus).text);
    wl_table_add_row(table, _("Events"), wl_format_count(contents->n_events).text);
    if (trace->n_gaps > 0) {
        g_autofree char *lost = g_strdup_printf(
            _("at least %s; gaps: %u"),
            wl_format_count(MAX(trace->lost_events, trace->n_gaps)).text, trace->n_gaps);
        wl_table_add_row(table, _("Lost events"), lost);
    }
    if (contents->n_events > 0 && !trace->timeless) {
        WlRange extent = contents->extent;
        g_autofree char *time = g_strdup_printf(
            _("%s, from %s to %s s"), wl_format_duration(extent.to - extent.from).text,
            wl_format_seconds(extent.from, 9).text, wl_format_seconds(extent.to, 9).text);
        wl_table_add_row(table, _("Time"), time);
    }
    wl_table_print(table);
}

static void print_tallies(const GArray *tallies)
{
    g_autoptr(WlTable) table = wl_table_new("rl");
    wl_table_add_row(table, _("Count"), _("Event"));
    for (guint i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        wl_table_add_row(table, wl_format_count(tally->count).text, tally->name);
    }
    putchar('\n');
    wl_table_print(table);
}

WlExit wl_info_command(char **argv)
{
    const WlSyntax syntax = {"info",        _("FILE"), 1, _("Say what a trace holds."),
                             WL_TAKES_JSON, NULL};
    g_auto(WlRequest) request = {0};
    WlExit status;
    if ((status = wl_request_parse(&request, &syntax, argv)) ||
        (status = wl_request_load(&request)))
        return status;

    Contents contents = count_events(request.trace, request.range);
    if (request.json) {
        print_json(request.trace, &contents);
    } else {
        print_summary(request.trace, &contents);
        wl_settings_print(request.trace->settings);
        if (contents.n_events > 0)
            print_tallies(contents.tallies);
        if (wl_trace_advice(request.trace))
            printf("\n%s\n", wl_trace_advice(request.trace));
    }
    g_array_unref(contents.tallies);
    return WL_EXIT_DONE;
}
