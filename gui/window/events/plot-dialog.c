#include <glib/gi18n.h>

#include "base/compare.h"
#include "events/plots.h"
#include "plots/plot.h"
#include "row-kinds.h"

struct _WlPlotDialog {
    AdwWindow parent;
    WlDocument *document;
    GtkToggleButton *plot_interval;
    GtkLabel *from_title;
    GtkWidget *to_title, *pairing_hint, *add_button;
    GtkDropDown *from_event, *from_field, *to_event, *to_field;
};

G_DEFINE_FINAL_TYPE(WlPlotDialog, wl_plot_dialog, ADW_TYPE_WINDOW)

static const char *chosen(GtkDropDown *list)
{
    GtkStringObject *item = gtk_drop_down_get_selected_item(list);
    return item ? gtk_string_object_get_string(item) : "";
}

static void choose(GtkDropDown *list, const char *text)
{
    GtkStringList *items = GTK_STRING_LIST(gtk_drop_down_get_model(list));
    for (guint i = 0; items && gtk_string_list_get_string(items, i); i++)
        if (g_str_equal(gtk_string_list_get_string(items, i), text))
            gtk_drop_down_set_selected(list, i);
}

static void list_fields(WlPlotDialog *self, GtkDropDown *event, GtkDropDown *fields)
{
    const WlTrace *trace = wl_document_trace(self->document);
    gboolean is_interval = gtk_toggle_button_get_active(self->plot_interval);
    g_autoptr(GtkStringList) names =
        gtk_string_list_new(is_interval ? (const char *[]){"PID", "CPU", NULL} : NULL);
    for (guint id = 0; id < trace->types->len; id++) {
        const WlEventType *type = wl_trace_type(trace, id);
        if (type->count == 0 || !g_str_equal(type->name, chosen(event)))
            continue;
        /* A trace in text has its numbers in text fields. */
        for (guint i = 0; i < type->fields->len; i++) {
            const WlField *field = &g_array_index(type->fields, WlField, i);
            if (is_interval || field->kind <= WL_FIELD_SIGNED ||
                field->kind == WL_FIELD_DYNAMIC_TEXT)
                gtk_string_list_append(names, field->name);
        }
        break;
    }
    gtk_drop_down_set_model(fields, G_LIST_MODEL(names));
    gtk_widget_set_sensitive(self->add_button,
                             *chosen(self->from_field) && !(is_interval && trace->timeless));
}

static void on_from_event_changed(WlPlotDialog *self)
{
    list_fields(self, self->from_event, self->from_field);
}

static void on_from_field_changed(WlPlotDialog *self)
{
    choose(self->to_field, chosen(self->from_field));
}

static void on_to_event_changed(WlPlotDialog *self)
{
    list_fields(self, self->to_event, self->to_field);
    on_from_field_changed(self);
}

static void on_kind_changed(WlPlotDialog *self)
{
    gboolean is_interval = gtk_toggle_button_get_active(self->plot_interval);
    GtkWidget *second[] = {self->to_title, GTK_WIDGET(self->to_event), GTK_WIDGET(self->to_field),
                           self->pairing_hint};
    for (gsize i = 0; i < G_N_ELEMENTS(second); i++)
        gtk_widget_set_visible(second[i], is_interval);
    gtk_label_set_text(self->from_title, is_interval ? _("From") : _("Event"));
    on_from_event_changed(self);
    on_to_event_changed(self);
}

static void add_plot(WlPlotDialog *self)
{
    g_autoptr(GString) definition = g_string_new(NULL);
    g_string_printf(definition, "%s.%s", chosen(self->from_event), chosen(self->from_field));
    if (gtk_toggle_button_get_active(self->plot_interval))
        g_string_append_printf(definition, WL_PLOT_ARROW "%s.%s", chosen(self->to_event),
                               chosen(self->to_field));
    wl_document_add_top_row(self->document, &wl_own_plot_row, g_quark_from_string(definition->str));

    WlWindow *window = WL_WINDOW(gtk_window_get_transient_for(GTK_WINDOW(self)));
    gtk_adjustment_set_value(wl_timeline_scroll(wl_workspace_timeline(wl_window_workspace(window))),
                             0);
    wl_workspace_show_page(wl_window_workspace(window), WL_PAGE_PLOTS);
    gtk_window_close(GTK_WINDOW(self));
}

