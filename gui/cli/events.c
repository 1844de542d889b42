#include <glib/gi18n.h>
#include <stdio.h>

#include "commands.h"
#include "event-lines.h"

#define FLUSH_SIZE (64 << 10)

static gboolean flush(GString *out)
{
    gboolean written = fwrite(out->str, 1, out->len, stdout) == out->len;
    g_string_truncate(out, 0);
    return written;
}

static WlExit list_events(const WlRequest *request, const WlLineFormat *format)
{
    const WlTrace *trace = request->trace;
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    g_autoptr(WlCursor) cursor =
        wl_cursor_new(trace, wl_order_count_before(trace, request->range.from));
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

        WlEventLine line = {.task = task ? wl_trace_task_name_at(trace, task, time) : "<...>",
                            .buffer = ref.stream->buffer};
        intact &= wl_decoder_read(decoder, ref, &line.event);
        line.text = wl_decoder_text(decoder, &line.event);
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

WlExit wl_events_command(char **argv)
{
    g_autofree char *format_name = NULL;
    const GOptionEntry entries[] = {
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
    return status ? status : list_events(&request, format);
}
