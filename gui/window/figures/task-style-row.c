#include "figures/task-style-row.h"

#include <math.h>

#include "widgets/appearance.h"
#include "widgets/widgets.h"

#define COLORS_PER_LINE 6

struct _WlTaskStyleRow {
    GtkListBoxRow parent;
    WlFigure *figure;
    const WlTask *task;
    GtkColorChooser *color;
    GtkEntry *name;
};

G_DEFINE_FINAL_TYPE(WlTaskStyleRow, wl_task_style_row, GTK_TYPE_LIST_BOX_ROW)

static void on_renamed(WlTaskStyleRow *self)
{
    wl_figure_rename(self->figure, self->task->name,
                     gtk_editable_get_text(GTK_EDITABLE(self->name)));
    g_signal_emit_by_name(self, "restyled");
}

static WlColor to_byte(float share)
{
    return (WlColor)lroundf(share * 255);
}

static void on_recolored(WlTaskStyleRow *self)
{
    GdkRGBA color;
    gtk_color_chooser_get_rgba(self->color, &color);
    wl_figure_recolor(self->figure, self->task->name,
                      to_byte(color.red) << 24 | to_byte(color.green) << 16 |
                          to_byte(color.blue) << 8);
    g_signal_emit_by_name(self, "restyled");
}

GtkWidget *wl_task_style_row_new(WlFigure *figure, const WlTask *task)
{
    WlTaskStyleRow *self = g_object_new(WL_TYPE_TASK_STYLE_ROW, NULL);
    self->figure = figure;
    self->task = task;

    WlTheme theme = wl_figure_theme(figure);
    GdkRGBA palette[WL_N_TASK_COLORS], own = wl_color_to_rgba(wl_theme_task_color(&theme, task));
    for (guint i = 0; i < WL_N_TASK_COLORS; i++)
        palette[i] = wl_color_to_rgba(theme.tasks[i]);
    g_hash_table_unref(theme.chosen);
    gtk_color_chooser_add_palette(self->color, GTK_ORIENTATION_HORIZONTAL, COLORS_PER_LINE,
                                  WL_N_TASK_COLORS, palette);
    gtk_color_chooser_set_rgba(self->color, &own);

    const char *name = g_hash_table_lookup(figure->names, task->name);
    gtk_entry_set_placeholder_text(self->name, task->name);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->name), task->name);
    gtk_editable_set_text(GTK_EDITABLE(self->name), name ? name : "");
    return GTK_WIDGET(self);
}

static void wl_task_style_row_class_init(WlTaskStyleRowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    wl_class_add_signal(class, "restyled");
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/figures/task-style-row.ui");
    gtk_widget_class_bind_template_child(widget_class, WlTaskStyleRow, color);
    gtk_widget_class_bind_template_child(widget_class, WlTaskStyleRow, name);
    gtk_widget_class_bind_template_callback(widget_class, on_renamed);
    gtk_widget_class_bind_template_callback(widget_class, on_recolored);
}

static void wl_task_style_row_init(WlTaskStyleRow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
