#include "events/picker.h"

#include <glib/gi18n.h>

#include "document.h"
#include "filter/filter.h"
#include "widgets/index-model.h"

typedef struct {
    char *label, *value; /* The value is in the filter language. */
    guint64 count;       /* Of events; 0 where it is not known. */
    gboolean is_checked;
} Choice;

struct _WlPicker {
    GtkPopover parent;
    WlDocument *document;
    const char *column;
    GArray *choices;
    WlIndexModel *shown;

    GtkToggleButton *pick_events, *pick_tasks;
    GtkEditable *narrowing;
    GtkListView *list;
    GtkWidget *hide_chosen, *show_chosen;
};

G_DEFINE_FINAL_TYPE(WlPicker, wl_picker, GTK_TYPE_POPOVER)

static void clear_choice(gpointer choice)
{
    g_free(((Choice *)choice)->label);
    g_free(((Choice *)choice)->value);
}

static int compare_choices(gconstpointer a, gconstpointer b)
{
    return g_ascii_strcasecmp(((const Choice *)a)->label, ((const Choice *)b)->label);
}

static void add_named(WlPicker *self, GHashTable *places, const char *name, guint64 count)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, name));
    if (place > 0) {
        g_array_index(self->choices, Choice, place - 1).count += count;
    } else if (*name) {
        g_array_append_vals(self->choices,
                            &(Choice){g_strdup(name), wl_filter_quote(name), count, FALSE}, 1);
        g_hash_table_insert(places, (char *)name, GUINT_TO_POINTER(self->choices->len));
    }
}

static void list_choices(WlPicker *self, GHashTable *places, const WlTrace *trace)
{
    if (gtk_toggle_button_get_active(self->pick_events)) {
        self->column = "EVENT";
        for (guint id = 0; id < trace->types->len; id++)
            if (wl_trace_type(trace, id)->count > 0)
                add_named(self, places, wl_trace_type(trace, id)->name,
                          wl_trace_type(trace, id)->count);
    } else if (gtk_toggle_button_get_active(self->pick_tasks)) {
        self->column = "TASK";
        for (guint32 id = 0; id < trace->tasks->len; id++) {
            const WlTask *task = wl_trace_task(trace, id);
            add_named(self, places, task->name, 0);
            for (guint32 i = 0; i < task->names.length; i++)
                add_named(self, places, wl_names_get(trace->names, task->names.values[i]), 0);
        }
    } else {
        self->column = "CPU";
        for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
            if (cpu == self->choices->len)
                g_array_append_vals(self->choices,
                                    &(Choice){g_strdup_printf(_("CPU %d"), cpu),
                                              g_strdup_printf("%u", cpu), 0, FALSE},
                                    1);
            g_array_index(self->choices, Choice, cpu).count += trace->cpus[cpu].n_events;
        }
    }
}

static void narrow(WlPicker *self)
{
    GArray *indices = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint32 i = 0; i < self->choices->len; i++)
        if (strcasestr(g_array_index(self->choices, Choice, i).label,
                       gtk_editable_get_text(self->narrowing)))
            g_array_append_val(indices, i);
    wl_index_model_take(self->shown, indices);
}

static void enable_buttons(WlPicker *self)
{
    gboolean any = FALSE;
    for (guint i = 0; i < self->choices->len; i++)
        any |= g_array_index(self->choices, Choice, i).is_checked;
    gtk_widget_set_sensitive(self->hide_chosen, any);
    gtk_widget_set_sensitive(self->show_chosen, any);
}

static void refill(WlPicker *self)
{
    wl_index_model_count_to(self->shown, 0);
    g_array_set_size(self->choices, 0);
    gtk_editable_set_text(self->narrowing, "");
    const WlScene *scene = wl_document_scene(self->document);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint source = 0; source < scene->traces->len; source++)
        list_choices(self, places, wl_scene_trace_of(scene, source));
    if (!g_str_equal(self->column, "CPU"))
        g_array_sort(self->choices, compare_choices);
    narrow(self);
    enable_buttons(self);
}

static void on_decided(WlPicker *self, GtkWidget *button)
{
    gboolean shows = button == self->show_chosen;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < self->choices->len; i++) {
        const Choice *choice = &g_array_index(self->choices, Choice, i);
        if (choice->is_checked)
            g_string_append_printf(text, "%s%s %s %s",
                                   !text->len ? ""
                                   : shows    ? " || "
                                              : " && ",
                                   self->column, shows ? "==" : "!=", choice->value);
    }
    gtk_popover_popdown(GTK_POPOVER(self));
    wl_document_add_filter(self->document, "both", text->str);
}

