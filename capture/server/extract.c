/* Saves a buffer that someone else set up, and changes none of its settings. The kernel gives
 * binary events only by taking them out, so unless that is allowed the text is saved. */
#include "server/trace-file.h"
#include "server/tracers.h"

static char *find_buffer(const char *tracefs, const char *instance, GError **error)
{
    if (!instance)
        return g_strdup(tracefs);
    g_auto(GStrv) names = wl_kernel_list_dir(tracefs, "instances");
    if (g_strv_contains((const char *const *)names, instance))
        return g_build_filename(tracefs, "instances", instance, NULL);
    g_autofree char *list = g_strjoinv(", ", names);
    if (*list)
        wl_fail_run(error, _("there is no instance \"%s\", only %s"), instance, list);
    else
        wl_fail_run(error, _("there is no instance \"%s\""), instance);
    return NULL;
}

gboolean wl_extract(const WlRequest *request, GError **error)
{
    const WlSetup *setup = request->setup;
    g_autofree char *tracefs = wl_kernel_open_tracefs(error);
    g_autofree char *dir = tracefs ? find_buffer(tracefs, setup->instance, error) : NULL;
    if (!dir)
        return FALSE;
    g_autoptr(WlTraceFile) file = wl_trace_file_new(request, tracefs, dir, NULL);
    g_autofree char *on = wl_kernel_read(dir, "tracing_on");
    g_autofree char *tracer = wl_kernel_read_value(dir, "current_tracer");
    WlBufferStats stats = wl_kernel_get_stats(dir);
    if (setup->consume) {
        g_autoptr(WlReader) reader =
            wl_reader_new(file->formats, wl_trace_file_add_pages(file), WL_READ_SAVE, 0, error);
        if (!reader || !wl_reader_read_to_end(reader, error))
            return FALSE;
        wl_reader_finish(reader, &file->usage);
    } else {
        gboolean has_an_end = *on == '0' || wl_tracer_keeps_worst_case(tracer);
        if (!wl_trace_file_add_text(file, has_an_end ? G_MAXUINT64 : stats.entries, error))
            return FALSE;
    }

    gint64 n_events = file->usage.n_events;
    if (n_events == 0)
        wl_report_warning(&request->report,
                          _("%s holds no events; `wakeline check` shows who is tracing"), dir);
    if (n_events > 0 && !setup->consume)
        wl_report_warning(&request->report,
                          _("the kernel copies a buffer only as text. For binary events add "
                            "--consume, which takes them out of it"));
    WlJson *object = wl_report_begin("summary");
    wl_json_text(object, "reason", "extract");
    wl_json_number(object, "events", n_events);
    wl_json_number(object, "lost_events", stats.dropped);
    wl_json_number(object, "overwritten_events", stats.overwritten);
    wl_report_send(
        &request->report, object,
        setup->consume
            ? ngettext("Took %jd event; %ju had been overwritten and %ju lost.",
                       "Took %jd events; %ju had been overwritten and %ju lost.", n_events)
            : ngettext("Copied %jd event as text; %ju had been overwritten and %ju lost.",
                       "Copied %jd events as text; %ju had been overwritten and %ju lost.",
                       n_events),
        n_events, stats.overwritten, stats.dropped);
    return wl_trace_file_save(file, NULL, error);
}
