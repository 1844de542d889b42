#include "figures/wording.h"

#include <glib/gi18n-lib.h>

#include "base/text.h"
#include "charts/chart-data.h"
#include "figures/incident.h"
#include "report/account.h"
#include "report/change-words.h"
#include "scatter.h"

#define MOST_CHANGES_TOLD 4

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
    g_autoptr(GArray) tasks = wl_scene_plotted_tasks(scene);
    for (guint i = 0; i < tasks->len; i++) {
        const WlPoint *own = worst_wait_of(scene, g_array_index(tasks, guint32, i));
        if (own && (!worst || own->value > worst->value))
            worst = own;
    }
    return tasks->len ? worst : worst_wait_of(scene, WL_NO_TASK);
}

char *wl_figure_own_title(const WlFigure *figure, WlNamer *namer)
{
    const WlScene *scene = figure->scene;
    if (figure->chart && figure->chart->comparison)
        return wl_tell_comparison_title(figure->chart->comparison, namer);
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

static char *describe_comparison(const WlChart *chart, WlNamer *namer)
{
    const WlComparison *comparison = chart->comparison;
    GString *text = g_string_new(NULL);
    guint n_changed = comparison->changes->len - comparison->n_changes[WL_TREND_SAME];
    for (guint i = 0; i < MIN(n_changed, MOST_CHANGES_TOLD); i++) {
        g_autofree char *line =
            wl_tell_change(&g_array_index(comparison->changes, WlProblemChange, i), namer);
        g_string_append_printf(text, "%s\n", line);
    }
    g_autofree char *rest = wl_tell_comparison(comparison), *plotted = wl_chart_title(chart, namer);
    g_string_append_printf(text, "%s%s", rest, *rest ? "\n" : "");
    g_string_append_printf(text, _("%s: the share at or above each length."), plotted);
    return g_string_free(text, FALSE);
}

char *wl_figure_own_caption(const WlFigure *figure, WlNamer *namer)
{
    const WlScene *scene = figure->scene;
    if (figure->chart && figure->chart->comparison)
        return describe_comparison(figure->chart, namer);
    if (figure->chart)
        return describe_chart(figure->chart, figure->look.style, namer);
    if (figure->is_incident)
        return wl_tell_gist(scene->focus, namer);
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
