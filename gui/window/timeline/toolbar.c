#include "timeline/toolbar.h"

#include <glib/gi18n.h>

#include "row-kinds.h"
#include "timeline/row-picker.h"

struct _WlToolbar {
    AdwBin parent;
    WlDocument *document;
    GtkWidget *plot_controls, *zoom_to_selection, *clear_marks;
    GtkDropDown *kind, *tasks, *axis;
    gboolean is_following; /* The drop-downs are being set, and not by the user. */
    GtkLabel *difference;
    GtkMenuButton *add_row;
};

G_DEFINE_FINAL_TYPE(WlToolbar, wl_toolbar, ADW_TYPE_BIN)

static void on_kind_chosen(WlToolbar *self)
{
    if (!self->is_following)
        wl_document_set_kind(self->document, gtk_drop_down_get_selected(self->kind));
}

static void on_plot_chosen(WlToolbar *self)
{
    if (!self->is_following)
        wl_document_set_plot(self->document, gtk_drop_down_get_selected(self->axis) == 1,
                             gtk_drop_down_get_selected(self->tasks));
}

static void show_difference(WlToolbar *self, const WlScene *scene)
{
    const WlTime *marks = scene->marks;
    g_autoptr(GString) times = g_string_new(NULL);
    for (guint i = 0; i < WL_N_MARKS; i++)
        if (marks[i] != WL_NO_TIME)
            g_string_append_printf(times, "%s%c = %s", times->len ? ", " : "", 'A' + i,
                                   wl_time_label(scene->trace, marks[i]).text);
    g_autofree char *text = NULL;
    if (marks[0] != WL_NO_TIME && marks[1] != WL_NO_TIME && !scene->trace->timeless)
        text = g_strdup_printf(_("B − A = %s"), wl_format_duration_exact(marks[1] - marks[0]).text);
    gtk_label_set_text(self->difference, text ? text : times->str);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->difference), text ? times->str : NULL);
    gtk_widget_set_visible(self->clear_marks, marks[0] != WL_NO_TIME || marks[1] != WL_NO_TIME);
}

static void on_changed(WlToolbar *self, WlChange what)
{
    const WlScene *scene = wl_document_scene(self->document);
    self->is_following = TRUE;
    if (what & WL_CHANGE_KIND)
        gtk_drop_down_set_selected(self->kind, scene->kind);
    if (what & WL_CHANGE_PLOT) {
        gtk_drop_down_set_selected(self->tasks, scene->plots_victim ? WL_PLOTS_VICTIM
                                                                    : scene->plots_chosen_only);
        gtk_drop_down_set_selected(self->axis, scene->linear_axis);
    }
    self->is_following = FALSE;
    gtk_widget_set_visible(GTK_WIDGET(self->kind), !scene->plots_spans);
    if (what & WL_CHANGE_MARKS)
        show_difference(self, scene);
    gtk_widget_set_visible(self->plot_controls,
                           wl_scene_find_row(scene, &wl_latency_row, 0) != NULL);
    gtk_widget_set_visible(self->zoom_to_selection, scene->selection.from != WL_NO_TIME);
}

void wl_toolbar_set_document(WlToolbar *self, WlDocument *document)
{
    self->document = g_object_ref(document);
    gtk_menu_button_set_popover(self->add_row, wl_row_picker_new(document));
    on_changed(self, WL_CHANGE_KIND | WL_CHANGE_PLOT | WL_CHANGE_MARKS);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_swapped(self->kind, "notify::selected", G_CALLBACK(on_kind_chosen), self);
    g_signal_connect_swapped(self->tasks, "notify::selected", G_CALLBACK(on_plot_chosen), self);
    g_signal_connect_swapped(self->axis, "notify::selected", G_CALLBACK(on_plot_chosen), self);
}

void wl_toolbar_show_row_picker(WlToolbar *self)
{
    gtk_menu_button_popup(self->add_row);
}

static void wl_toolbar_finalize(GObject *object)
{
    g_clear_object(&WL_TOOLBAR(object)->document);
    G_OBJECT_CLASS(wl_toolbar_parent_class)->finalize(object);
}

static void wl_toolbar_class_init(WlToolbarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_toolbar_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, WL_RESOURCES "/timeline/toolbar.ui");
    gtk_widget_class_bind_template_child(widget_class, WlToolbar, plot_controls);
    gtk_widget_class_bind_template_child(widget_class, WlToolbar, zoom_to_selection);
    gtk_widget_class_bind_template_child(widget_class, WlToolbar, clear_marks);
    gtk_widget_class_bind_template_child(widget_class, WlToolbar, kind);
    gtk_widget_class_bind_template_child(widget_class, WlToolbar, tasks);
    gtk_widget_class_bind_template_child(widget_class, WlToolbar, axis);
    gtk_widget_class_bind_template_child(widget_class, WlToolbar, difference);
    gtk_widget_class_bind_template_child(widget_class, WlToolbar, add_row);
}

static void wl_toolbar_init(WlToolbar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_autoptr(GtkStringList) kinds = gtk_string_list_new(NULL);
    for (guint kind = 0; kind < WL_N_LATENCY_KINDS; kind++)
        gtk_string_list_append(kinds, wl_latency_kind_label(kind));
    gtk_drop_down_set_model(self->kind, G_LIST_MODEL(kinds));
}
