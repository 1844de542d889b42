#include <glib/gi18n.h>
#include <stdio.h>

#include "base/text.h"
#include "commands.h"
#include "excerpt/event-lines.h"
#include "filter/filter.h"

#define FLUSH_SIZE (64 << 10)

static gboolean flush(GString *out)
{
    gboolean written = fwrite(out->str, 1, out->len, stdout) == out->len;
    g_string_truncate(out, 0);
    return written;
}

static WlExit list_events(const WlRequest *request, const WlEventSet *set,
                          const WlLineFormat *format)
{
    const WlTrace *trace = request->trace;
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    g_autoptr(WlCursor) cursor =
        wl_cursor_new_in(trace, set, wl_order_count_before_in(trace, set, request->range.from));
    g_autoptr(GString) out = g_string_new(format->header);
    gboolean is_first = TRUE, intact = TRUE;
    for (WlEventRef ref; wl_cursor_next(cursor, &ref);) {
        WlTime time = wl_stream_time(ref.stream, ref.index);
        if (time > request->range.to)
            break;
        const WlTask *task =
            wl_trace_task_at(trace, wl_stream_pid(ref.stream, ref.index), ref.stream->cpu, time);
        if (!wl_request_wants_cpu(request, ref.stream->cpu) ||
            !wl_request_wants_task(request, task ? task->id : WL_NO_TASK))
            continue;

        WlEventLine line;
        intact &= wl_event_line_read(&line, trace, decoder, ref);
        g_string_append(out, is_first ? "" : format->separator);
        is_first = FALSE;
        format->append(out, &line);
        if (out->len > FLUSH_SIZE && !flush(out))
            return WL_EXIT_DONE; /* main() reports the failed write. */
    }
    flush(g_string_append(out, format->footer));
    if (!intact)
        return wl_command_fail(_("%s: The file changed while it was being read"),
                               request->files[0]);
    return WL_EXIT_DONE;
}

static WlExit point_at_fault(const char *text, WlPlace place, const GError *error)
{
    g_autoptr(GString) before = g_string_new(NULL);
    g_autoptr(GString) fault = g_string_new(NULL);
    wl_append_printable(before, text, place.start, WL_TEXT_ONE_LINE);
    wl_append_printable(fault, text + place.start, place.end - place.start, WL_TEXT_ONE_LINE);
    g_autofree char *whole = wl_printable(text);
    g_autofree char *marks = g_strnfill(MAX(g_utf8_strlen(fault->str, -1), 1), '^');
    wl_command_fail("%s", error->message);
    g_printerr("  %s\n  %*s%s\n", whole, (int)g_utf8_strlen(before->str, -1), "", marks);
    return WL_EXIT_USAGE;
}

/* An event must pass each filter. */
static WlExit list_filtered(const WlRequest *request, GStrv texts, const WlLineFormat *format)
{
    g_autoptr(WlEventSet) set = NULL;
    for (GStrv text = texts; text && *text; text++) {
        g_autoptr(GError) error = NULL;
        WlPlace place;
        g_autoptr(WlFilter) filter = wl_filter_parse(request->trace, *text, &place, &error);
        if (!filter)
            return point_at_fault(*text, place, error);
        g_autoptr(WlEventSet) earlier = set;
        set = wl_filter_run(filter, earlier, NULL, &error);
        if (!set)
            return wl_command_fail("%s: %s", request->files[0], error->message);
    }
    return list_events(request, set, format);
}

WlExit wl_events_command(char **argv)
{
    g_autofree char *format_name = NULL;
    g_auto(GStrv) filters = NULL;
    const GOptionEntry entries[] = {
        {"filter", 'F', 0, G_OPTION_ARG_STRING_ARRAY, &filters,
         N_("Only events that match, such as “sched_switch: next_prio < 100”"), "EXPR"},
        {"format", 0, 0, G_OPTION_ARG_STRING, &format_name, N_("text, csv or json"), "FORMAT"},
        G_OPTION_ENTRY_NULL};
    const WlSyntax syntax = {"events",
                             "FILE",
                             1,
                             _("List a trace’s events in time order."),
                             WL_TAKES_JSON | WL_TAKES_TASK | WL_TAKES_CPU,
                             entries};
    g_auto(WlRequest) request = {0};
    WlExit status = wl_request_parse(&request, &syntax, argv);
    if (status)
        return status;
    const WlLineFormat *format = wl_line_format_find(format_name    ? format_name
                                                     : request.json ? "json"
                                                                    : "text");
    if (!format)
        return wl_command_misuse(syntax.name, _("“%s” is not a format: text, csv or json"),
                                 format_name);
    if (request.json && !g_str_equal(format->name, "json"))
        return wl_command_misuse(syntax.name, _("--json contradicts --format %s"), format_name);
    status = wl_request_load(&request);
    return status ? status : list_filtered(&request, filters, format);
}
