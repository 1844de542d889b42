/* The samples of a latency tracer, and the worst case that one reports. */
#include <glib/gi18n-lib.h>

#include "kernel/tracers.h"
#include "rows/duration-plot.h"

#define WORST_CASE_HEIGHT 38.0
#define BAR_HEIGHT 20.0

static const char *const details[WL_MEASURE_WORST_CASE] = {
    N_("Thread latency"), N_("IRQ latency"),      N_("User latency"),    N_("Noise per period"),
    N_("Longest noise"),  N_("Hardware latency"), N_("Wake-up latency"),
};

/* WL_MEASURE_WORST_CASE if `id` names no measure. */
static WlMeasure measure_of(guint32 id)
{
    WlMeasure measure = 0;
    while (measure < WL_MEASURE_WORST_CASE &&
           g_strcmp0(wl_measure_name(measure), g_quark_to_string(id)) != 0)
        measure++;
    return measure;
}

static gboolean exists(const WlTrace *trace, guint32 id)
{
    WlMeasure measure = measure_of(id);
    return measure != WL_MEASURE_WORST_CASE && wl_may_have_measure(trace, measure) &&
           wl_measure_samples(trace, measure)->length > 0;
}

static void list(const WlTrace *trace, GArray *ids)
{
    for (WlMeasure measure = 0; measure < WL_MEASURE_WORST_CASE; measure++) {
        guint32 id = g_quark_from_static_string(wl_measure_name(measure));
        if (exists(trace, id))
            g_array_append_val(ids, id);
    }
}

static char *tracer_of(guint32 id)
{
    return g_strndup(g_quark_to_string(id), strcspn(g_quark_to_string(id), " "));
}

static char *title(const WlTrace *trace, guint32 id)
{
    g_autofree char *tracer = tracer_of(id);
    return g_strdup_printf("%s: %s", tracer, _(details[measure_of(id)]));
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    g_autofree char *tracer = tracer_of(row->id);
    wl_duration_plot_heading(frame, heading, tracer, _(details[measure_of(row->id)]));

    wl_duration_plot_paint(frame, wl_measure_samples(frame->trace, measure_of(row->id)), box);
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{

    const WlPoint *point =
        wl_duration_plot_hit(probe, wl_measure_samples(probe->trace, measure_of(row->id)), hit);
    if (!point)
        return;
    hit->title = title(probe->trace, row->id);
    hit->is_explainable = hit->task != WL_NO_TASK;
    wl_hit_add_line(hit, _("On CPU %u"), point->tag);
}

const WlRowClass wl_tracer_row = {
    .name = "tracer",
    .scope = WL_SCOPE_NAMED,
    .automatic = TRUE,
    .leads = TRUE,
    .exists = exists,
    .list = list,
    .title = title,
    .height = WL_DURATION_PLOT_HEIGHT,
    .draw = draw,
    .hit = hit_row,
};

static gboolean worst_case_exists(const WlTrace *trace, guint32 id)
{
    return wl_worst_case(trace) != NULL;
}

static char *worst_case_title(const WlTrace *trace, guint32 id)
{
    return g_strdup(_("Worst case"));
}

static void draw_worst_case(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const WlPoint *worst = wl_worst_case(frame->trace);
    wl_frame_heading(frame, heading, _("Worst case"), wl_worst_case_label(frame->trace), 0);
    WlBox strip = {box.x, box.y + (box.height - BAR_HEIGHT) / 2, box.width, BAR_HEIGHT};
    WlBox bar =
        wl_frame_range_box(frame, (WlRange){worst->time, worst->time + worst->value}, strip);
    if (bar.width <= 0)
        return;
    wl_canvas_fill(frame->canvas, bar, frame->theme->waiting_fill);
    wl_canvas_outline(frame->canvas, bar, 1, frame->theme->waiting);
    wl_frame_label(frame, bar, wl_format_duration_exact(worst->value).text,
                   worst->task == WL_NO_TASK ? NULL : wl_frame_task_name(frame, worst->task),
                   WL_TEXT_SMALL | WL_TEXT_BOLD, frame->theme->waiting_text);
}

static void hit_worst_case(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlPoint *worst = wl_worst_case(probe->trace);
    WlTime time = wl_viewport_time(&probe->viewport, probe->x);
    if (time < worst->time || time > worst->time + worst->value)
        return;
    hit->title = worst_case_title(probe->trace, 0);
    hit->span = (WlRange){worst->time, worst->time + worst->value};
    g_autofree char *sentence = wl_worst_case_sentence(probe->trace, NULL);
    wl_hit_add_line(hit, "%s", sentence);
}

const WlRowClass wl_worst_case_row = {
    .name = "worst-case",
    .scope = WL_SCOPE_TRACE,
    .automatic = TRUE,
    .leads = TRUE,
    .exists = worst_case_exists,
    .title = worst_case_title,
    .height = WORST_CASE_HEIGHT,
    .draw = draw_worst_case,
    .hit = hit_worst_case,
};

void wl_scene_add_measure(WlScene *scene, WlMeasure measure)
{
    if (measure == WL_MEASURE_WORST_CASE)
        wl_scene_add_row(scene, &wl_worst_case_row, 0);
    else
        wl_scene_add_row(scene, &wl_tracer_row,
                         g_quark_from_static_string(wl_measure_name(measure)));
}
