#include "overview.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "events/density.h"
#include "scatter.h"

#define N_BUCKETS 1024
#define N_PEAKS 300
/* Waits below this share of the worst would only blur the strip. */
#define LEAST_SHARE_SHOWN 0.1

static void add_busy_time(const WlTrace *trace, guint cpu, const WlTime *edges, double *load)
{
    guint32 position = 0;
    for (guint i = 0; i < N_BUCKETS; i++) {
        WlDigest digest;
        wl_steps_digest(&trace->cpus[cpu].tasks, edges[i], MIN(edges[i + 1], trace->end), &position,
                        &digest);
        load[i] += (double)digest.time[WL_CPU_BUSY] / (double)MAX(edges[i + 1] - edges[i], 1);
    }
}

/* From 0 to 1 in each bucket: the share of the CPUs that is busy, or else the events' density. */
static gpointer measure_load(const WlTrace *trace, guint unused)
{
    WlViewport whole = {wl_view_whole(trace), 0, N_BUCKETS};
    WlTime edges[N_BUCKETS + 1];
    for (guint i = 0; i <= N_BUCKETS; i++)
        edges[i] = wl_viewport_time(&whole, i);

    double *load = g_new0(double, N_BUCKETS), full = 0;
    guint32 counts[N_BUCKETS] = {0};
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        full += trace->cpus[cpu].n_events > 0;
        if (trace->contents & WL_HAS_SWITCH)
            add_busy_time(trace, cpu, edges, load);
        else
            wl_density_of_cpu(trace, NULL, cpu, edges, N_BUCKETS, counts);
    }
    for (guint i = 0; i < N_BUCKETS; i++) {
        load[i] += counts[i];
        full = MAX(full, load[i]);
    }
    for (guint i = 0; i < N_BUCKETS; i++)
        load[i] /= MAX(full, 1);
    return load;
}

static const double *load_of(const WlTrace *trace)
{
    static const WlDerived derived = {measure_load, g_free};
    return wl_trace_derive(trace, &derived, 0);
}

void wl_overview_prepare(const WlTrace *trace)
{
    load_of(trace);
}

/* Columns of one height share a box, which on a steady load is most of them. */
static void paint_load(const WlFrame *frame, WlBox box)
{
    const double *load = load_of(frame->trace);
    double run_height = 0;
    for (guint column = 0, run_start = 0; column <= frame->n_columns; column++) {
        guint first = (guint64)column * N_BUCKETS / frame->n_columns;
        guint end = MAX((guint64)(column + 1) * N_BUCKETS / frame->n_columns, first + 1);
        double height = 0;
        for (guint i = first; i < MIN(end, N_BUCKETS); i++)
            height = MAX(height, load[i] * box.height);
        height =
            height > 0.05 ? MAX(round(height / frame->column_width), 1) * frame->column_width : 0;
        if (height == run_height)
            continue;
        if (run_height > 0)
            wl_canvas_fill(frame->canvas,
                           (WlBox){wl_frame_column_x(frame, run_start),
                                   box.y + box.height - run_height,
                                   (column - run_start) * frame->column_width, run_height},
                           frame->theme->load);
        run_start = column;
        run_height = height;
    }
}

/* WlPoint: the longest wait of each stretch, unless it is far shorter than the longest of all. */
static gpointer find_peaks(const WlTrace *trace, guint kind)
{
    const WlLatencies *latencies = wl_latencies(trace, kind, WL_NO_TASK);
    gint64 least = 0, worst = 1;
    wl_scatter_extend(&latencies->certain, WL_ALL_TIME, &least, &worst);
    wl_scatter_extend(&latencies->at_least, WL_ALL_TIME, &least, &worst);
    GArray *peaks = g_array_new(FALSE, FALSE, sizeof(WlPoint));
    WlViewport whole = {wl_view_whole(trace), 0, N_PEAKS};
    for (guint i = 0; i < N_PEAKS; i++) {
        WlRange range = {wl_viewport_time(&whole, i),
                         wl_viewport_time(&whole, i + 1) - (i + 1 < N_PEAKS)};
        gint64 most = 0;
        const WlPoint *peak = wl_scatter_extend(&latencies->certain, range, &least, &most);
        const WlPoint *part = wl_scatter_extend(&latencies->at_least, range, &least, &most);
        peak = part && part->value == most ? part : peak;
        if (peak && (double)most >= LEAST_SHARE_SHOWN * (double)worst)
            g_array_append_vals(peaks, peak, 1);
    }
    return peaks;
}

