#include "notes/notes-page.h"

#include "timeline/description.h"
#include "widgets/index-model.h"
#include "widgets/widgets.h"

struct _WlNotesPage {
    GtkBox parent;
    WlDocument *document;
    WlIndexModel *model;
    GtkStack *stack;
    GtkListView *list;
};

G_DEFINE_FINAL_TYPE(WlNotesPage, wl_notes_page, GTK_TYPE_BOX)

static void on_setup(WlNotesPage *self, GtkListItem *item)
{
    GtkBuilder *builder = gtk_builder_new_from_resource(WL_RESOURCES "/notes/note-entry.ui");
    gtk_list_item_set_child(item, GTK_WIDGET(gtk_builder_get_object(builder, "entry")));
    wl_name_by_tooltips(gtk_list_item_get_child(item));
    g_object_set_data_full(G_OBJECT(item), "parts", builder, g_object_unref);
}

static gpointer part(GtkListItem *item, const char *id)
{
    return gtk_builder_get_object(g_object_get_data(G_OBJECT(item), "parts"), id);
}

static void on_bind(WlNotesPage *self, GtkListItem *item)
{
    const WlScene *scene = wl_document_scene(self->document);
    guint32 index = wl_index_of_item(gtk_list_item_get_item(item));
    const WlNote *note = &g_array_index(scene->notes, WlNote, index);
    g_autofree char *place = wl_describe_range(scene->trace, note->range);
    gtk_label_set_text(part(item, "text"), note->text);
    gtk_label_set_text(part(item, "place"), place);
    gtk_actionable_set_action_target(part(item, "edit_note"), "u", index);
    gtk_actionable_set_action_target(part(item, "remove_note"), "u", index);
}

static void on_activate(WlNotesPage *self, guint position)
{
    gtk_widget_activate_action(GTK_WIDGET(self), "win.go-to-note", "u", position);
}

static void on_changed(WlNotesPage *self, WlChange what)
{
    guint count = wl_document_scene(self->document)->notes->len;
    if (!(what & WL_CHANGE_NOTES))
        return;
    wl_index_model_count_to(self->model, count);
    gtk_stack_set_visible_child_name(self->stack, count ? "list" : "empty");
}

GtkWidget *wl_notes_page_new(WlDocument *document)
{
    WlNotesPage *self = g_object_new(WL_TYPE_NOTES_PAGE, NULL);
    self->document = g_object_ref(document);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_autoptr(GtkNoSelection) selection =
        gtk_no_selection_new(G_LIST_MODEL(g_object_ref(self->model)));
    gtk_list_view_set_model(self->list, GTK_SELECTION_MODEL(selection));
    on_changed(self, WL_CHANGE_NOTES);
    return GTK_WIDGET(self);
}

static void wl_notes_page_finalize(GObject *object)
{
    g_clear_object(&WL_NOTES_PAGE(object)->model);
    g_clear_object(&WL_NOTES_PAGE(object)->document);
    G_OBJECT_CLASS(wl_notes_page_parent_class)->finalize(object);
}

static void wl_notes_page_class_init(WlNotesPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_notes_page_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, WL_RESOURCES "/notes/notes-page.ui");
    gtk_widget_class_bind_template_child(widget_class, WlNotesPage, stack);
    gtk_widget_class_bind_template_child(widget_class, WlNotesPage, list);
    gtk_widget_class_bind_template_callback(widget_class, on_setup);
    gtk_widget_class_bind_template_callback(widget_class, on_bind);
    gtk_widget_class_bind_template_callback(widget_class, on_activate);
}

static void wl_notes_page_init(WlNotesPage *self)
{
    self->model = wl_index_model_new();
    gtk_widget_init_template(GTK_WIDGET(self));
}
