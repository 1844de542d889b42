#include "figures/wording.h"

#include <glib/gi18n-lib.h>

#include "base/text.h"
#include "figures/incident.h"
#include "scatter.h"

static const WlPoint *worst_wait_of(const WlScene *scene, guint32 task)
{
    gint64 least = 0, most = 0;
    return wl_scatter_extend(&wl_latencies(scene->trace, scene->kind, task)->certain, scene->view,
                             &least, &most);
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
        const WlPoint *own = row->kind == &wl_task_row ? worst_wait_of(scene, row->id) : NULL;
        any_chosen |= row->kind == &wl_task_row;
        if (own && (!worst || own->value > worst->value))
            worst = own;
    }
    return any_chosen ? worst : worst_wait_of(scene, WL_NO_TASK);
}

char *wl_figure_own_title(const WlFigure *figure)
{
    const WlScene *scene = figure->scene;
    if (figure->chart)
        return g_strdup(wl_chart_title(figure->chart));
    if (figure->is_incident)
        return wl_incident_title(scene->trace, scene->focus);
    const WlPoint *worst = find_worst_wait(scene);
    if (!worst)
        return g_strdup("");
    return g_strdup_printf(_("%s peaks at %s, for %s"), wl_latency_kind_label(scene->kind),
                           wl_format_duration(worst->value).text,
                           wl_trace_task(scene->trace, worst->task)->name);
}

static char *describe_samples(WlDistribution samples)
{
    if (samples.count == 0)
        return g_strdup("");
    return g_strdup_printf(
        ngettext("%s sample. Median %s, 99th percentile %s, worst %s.",
                 "%s samples. Median %s, 99th percentile %s, worst %s.", samples.count),
        wl_format_count(samples.count).text, wl_format_duration(samples.p50).text,
        wl_format_duration(samples.p99).text, wl_format_duration(samples.max).text);
}

char *wl_figure_own_caption(const WlFigure *figure)
{
    const WlScene *scene = figure->scene;
    if (figure->chart)
        return describe_samples(wl_chart_distribution(figure->chart));
    if (figure->is_incident)
        return g_strdup(scene->focus->summary);
    return g_strdup(scene->trace->n_events == 0 ? wl_trace_advice(scene->trace) : "");
}

char *wl_figure_source(const WlFigure *figure)
{
    const WlTrace *trace = figure->scene->trace;
    GString *text = g_string_new(NULL);
    if (!figure->neutral && !g_str_equal(trace->path, "-")) {
        g_autofree char *file = g_filename_display_basename(trace->path);
        g_string_append_printf(text, "%s · ", file);
    }
    if (trace->kernel)
        g_string_append_printf(text, _("Kernel %s · "), trace->kernel);
    g_string_append_printf(text, ngettext("%u CPU", "%u CPUs", trace->n_cpus), trace->n_cpus);
    g_autofree char *raw = g_string_free(text, FALSE);
    return wl_printable(raw);
}