static GtkStringList *list_events(const WlTrace *trace)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint id = 0; id < trace->types->len; id++)
        if (wl_trace_type(trace, id)->count > 0)
            g_ptr_array_add(names, wl_trace_type(trace, id)->name);
    g_ptr_array_sort(names, wl_compare_strings);
    g_ptr_array_add(names, NULL);
    return gtk_string_list_new((const char *const *)names->pdata);
}

/* Most intervals run from "X_entry" to "X_exit", or the like. */
static void suggest_ends(WlPlotDialog *self, const char *name)
{
    static const char *const partners[][2] = {{"_entry", "_exit"},
                                              {"_enter", "_exit"},
                                              {"_start", "_end"},
                                              {"_begin", "_end"},
                                              {"_issue", "_complete"}};
    g_autoptr(GString) partner = g_string_new(name);
    for (gsize i = 0; i < G_N_ELEMENTS(partners); i++)
        g_string_replace(partner, partners[i][0], partners[i][1], 1);
    choose(self->from_event, name);
    choose(self->to_event, partner->str);
}

void wl_plot_dialog_show(WlWindow *window)
{
    WlPlotDialog *self = g_object_new(WL_TYPE_PLOT_DIALOG, "transient-for", window, NULL);
    self->document = g_object_ref(wl_window_document(window));
    const WlTrace *trace = wl_document_trace(self->document);
    g_autoptr(GtkStringList) events = list_events(trace);
    gtk_drop_down_set_model(self->from_event, G_LIST_MODEL(events));
    gtk_drop_down_set_model(self->to_event, G_LIST_MODEL(events));
    WlListed event = wl_document_selected_event(self->document);
    if (event.ref.stream && event.source == 0)
        suggest_ends(self, wl_trace_type(trace, event.ref.stream->types[event.ref.index])->name);
    on_kind_changed(self);
    g_signal_connect_object(window, "document-changed", G_CALLBACK(gtk_window_close), self,
                            G_CONNECT_SWAPPED);
    gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->plot_interval));
    gtk_window_present(GTK_WINDOW(self));
}

static void wl_plot_dialog_finalize(GObject *object)
{
    g_clear_object(&WL_PLOT_DIALOG(object)->document);
    G_OBJECT_CLASS(wl_plot_dialog_parent_class)->finalize(object);
}

static void wl_plot_dialog_class_init(WlPlotDialogClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_plot_dialog_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/events/plot-dialog.ui");
    gtk_widget_class_bind_template_child(widget_class, WlPlotDialog, plot_interval);
    gtk_widget_class_bind_template_child(widget_class, WlPlotDialog, from_title);
    gtk_widget_class_bind_template_child(widget_class, WlPlotDialog, to_title);
    gtk_widget_class_bind_template_child(widget_class, WlPlotDialog, pairing_hint);
    gtk_widget_class_bind_template_child(widget_class, WlPlotDialog, from_event);
    gtk_widget_class_bind_template_child(widget_class, WlPlotDialog, from_field);
    gtk_widget_class_bind_template_child(widget_class, WlPlotDialog, to_event);
    gtk_widget_class_bind_template_child(widget_class, WlPlotDialog, to_field);
    gtk_widget_class_bind_template_child(widget_class, WlPlotDialog, add_button);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
    gtk_widget_class_bind_template_callback(widget_class, add_plot);
    gtk_widget_class_bind_template_callback(widget_class, on_kind_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_from_event_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_from_field_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_to_event_changed);
}

static void wl_plot_dialog_init(WlPlotDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_autoptr(GtkExpression) name =
        gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string");
    gtk_drop_down_set_expression(self->from_event, name);
    gtk_drop_down_set_expression(self->to_event, name);
}
