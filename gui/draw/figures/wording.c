#include "figures/wording.h"

#include <glib/gi18n-lib.h>

#include "base/text.h"
#include "figures/incident.h"
#include "report/account.h"
#include "scatter.h"

static const WlPoint *worst_wait_of(const WlScene *scene, guint32 task)
{
    gint64 least = 0, most = 0;
    const WlLatencies *latencies = wl_latencies(scene->trace, scene->kind, task);
    const WlPoint *whole = wl_scatter_extend(&latencies->certain, scene->view, &least, &most);
    const WlPoint *part = wl_scatter_extend(&latencies->at_least, scene->view, &least, &most);
    return part && (!whole || part->value > whole->value) ? part : whole;
}

/* Of the waits that the scene plots, or NULL. */
static const WlPoint *find_worst_wait(const WlScene *scene)
{
    if (!wl_scene_find_row(scene, &wl_latency_row, 0) ||
        wl_latency_advice(scene->trace, scene->kind))
        return NULL;
    const WlPoint *worst = NULL;
    gboolean any_chosen = FALSE;
    for (guint i = 0; scene->plots_chosen_only && i < scene->rows->len; i++) {
        const WlRow *row = scene->rows->pdata[i];
        const WlPoint *own =
            wl_row_is_primary(row, &wl_task_row) ? worst_wait_of(scene, row->id) : NULL;
        any_chosen |= wl_row_is_primary(row, &wl_task_row);
        if (own && (!worst || own->value > worst->value))
            worst = own;
    }
    return any_chosen ? worst : worst_wait_of(scene, WL_NO_TASK);
}

char *wl_figure_own_title(const WlFigure *figure, WlNamer *namer)
{
    const WlScene *scene = figure->scene;
    g_autofree char *quantity = figure->chart ? wl_chart_title(figure->chart, namer) : NULL;
    if (figure->chart && wl_chart_distribution(figure->chart).count == 0)
        return g_steal_pointer(&quantity);
    if (figure->chart)
        return g_strdup_printf(_("%s peaks at %s"), quantity,
                               wl_chart_peak_label(figure->chart).text);
    if (figure->is_incident || wl_incident_fills_view(scene))
        return wl_mark_if_inferred(scene->focus, wl_tell_title(scene->focus, namer));
    const WlPoint *worst = find_worst_wait(scene);
    if (!worst)
        return g_strdup("");
    return g_strdup_printf(_("%s peaks at %s, for %s"), wl_latency_kind_label(scene->kind),
                           wl_latency_point_label(scene->trace, scene->kind, worst).text,
                           wl_shown_task(namer, wl_trace_task(scene->trace, worst->task)));
}

static char *describe_chart(const WlChart *chart, WlChartStyle style, WlNamer *namer)
{
    static const char *const captions[] = {
        [WL_CHART_SCATTER] = N_("Each sample, at the time when it began."),
        [WL_CHART_HISTOGRAM] = N_("How many samples had each value."),
        [WL_CHART_TAIL] = N_("The share of samples at or above each value."),
    };
    WlDistribution all = wl_chart_distribution(chart);
    if (all.count == 0)
        return g_strdup(_("There are no samples."));
    if (wl_chart_across_title(chart, namer))
        return g_strdup_printf(ngettext("%s row of a query, plotted against %s.",
                                        "%s rows of a query, plotted against %s.", all.count),
                               wl_format_count(all.count).text,
                               wl_chart_across_title(chart, namer));
    return g_strdup_printf(
        ngettext("%s %s sample: median %s, 99th percentile %s, worst %s.",
                 "%s %s samples: median %s, 99th percentile %s, worst %s.", all.count),
        _(captions[style]), wl_format_count(all.count).text,
        wl_chart_value_label(chart, all.p50, 3).text, wl_chart_value_label(chart, all.p99, 3).text,
        wl_chart_peak_label(chart).text);
}

char *wl_figure_own_caption(const WlFigure *figure, WlNamer *namer)
{
    const WlScene *scene = figure->scene;
    if (figure->chart)
        return describe_chart(figure->chart, figure->look.style, namer);
    if (figure->is_incident)
        return wl_tell_summary(scene->focus, namer);
    return g_strdup(scene->trace->n_events == 0 ? wl_trace_advice(scene->trace) : "");
}

char *wl_figure_own_remedy(const WlFigure *figure, WlNamer *namer)
{
    g_autofree char *remedy =
        figure->is_incident ? wl_tell_remedy(figure->scene->focus, namer) : NULL;
    return remedy ? g_strconcat(_("Remedy: "), remedy, NULL) : g_strdup("");
}

char *wl_figure_source(const WlFigure *figure, WlNamer *namer)
{
    const WlTrace *trace = figure->scene->trace;
    GString *text = g_string_new(NULL);
    if (!figure->neutral && !g_str_equal(trace->path, "-")) {
        g_autofree char *file = g_filename_display_basename(trace->path);
        g_string_append_printf(text, "%s · ", wl_shown_name(namer, WL_NAME_FILE, file));
    }
    /* Only the release: the rest of uname's line names the host. */
    g_auto(GStrv) words = g_strsplit(trace->kernel ? trace->kernel : "", " ", -1);
    GStrv release = words;
    while (*release && !g_regex_match_simple("^\\d+\\.\\d+", *release, G_REGEX_RAW, 0))
        release++;
    if (*release && (figure->has_source || !figure->neutral))
        g_string_append_printf(text, "Linux %s · ", *release);
    g_string_append_printf(text, ngettext("%u CPU", "%u CPUs", trace->n_cpus), trace->n_cpus);
    g_autofree char *raw = g_string_free(text, FALSE);
    return wl_printable(raw);
}