static void paint_worst_waits(const WlFrame *frame, WlBox box)
{
    static const WlDerived derived = {find_peaks, (GDestroyNotify)g_array_unref};
    const GArray *peaks = wl_trace_derive(frame->trace, &derived, frame->scene->kind);
    const WlPoint *points = (const WlPoint *)peaks->data;
    gint64 worst = 1;
    for (guint i = 0; i < peaks->len; i++)
        worst = MAX(worst, points[i].value);
    for (guint i = 0; i < peaks->len; i++) {
        double share = (double)points[i].value / (double)worst;
        wl_canvas_dot(frame->canvas, wl_viewport_x(&frame->viewport, points[i].time),
                      box.y + 2 + (box.height - 2) * (1 - share), 1.2 + 1.3 * share,
                      wl_color_fade(frame->theme->waiting, 0.35 + 0.65 * share));
    }
}

/* The longest in each column, so that a problem with many costs no more than one with few. */
static void paint_instances(const WlFrame *frame, WlBox box)
{
    const GArray *instances = frame->scene->instances;
    const WlPoint *points = (const WlPoint *)instances->data;
    gint64 worst = 1;
    for (guint i = 0; i < instances->len; i++)
        worst = MAX(worst, points[i].value);
    for (guint column = 0, i = 0; column < frame->n_columns; column++) {
        gint64 most = -1;
        for (; i < instances->len && points[i].time < frame->edges[column + 1]; i++)
            most = MAX(most, points[i].value);
        if (most < 0)
            continue;
        double x = wl_frame_column_x(frame, column);
        double y = box.y + 2 + (box.height - 6) * (1 - (double)most / (double)worst);
        wl_canvas_fill(frame->canvas, (WlBox){x - 0.5, y, 1, box.y + box.height - y},
                       wl_color_fade(frame->theme->waiting, 0.6));
        wl_canvas_dot(frame->canvas, x, y, 2.4, frame->theme->waiting);
    }
}

/* Along the foot of the strip, and wide enough for a lone hit to be seen. */
static void paint_hits(const WlFrame *frame, WlBox strip)
{
    if (!wl_event_set_for(frame->scene->hits, frame->trace))
        return;
    g_autofree guint8 *has_hit = g_malloc0(frame->n_columns);
    wl_mark_members(frame->trace, frame->scene->hits, frame->edges, frame->n_columns, has_hit);
    for (guint column = 0; column < frame->n_columns; column++)
        if (has_hit[column])
            wl_canvas_fill(
                frame->canvas,
                (WlBox){wl_frame_column_x(frame, column), strip.y + strip.height - 8, 2, 8},
                frame->theme->marker);
}

static void paint_view_box(const WlFrame *frame, WlBox strip)
{
    WlRange view = frame->scene->view;
    if (wl_range_length(view) >= wl_range_length(frame->viewport.view))
        return;
    WlBox box = wl_frame_range_box(frame, view, strip);
    if (box.width < 5)
        box = (WlBox){box.x + box.width / 2 - 2.5, box.y, 5, box.height};
    wl_canvas_fill(frame->canvas, box, wl_color_fade(frame->theme->marker, 0.14));
    wl_canvas_outline(frame->canvas, box, 1, frame->theme->marker);
}

void wl_overview_paint(WlCanvas *canvas, const WlScene *scene, const WlLayout *layout)
{
    const WlTrace *trace = scene->trace;
    WlBox strip = layout->overview, bounds = layout->bounds;
    g_auto(WlFrame) frame = {0};
    wl_frame_init(&frame, canvas, scene, wl_layout_overview_viewport(layout, trace));
    wl_canvas_fill(canvas, (WlBox){bounds.x, strip.y, bounds.width, strip.height},
                   frame.theme->panel);
    wl_canvas_fill(canvas, (WlBox){bounds.x, strip.y + strip.height - 1, bounds.width, 1},
                   frame.theme->rule);
    wl_frame_heading(&frame, (WlBox){bounds.x, strip.y, strip.x - bounds.x, strip.height},
                     _("Whole trace"),
                     scene->instances                  ? _("Load and this problem")
                     : trace->contents & WL_HAS_SWITCH ? _("Load and longest waits")
                                                       : _("Events"),
                     0);

    strip.height -= 1;
    WlPixelBox outer = wl_canvas_clip(canvas, strip);
    WlBox chart = {strip.x, strip.y + 4, strip.width, strip.height - 4};
    wl_frame_blind(&frame, &trace->blind, strip, NULL);
    paint_load(&frame, chart);
    paint_view_box(&frame, strip);
    paint_hits(&frame, strip);
    (scene->instances ? paint_instances : paint_worst_waits)(&frame, chart);
    wl_canvas_unclip(canvas, outer);
}
