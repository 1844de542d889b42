#include "shell/outline-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "widgets/picture.h"

#define WIDTH 640
#define HEADING_WIDTH 84.0
#define AXIS_HEIGHT 22.0

struct _WlOutlineView {
    GtkWidget parent;
    WlOutline *outline;
    WlPicture picture;
};

G_DEFINE_FINAL_TYPE(WlOutlineView, wl_outline_view, GTK_TYPE_WIDGET)

static double lane_height(guint n_lanes)
{
    return n_lanes > 8 ? 14 : 24;
}

void wl_outline_view_show(WlOutlineView *self, WlOutline *outline)
{
    wl_outline_ref(outline);
    g_clear_pointer(&self->outline, wl_outline_unref);
    self->outline = outline;
    guint n_lanes = wl_outline_count_lanes(outline);
    gtk_widget_set_size_request(
        GTK_WIDGET(self), WIDTH,
        (int)(self->picture.zoom * (AXIS_HEIGHT + n_lanes * lane_height(n_lanes))));
    gtk_widget_set_visible(GTK_WIDGET(self), n_lanes > 0);
    wl_picture_invalidate(&self->picture, GTK_WIDGET(self));
}

char *wl_outline_describe(const WlOutline *outline)
{
    guint64 count = outline->n_events;
    if (outline->is_read)
        return g_strdup(_("Working out who ran and who waited…"));
    if (count == 0)
        return g_strdup(_("Reading…"));
    return g_strdup_printf(ngettext("%s event read", "%s events read", count),
                           wl_format_count(count).text);
}

static char *name_lane(const WlOutline *outline, guint lane, guint n_lanes)
{
    guint n_cpus = outline->n_cpus, first = (lane * n_cpus + n_lanes - 1) / n_lanes;
    guint last = ((lane + 1) * n_cpus + n_lanes - 1) / n_lanes - 1;
    return first == last ? g_strdup_printf(_("CPU %u"), first)
                         : g_strdup_printf(_("CPU %u–%u"), first, last);
}

static void paint_lane(WlCanvas *canvas, const atomic_uint *counts, guint most, WlBox box)
{
    wl_canvas_fill(canvas, box, wl_color_fade(canvas->theme->text, 0.06));
    double width = box.width / WL_OUTLINE_BINS;
    for (guint bin = 0; bin < WL_OUTLINE_BINS; bin++) {
        double height = MIN(sqrt((double)counts[bin] / most), 1) * box.height;
        if (height > 0)
            wl_canvas_fill(canvas,
                           (WlBox){box.x + bin * width, box.y + box.height - height, width, height},
                           wl_color_mix(canvas->theme->load, canvas->theme->marker, 0.3));
    }
}

static void paint_axis(WlCanvas *canvas, const WlOutline *outline, WlBox box)
{
    g_autofree char *start = g_strconcat(wl_format_seconds(outline->start, 3).text, " s", NULL);
    g_autofree char *end = g_strconcat(wl_format_seconds(outline->end, 3).text, " s", NULL);
    wl_canvas_text(canvas, box, start, WL_TEXT_SMALL, canvas->theme->dim_text);
    wl_canvas_text(canvas, box, end, WL_TEXT_SMALL | WL_TEXT_RIGHT, canvas->theme->dim_text);
}

static void paint(GtkWidget *widget, WlCanvas *canvas, WlBox bounds)
{
    const WlOutline *outline = WL_OUTLINE_VIEW(widget)->outline;
    guint n_lanes = wl_outline_count_lanes(outline), most = 1;
    for (guint lane = 0; lane < n_lanes; lane++)
        for (guint bin = 0; bin < WL_OUTLINE_BINS; bin++)
            most = MAX(most, outline->counts[lane][bin]);

    WlBox box = {HEADING_WIDTH, 0, bounds.width - 2 * HEADING_WIDTH, AXIS_HEIGHT};
    paint_axis(canvas, outline, box);
    box.height = lane_height(n_lanes) - 2;
    for (guint lane = 0; lane < n_lanes; lane++) {
        box.y = AXIS_HEIGHT + lane * lane_height(n_lanes);
        g_autofree char *name = name_lane(outline, lane, n_lanes);
        wl_canvas_text(canvas, (WlBox){0, box.y, HEADING_WIDTH - 8, box.height}, name,
                       WL_TEXT_SMALL | WL_TEXT_RIGHT, canvas->theme->dim_text);
        paint_lane(canvas, outline->counts[lane], most, box);
    }
}

static void wl_outline_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    WlOutlineView *self = WL_OUTLINE_VIEW(widget);
    if (self->outline)
        wl_picture_snapshot(&self->picture, widget, snapshot, paint);
}

static void wl_outline_view_finalize(GObject *object)
{
    WlOutlineView *self = WL_OUTLINE_VIEW(object);
    g_clear_pointer(&self->outline, wl_outline_unref);
    wl_picture_clear(&self->picture);
    G_OBJECT_CLASS(wl_outline_view_parent_class)->finalize(object);
}

static void wl_outline_view_class_init(WlOutlineViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = wl_outline_view_finalize;
    GTK_WIDGET_CLASS(class)->snapshot = wl_outline_view_snapshot;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_PRESENTATION);
}

static void wl_outline_view_init(WlOutlineView *self)
{
    wl_picture_follow_text_size(&self->picture, GTK_WIDGET(self));
}
