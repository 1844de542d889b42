#include "widgets/swatch.h"

#include "focus.h"
#include "palette.h"
#include "widgets/appearance.h"

#define SIZE 10

struct _WlSwatch {
    GtkWidget parent;
    WlColor light, dark;
};

G_DEFINE_FINAL_TYPE(WlSwatch, wl_swatch, GTK_TYPE_WIDGET)

GtkWidget *wl_swatch_new(void)
{
    return g_object_new(WL_TYPE_SWATCH, NULL);
}

void wl_swatch_set_part(WlSwatch *self, const WlScene *scene, const WlPart *part)
{
    g_auto(WlTheme) light = wl_scene_theme(scene, wl_theme_find("light"));
    g_auto(WlTheme) dark = wl_scene_theme(scene, wl_theme_find("dark"));
    self->light = wl_part_color(&light, scene->trace, part);
    self->dark = wl_part_color(&dark, scene->trace, part);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

void wl_swatch_set_task(WlSwatch *self, const WlScene *scene, guint32 task)
{
    wl_swatch_set_part(self, scene, &(WlPart){.kind = WL_PART_RUNNING, .task = task});
}

static void wl_swatch_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    WlSwatch *self = WL_SWATCH(widget);
    GdkRGBA color =
        wl_color_to_rgba(wl_current_theme() == wl_theme_find("dark") ? self->dark : self->light);
    GskRoundedRect shape;
    gsk_rounded_rect_init_from_rect(&shape, &GRAPHENE_RECT_INIT(0, 0, SIZE, SIZE), 3);
    gtk_snapshot_push_rounded_clip(snapshot, &shape);
    gtk_snapshot_append_color(snapshot, &color, &shape.bounds);
    gtk_snapshot_pop(snapshot);
}

static void wl_swatch_class_init(WlSwatchClass *class)
{
    GTK_WIDGET_CLASS(class)->snapshot = wl_swatch_snapshot;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_PRESENTATION);
}

static void wl_swatch_init(WlSwatch *self)
{
    gtk_widget_set_size_request(GTK_WIDGET(self), SIZE, SIZE);
    gtk_widget_set_valign(GTK_WIDGET(self), GTK_ALIGN_CENTER);
    wl_follow_theme(GTK_WIDGET(self));
}
