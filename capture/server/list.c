/* `wakeline check --events`, `--fields`, `--functions` and `--tracers`. */
#include "server/events.h"
#include "server/server.h"
#include "server/tracers.h"

#include <fnmatch.h>
#include <string.h>

/* A search that is no glob finds any name that contains it. */
static char *as_glob(const char *search)
{
    if (!search)
        return g_strdup("*");
    return strpbrk(search, "*?[:/") ? g_strdup(search) : g_strconcat("*", search, "*", NULL);
}

/* The declarations of the event's own fields, such as "char comm[16]". */
static GStrv read_fields(const char *tracefs, const char *event)
{
    g_autofree char *file = g_build_filename("events", event, "format", NULL);
    g_auto(GStrv) lines = wl_kernel_read_lines(tracefs, file);
    g_autoptr(GStrvBuilder) fields = g_strv_builder_new();
    for (GStrv line = lines; *line; line++) {
        (*line)[strcspn(*line, ";")] = '\0';
        if (g_str_has_prefix(*line, "\tfield:") && !strstr(*line, " common_"))
            g_strv_builder_add(fields, *line + strlen("\tfield:"));
    }
    return g_strv_builder_end(fields);
}

static void print_event(const WlReport *report, const char *event, GStrv fields)
{
    g_auto(GStrv) parts = g_strsplit(event, "/", 2);
    if (!report->json) {
        wl_report_line(report, "%s:%s", parts[0], parts[1]);
        for (; fields && *fields; fields++)
            wl_report_line(report, "    %s", *fields);
        return;
    }
    WlJson *object = wl_report_begin("event");
    wl_json_text(object, "system", parts[0]);
    wl_json_text(object, "name", parts[1]);
    if (fields) {
        wl_json_begin_array(object, "fields");
        for (; *fields; fields++)
            wl_json_text(object, NULL, *fields);
        wl_json_end(object);
    }
    wl_report_data(report, object);
}

static gboolean list_events(const WlRequest *request, const char *tracefs, GError **error)
{
    const char *search = request->setup->search;
    g_autofree char *glob = as_glob(search);
    g_auto(GStrv) events = wl_events_list(tracefs);
    gboolean found = FALSE;
    for (GStrv event = events; *event; event++) {
        if (wl_event_matches(*event, glob)) {
            g_auto(GStrv) fields =
                request->setup->list_fields ? read_fields(tracefs, *event) : NULL;
            print_event(&request->report, *event, fields);
            found = TRUE;
        }
    }
    g_autofree char *hint = found || !search ? NULL : wl_events_suggest(events, search);
    return !hint || wl_fail_run(error, _("no event matches \"%s\".%s"), search, hint);
}

static gboolean list_functions(const WlRequest *request, const char *tracefs, GError **error)
{
    const char *search = request->setup->search;
    g_autofree char *glob = as_glob(search);
    g_auto(GStrv) functions = wl_kernel_list_functions(tracefs);
    if (!*functions)
        return wl_fail_run(error,
                           _("this kernel lists no functions: it needs CONFIG_DYNAMIC_FTRACE"));
    gboolean found = FALSE;
    for (GStrv function = functions; *function; function++) {
        if (fnmatch(glob, *function, 0) != 0 || g_str_has_prefix(*function, "__ftrace_invalid"))
            continue;
        found = TRUE;
        if (request->report.json) {
            WlJson *object = wl_report_begin("function");
            wl_json_text(object, "name", *function);
            wl_report_data(&request->report, object);
        } else {
            wl_report_line(&request->report, "%s", *function);
        }
    }
    g_autofree char *hint =
        found || !search ? NULL : wl_suggest(search, (const char *const *)functions);
    return !hint || wl_fail_run(error, _("no traceable function matches \"%s\".%s"), search, hint);
}

gboolean wl_list(const WlRequest *request, GError **error)
{
    const WlSetup *setup = request->setup;
    g_autofree char *tracefs = wl_kernel_open_tracefs(error);
    if (!tracefs)
        return FALSE;
    if (setup->list_tracers)
        wl_tracers_list(tracefs, &request->report);
    if ((setup->list_events || setup->list_fields) && !list_events(request, tracefs, error))
        return FALSE;
    return !setup->list_functions || list_functions(request, tracefs, error);
}