static Choice *choice_of(WlPicker *self, GtkListItem *item)
{
    return &g_array_index(self->choices, Choice, wl_index_of_item(gtk_list_item_get_item(item)));
}

static void on_toggled(GtkCheckButton *check, GtkListItem *item)
{
    WlPicker *self = g_object_get_data(G_OBJECT(item), "picker");
    choice_of(self, item)->is_checked = gtk_check_button_get_active(check);
    enable_buttons(self);
}

static void set_up_item(WlPicker *self, GtkListItem *item)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12), *count = gtk_label_new(NULL);
    gtk_widget_add_css_class(count, "dim-label");
    gtk_widget_add_css_class(count, "numeric");
    gtk_box_append(GTK_BOX(box),
                   g_object_new(GTK_TYPE_LABEL, "xalign", 0.0f, "hexpand", TRUE, "margin-start", 4,
                                "ellipsize", PANGO_ELLIPSIZE_END, NULL));
    gtk_box_append(GTK_BOX(box), count);
    GtkWidget *check = g_object_new(GTK_TYPE_CHECK_BUTTON, "child", box, NULL);
    g_object_set_data(G_OBJECT(item), "picker", self);
    g_signal_connect(check, "toggled", G_CALLBACK(on_toggled), item);
    gtk_list_item_set_child(item, check);
    gtk_list_item_set_activatable(item, FALSE);
}

static void bind_item(WlPicker *self, GtkListItem *item)
{
    const Choice *choice = choice_of(self, item);
    GtkCheckButton *check = GTK_CHECK_BUTTON(gtk_list_item_get_child(item));
    GtkWidget *box = gtk_check_button_get_child(check);
    gtk_label_set_text(GTK_LABEL(gtk_widget_get_first_child(box)), choice->label);
    gtk_label_set_text(GTK_LABEL(gtk_widget_get_last_child(box)),
                       choice->count ? wl_format_count(choice->count).text : "");
    gtk_accessible_update_property(GTK_ACCESSIBLE(check), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   choice->label, -1);
    gtk_check_button_set_active(check, choice->is_checked);
}

GtkWidget *wl_picker_new(WlDocument *document)
{
    WlPicker *self = g_object_new(WL_TYPE_PICKER, NULL);
    self->document = g_object_ref(document);
    return GTK_WIDGET(self);
}

static void wl_picker_finalize(GObject *object)
{
    WlPicker *self = WL_PICKER(object);
    g_array_unref(self->choices);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_picker_parent_class)->finalize(object);
}

static void wl_picker_class_init(WlPickerClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_picker_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, WL_RESOURCES "/events/picker.ui");
    gtk_widget_class_bind_template_child(widget_class, WlPicker, pick_events);
    gtk_widget_class_bind_template_child(widget_class, WlPicker, pick_tasks);
    gtk_widget_class_bind_template_child(widget_class, WlPicker, narrowing);
    gtk_widget_class_bind_template_child(widget_class, WlPicker, list);
    gtk_widget_class_bind_template_child(widget_class, WlPicker, hide_chosen);
    gtk_widget_class_bind_template_child(widget_class, WlPicker, show_chosen);
    gtk_widget_class_bind_template_callback(widget_class, refill);
    gtk_widget_class_bind_template_callback(widget_class, narrow);
    gtk_widget_class_bind_template_callback(widget_class, on_decided);
    gtk_widget_class_bind_template_callback(widget_class, gtk_popover_popdown);
}

static void wl_picker_init(WlPicker *self)
{
    self->choices = g_array_new(FALSE, FALSE, sizeof(Choice));
    g_array_set_clear_func(self->choices, clear_choice);
    self->shown = wl_index_model_new();
    gtk_widget_init_template(GTK_WIDGET(self));

    g_autoptr(GtkListItemFactory) factory = gtk_signal_list_item_factory_new();
    g_signal_connect_swapped(factory, "setup", G_CALLBACK(set_up_item), self);
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(bind_item), self);
    g_autoptr(GtkNoSelection) selection = gtk_no_selection_new(G_LIST_MODEL(self->shown));
    gtk_list_view_set_factory(self->list, factory);
    gtk_list_view_set_model(self->list, GTK_SELECTION_MODEL(selection));
}
