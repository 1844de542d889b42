#include "charts/chart-view.h"

#include <glib/gi18n.h>

#include "shell/window.h"
#include "widgets/appearance.h"
#include "widgets/menus.h"
#include "widgets/picture.h"

#define MOST_SAMPLES_LISTED 12

struct _WlChartView {
    GtkWidget parent;
    WlTrace *trace;
    WlChart *chart;
    WlChartLook look;
    WlPicture picture;
    WlSeries offered;
};

G_DEFINE_FINAL_TYPE(WlChartView, wl_chart_view, GTK_TYPE_WIDGET)

void wl_chart_view_set_chart(WlChartView *self, const WlTrace *trace, const WlChart *chart)
{
    WlChart *new_chart = chart ? wl_chart_ref(chart) : NULL;
    WlTrace *new_trace = chart ? wl_trace_ref(trace) : NULL;
    g_clear_pointer(&self->chart, wl_chart_unref);
    g_clear_pointer(&self->trace, wl_trace_unref);
    self->chart = new_chart;
    self->trace = new_trace;
    self->offered.length = 0;
    g_autofree char *title = chart ? wl_chart_title(chart, NULL) : g_strdup("");
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
    wl_picture_invalidate(&self->picture, GTK_WIDGET(self));
}

const WlChart *wl_chart_view_chart(WlChartView *self)
{
    return self->chart;
}

void wl_chart_view_set_look(WlChartView *self, WlChartLook look)
{
    self->look = look;
    wl_picture_invalidate(&self->picture, GTK_WIDGET(self));
}

WlChartLook wl_chart_view_look(WlChartView *self)
{
    return self->look;
}

static GtkWindow *main_window_of(WlChartView *self)
{
    GtkWindow *window = GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self)));
    while (gtk_window_get_transient_for(window))
        window = gtk_window_get_transient_for(window);
    return window;
}

static void offer_for_export(WlChartView *self)
{
    GtkWindow *window = main_window_of(self);
    if (WL_IS_WINDOW(window))
        wl_window_set_chart_view(WL_WINDOW(window), GTK_WIDGET(self));
}

void wl_chart_view_export(WlChartView *self)
{
    offer_for_export(self);
    gtk_widget_activate_action(GTK_WIDGET(main_window_of(self)), "win.export-chart", NULL);
}

static WlBox bounds_of(WlChartView *self)
{
    return (WlBox){0, 0, gtk_widget_get_width(GTK_WIDGET(self)) / self->picture.zoom,
                   gtk_widget_get_height(GTK_WIDGET(self)) / self->picture.zoom};
}

static void pick(GtkWidget *widget, const char *action, GVariant *index)
{
    WlChartView *self = WL_CHART_VIEW(widget);
    if (g_variant_get_uint32(index) >= self->offered.length)
        return;
    WlPoint sample = self->offered.points[g_variant_get_uint32(index)];
    g_signal_emit_by_name(self, "picked", &sample);
}

static void offer_samples(WlChartView *self, const char *heading, double x, double y)
{
    g_autoptr(GMenu) menu = g_menu_new();
    g_autoptr(GMenu) section = g_menu_new();
    for (guint32 i = 0; i < MIN(self->offered.length, MOST_SAMPLES_LISTED); i++) {
        const WlPoint *point = &self->offered.points[i];
        g_autofree char *label = g_strdup_printf(
            _("%s at %s s  %s"), wl_chart_value_label(self->chart, point->value, 4).text,
            wl_format_seconds(point->time, 6).text,
            point->task == WL_NO_TASK ? "" : wl_trace_task(self->trace, point->task)->name);
        wl_menu_add_literal(section, label, "chart.pick", g_variant_new_uint32(i));
    }
    g_autofree char *title = g_strdup_printf(
        self->offered.length > MOST_SAMPLES_LISTED ? _("The highest of %s") : "%s", heading);
    g_menu_append_section(menu, title, G_MENU_MODEL(section));
    wl_menu_pop_up(GTK_WIDGET(self), menu, x, y);
}

static void on_released(WlChartView *self, int count, double x, double y)
{
    wl_series_clear(&self->offered);
    g_autofree char *words =
        self->chart ? wl_chart_pick(self->chart, self->look, bounds_of(self),
                                    x / self->picture.zoom, y / self->picture.zoom, &self->offered)
                    : NULL;
    if (!words || !g_signal_has_handler_pending(self, g_signal_lookup("picked", WL_TYPE_CHART_VIEW),
                                                0, FALSE))
        return;
    if (self->offered.length == 1)
        gtk_widget_activate_action(GTK_WIDGET(self), "chart.pick", "u", 0);
    else
        offer_samples(self, words, x, y);
}

static gboolean wl_chart_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                            GtkTooltip *tooltip)
{
    WlChartView *self = WL_CHART_VIEW(widget);
    g_autofree char *words =
        self->chart ? wl_chart_pick(self->chart, self->look, bounds_of(self),
                                    x / self->picture.zoom, y / self->picture.zoom, NULL)
                    : NULL;
    gtk_tooltip_set_text(tooltip, words);
    return words != NULL;
}

static void paint(GtkWidget *widget, WlCanvas *canvas, WlBox bounds)
{
    WlChartView *self = WL_CHART_VIEW(widget);
    wl_canvas_fill(canvas, bounds, canvas->theme->background);
    if (self->chart)
        wl_chart_paint(self->chart, self->look, canvas, bounds);
}

static void wl_chart_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    wl_picture_snapshot(&WL_CHART_VIEW(widget)->picture, widget, snapshot, paint);
}

static void wl_chart_view_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    if (gtk_widget_get_first_child(widget))
        gtk_popover_present(GTK_POPOVER(gtk_widget_get_first_child(widget)));
}

static void wl_chart_view_dispose(GObject *object)
{
    WlChartView *self = WL_CHART_VIEW(object);
    if (gtk_widget_get_first_child(GTK_WIDGET(self)))
        gtk_widget_unparent(gtk_widget_get_first_child(GTK_WIDGET(self)));
    wl_picture_clear(&self->picture);
    wl_series_clear(&self->offered);
    g_clear_pointer(&self->chart, wl_chart_unref);
    g_clear_pointer(&self->trace, wl_trace_unref);
    G_OBJECT_CLASS(wl_chart_view_parent_class)->dispose(object);
}

static void wl_chart_view_class_init(WlChartViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_chart_view_dispose;
    widget_class->snapshot = wl_chart_view_snapshot;
    widget_class->size_allocate = wl_chart_view_size_allocate;
    widget_class->query_tooltip = wl_chart_view_query_tooltip;
    gtk_widget_class_install_action(widget_class, "chart.pick", "u", pick);
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    g_signal_new("picked", WL_TYPE_CHART_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_POINTER);
}

static void wl_chart_view_init(WlChartView *self)
{
    wl_picture_follow_text_size(&self->picture, GTK_WIDGET(self));
    GtkGesture *click = gtk_gesture_click_new();
    g_signal_connect_swapped(click, "released", G_CALLBACK(on_released), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
    gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
    g_signal_connect(self, "map", G_CALLBACK(offer_for_export), NULL);
    wl_follow_theme(GTK_WIDGET(self));
}
