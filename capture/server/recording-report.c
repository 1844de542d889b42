#include "server/catcher.h"

void wl_recording_report_start(const WlRecording *recording, gboolean has_command)
{
    const WlSetup *setup = recording->setup;
    g_autofree char *marker = g_build_filename(recording->session->dir, "trace_marker", NULL);
    g_autofree char *until =
        setup->duration_ns
            ? g_strdup_printf(_("for %s"), wl_format_duration(setup->duration_ns).text)
        : has_command ? g_strdup(_("until the command ends"))
                      : g_strdup(_("until Ctrl+C"));
    g_autofree char *where = has_command && !setup->attach
                                 ? g_strdup("")
                                 : g_strdup_printf(_(" Markers go to %s"), marker);
    WlJson *object = wl_report_begin("started");
    wl_json_number(object, "start_ns", recording->start_ns);
    wl_json_text(object, "clock", recording->file->clock);
    wl_json_text(object, "marker", marker);
    /* TRANSLATORS: "for 2.00 s" or "until Ctrl+C", then " Markers go to ..." or nothing. */
    wl_report_send(recording->report, object,
                   setup->n_catches ? _("Recording in a ring %s, and catching spikes.%s")
                   : setup->stop_over_ns || setup->stop_marker
                       ? _("Recording in a ring %s, at most.%s")
                   : setup->flight ? _("Recording in a ring %s.%s")
                                   : _("Recording %s.%s"),
                   until, where);
}

/* A ring overwrites its oldest events by design; those are not lost. */
static void count_missing(const WlRecording *recording, gint64 *lost, gint64 *overwritten)
{
    *lost = *overwritten = 0;
    if (!recording->reader)
        return;
    WlBufferStats stats = wl_kernel_get_stats(recording->session->dir);
    *lost = stats.dropped;
    *(recording->kernel_keeps_ring ? overwritten : lost) += stats.overwritten;
    for (guint cpu = 0; cpu < recording->file->n_cpus; cpu++)
        *overwritten += wl_reader_count_evicted(recording->reader, cpu);
}

void wl_recording_report_progress(const WlRecording *recording, gint64 now_ns)
{
    gint64 lost, overwritten;
    count_missing(recording, &lost, &overwritten);
    for (gboolean has_more = TRUE; has_more;) {
        WlJson *object = wl_report_begin("progress");
        wl_json_number(object, "elapsed_ns", now_ns - recording->start_ns);
        wl_json_number(object, "bytes", wl_dat_writer_get_data_size(recording->file->writer));
        wl_json_number(object, "lost_events", lost);
        if (recording->catcher)
            wl_json_number(object, "spikes", wl_catcher_count_spikes(recording->catcher));
        wl_json_begin_array(object, "latency");
        has_more = recording->watch && wl_watch_take_points(recording->watch, object);
        wl_json_end(object);
        wl_report_data(recording->report, object);
    }
}

static char *explain_stop(const WlRecording *recording, const WlMeasured *worst)
{
    const WlSetup *setup = recording->setup;
    guint64 n_spikes = recording->catcher ? wl_catcher_count_spikes(recording->catcher) : 0;
    g_autofree char *what = wl_measured_tell(&recording->trigger, setup);
    if (n_spikes)
        return g_strdup_printf(ngettext("Counted %ju spike. ", "Counted %ju spikes. ", n_spikes),
                               n_spikes);
    if (recording->stop == WL_STOP_LATENCY)
        /* TRANSLATORS: first comes, say, "audio (312) waited 2.10 ms after its wake-up". */
        return g_strdup_printf(_("Stopped: %s at %.6f s. "), what,
                               recording->trigger.start_ns / 1e9);
    if (recording->stop == WL_STOP_MARKER)
        return g_strdup(_("Stopped at the marker. "));
    if (setup->stop_over_ns && worst)
        return g_strdup_printf(_("Nothing passed the limit; the worst took %s. "),
                               wl_format_duration(worst->duration_ns).text);
    return g_strdup(recording->stop == WL_STOP_TRACING_OFF ? _("Stopped: tracing was turned off. ")
                                                           : "");
}

const char *wl_stop_name(WlStop stop)
{
    static const char *const reasons[] = {
        [WL_STOP_REQUEST] = "request",         [WL_STOP_DURATION] = "duration",
        [WL_STOP_LATENCY] = "latency",         [WL_STOP_MARKER] = "marker",
        [WL_STOP_TRACING_OFF] = "tracing-off", [WL_STOP_FAILURE] = "failure"};
    return reasons[stop];
}

void wl_recording_report_summary(const WlRecording *recording)
{
    const WlReport *report = recording->report;
    const WlMeasured *worst = recording->watch ? wl_watch_get_worst(recording->watch) : NULL;
    gint64 lost, overwritten,
        n_events = recording->catcher ? wl_watch_count_events(recording->watch)
                                      : recording->file->usage.n_events;
    count_missing(recording, &lost, &overwritten);

    wl_probes_report(recording->session, recording->hits_at_start, recording->hits_at_end);
    if (lost)
        wl_report_warning(
            report,
            ngettext("%jd event was lost. Raise -b above %jd, or record fewer events",
                     "%jd events were lost. Raise -b above %jd, or record fewer events", lost),
            lost, recording->setup->buffer_kb);
    if (recording->setup->stop_over_ns && !worst)
        wl_report_warning(report, "%s",
                          recording->setup->span ? _("no span was measured: check the name given "
                                                     "to --span, and where the markers go")
                          : recording->setup->tasks->len
                              ? _("nothing was measured: check the name given to --task")
                              : _("nothing was measured"));

    WlJson *object = wl_report_begin("summary");
    wl_json_text(object, "reason", wl_stop_name(recording->stop));
    wl_json_number(object, "elapsed_ns", recording->end_ns - recording->start_ns);
    wl_json_number(object, "events", n_events);
    wl_json_number(object, "lost_events", lost);
    wl_json_number(object, "overwritten_events", overwritten);
    if (recording->catcher)
        wl_json_number(object, "spikes", wl_catcher_count_spikes(recording->catcher));
    if (worst) {
        wl_json_begin_object(object, "worst");
        wl_measured_add_to_json(worst, object);
        wl_json_end(object);
    }
    g_autofree char *why = explain_stop(recording, worst);
    WlLabel elapsed = wl_format_duration(recording->end_ns - recording->start_ns);
    if (recording->reader) {
        /* TRANSLATORS: first comes a sentence that says why it stopped, or nothing. */
        wl_report_send(
            report, object,
            recording->catcher ? ngettext("%sWatched %jd event of %s; %jd lost.",
                                          "%sWatched %jd events of %s; %jd lost.", n_events)
            : overwritten      ? ngettext("%sKept the last %jd event of %s; %jd lost.",
                                          "%sKept the last %jd events of %s; %jd lost.", n_events)
                               : ngettext("%sRecorded %jd event of %s; %jd lost.",
                                          "%sRecorded %jd events of %s; %jd lost.", n_events),
            why, n_events, elapsed.text, lost);
        return;
    }
    g_autofree char *us = wl_kernel_read_value(recording->session->dir, "tracing_max_latency");
    wl_json_number(object, "max_latency_ns", g_ascii_strtoll(us, NULL, 10) * 1000);
    if (n_events)
        wl_report_send(report, object, _("The worst case of %s took %s µs."), elapsed.text, us);
    else
        wl_report_send(report, object, _("The tracer met no case in %s."), elapsed.text);
}
