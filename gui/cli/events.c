#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "commands.h"
#include "filter/filter.h"
#include "listing.h"
#include "progress.h"

/* Progress would get in the way of a pager or a terminal that shows the events. */
static gboolean prints_to_file(void)
{
    struct stat status;
    return fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);
}

static WlExit list_events(const WlRequest *request, const WlEventSet *set,
                          const WlLineFormat *format)
{
    WlProgress *progress = wl_progress_begin(prints_to_file() ? _("Writing") : NULL);
    gboolean intact = wl_list_events(request, set, format, wl_progress_job(progress));
    wl_progress_end(progress);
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
        WlProgress *progress = wl_progress_begin(_("Filtering"));
        wl_job_begin_stage(wl_progress_job(progress), 1, request->trace->n_events);
        set = wl_filter_run(filter, earlier, wl_progress_job(progress), &error);
        wl_progress_end(progress);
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
         N_("Only events that match, such as “sched_switch: next_prio < 100”"), N_("EXPR")},
        {"format", 0, 0, G_OPTION_ARG_STRING, &format_name, N_("text, csv or json"), N_("FORMAT")},
        G_OPTION_ENTRY_NULL};
    const WlSyntax syntax = {"events",
                             _("FILE"),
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
