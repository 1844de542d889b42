#include "flame-graph/flame-view.h"

#include <glib/gi18n.h>

#include "charts/flame-painter.h"
#include "widgets/appearance.h"
#include "widgets/picture.h"

struct _WlFlameView {
    GtkWidget parent;
    WlFlame *flame;
    guint32 zoomed;
    WlPicture picture;
};

G_DEFINE_FINAL_TYPE(WlFlameView, wl_flame_view, GTK_TYPE_WIDGET)

static void zoom(WlFlameView *self, guint32 node)
{
    self->zoomed = node;
    gtk_widget_set_size_request(GTK_WIDGET(self), -1,
                                (int)(wl_flame_height(self->flame, node) * self->picture.zoom));
    g_autofree char *weight = wl_flame_node_weight(self->flame, node);
    g_autofree char *label =
        g_strdup_printf(_("Flame graph of %s: %s"), wl_flame_node_name(self->flame, node), weight);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
    wl_picture_invalidate(&self->picture, GTK_WIDGET(self));
}

void wl_flame_view_take(WlFlameView *self, WlFlame *flame)
{
    g_clear_pointer(&self->flame, wl_flame_unref);
    self->flame = flame;
    zoom(self, WL_FLAME_ROOT);
}

const WlFlame *wl_flame_view_flame(WlFlameView *self)
{
    return self->flame;
}

guint32 wl_flame_view_zoomed(WlFlameView *self)
{
    return self->zoomed;
}

static guint32 pick(WlFlameView *self, double x, double y)
{
    double zoom = self->picture.zoom;
    WlBox bounds = {0, 0, gtk_widget_get_width(GTK_WIDGET(self)) / zoom,
                    gtk_widget_get_height(GTK_WIDGET(self)) / zoom};
    return self->flame ? wl_flame_pick(self->flame, self->zoomed, bounds, x / zoom, y / zoom)
                       : WL_NO_FLAME_NODE;
}

static void on_released(WlFlameView *self, int count, double x, double y)
{
    guint32 node = pick(self, x, y);
    gtk_widget_grab_focus(GTK_WIDGET(self));
    if (node != WL_NO_FLAME_NODE)
        zoom(self, node);
}

static gboolean zoom_out(GtkWidget *widget, GVariant *arguments, gpointer unused)
{
    WlFlameView *self = WL_FLAME_VIEW(widget);
    if (self->zoomed == WL_FLAME_ROOT)
        return FALSE;
    zoom(self, WL_FLAME_ROOT);
    return TRUE;
}

static gboolean wl_flame_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                            GtkTooltip *tooltip)
{
    WlFlameView *self = WL_FLAME_VIEW(widget);
    guint32 node = pick(self, x, y);
    if (node == WL_NO_FLAME_NODE)
        return FALSE;
    g_autofree char *weight = wl_flame_node_weight(self->flame, node);
    g_autofree char *text = g_strjoin("\n", wl_flame_node_name(self->flame, node), weight, NULL);
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

static void paint(GtkWidget *widget, WlCanvas *canvas, WlBox bounds)
{
    WlFlameView *self = WL_FLAME_VIEW(widget);
    wl_canvas_fill(canvas, bounds, canvas->theme->background);
    if (self->flame)
        wl_flame_paint(self->flame, self->zoomed, canvas, bounds);
}

static void wl_flame_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    wl_picture_snapshot(&WL_FLAME_VIEW(widget)->picture, widget, snapshot, paint);
}

static void wl_flame_view_finalize(GObject *object)
{
    WlFlameView *self = WL_FLAME_VIEW(object);
    wl_picture_clear(&self->picture);
    g_clear_pointer(&self->flame, wl_flame_unref);
    G_OBJECT_CLASS(wl_flame_view_parent_class)->finalize(object);
}

static void wl_flame_view_class_init(WlFlameViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_flame_view_finalize;
    widget_class->snapshot = wl_flame_view_snapshot;
    widget_class->query_tooltip = wl_flame_view_query_tooltip;
    gtk_widget_class_add_binding(widget_class, GDK_KEY_Escape, 0, zoom_out, NULL);
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void wl_flame_view_init(WlFlameView *self)
{
    wl_picture_follow_text_size(&self->picture, GTK_WIDGET(self));
    GtkGesture *click = gtk_gesture_click_new();
    g_signal_connect_swapped(click, "released", G_CALLBACK(on_released), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
    gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
    gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
    wl_follow_theme(GTK_WIDGET(self));
}
