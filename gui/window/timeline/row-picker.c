#include "timeline/row-picker.h"

#include <glib/gi18n.h>

#include "row-kinds.h"
#include "widgets/index-model.h"

/* Rows listed of one kind. Typing finds the rest. */
#define MOST_OFFERS 600

struct _WlRowPicker {
    GtkPopover parent;
    WlDocument *document;
    WlIndexModel *model;
    GArray *offers; /* WlRowKey */
    GtkEditable *row_search;
    GtkStack *stack;
    GtkListView *list;
};

G_DEFINE_FINAL_TYPE(WlRowPicker, wl_row_picker, GTK_TYPE_POPOVER)

static char *title_of(const WlScene *scene, WlRowKey key)
{
    g_autofree char *title = wl_row_key_title(scene, key);
    if (key.source == 0)
        return g_steal_pointer(&title);
    g_autofree char *file = g_filename_display_basename(wl_scene_trace_of(scene, key.source)->path);
    return g_strdup_printf(_("%s, in %s"), title, file);
}

static gboolean matches(const WlScene *scene, WlRowKey key, GStrv words)
{
    if (!*words)
        return TRUE;
    g_autofree char *title = title_of(scene, key);
    g_autofree char *folded = g_utf8_casefold(title, -1);
    for (; *words; words++)
        if (!strstr(folded, *words) && !g_str_has_prefix(key.kind->name, *words))
            return FALSE;
    return TRUE;
}

static GArray *list_ids(const WlTrace *trace, const WlRowClass *kind)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(guint32));
    guint32 first = kind->scope == WL_SCOPE_TASK ? trace->n_cpus : 0;
    guint32 end = kind->scope == WL_SCOPE_TASK  ? trace->tasks->len
                  : kind->scope == WL_SCOPE_CPU ? trace->n_cpus
                                                : kind->scope == WL_SCOPE_TRACE;
    for (guint32 id = first; id < end; id++)
        g_array_append_val(ids, id);
    if (kind->scope == WL_SCOPE_NAMED && kind->list)
        kind->list(trace, ids);
    return ids;
}

static void offer_kind(WlRowPicker *self, guint source, const WlRowClass *kind, GStrv words)
{
    const WlScene *scene = wl_document_scene(self->document);
    const WlTrace *trace = wl_scene_trace_of(scene, source);
    g_autoptr(GArray) ids = list_ids(trace, kind);
    for (guint i = 0, count = 0; i < ids->len && count < MOST_OFFERS; i++) {
        WlRowKey key = {source, kind, g_array_index(ids, guint32, i)};
        if (wl_row_exists(kind, trace, key.id) && matches(scene, key, words)) {
            g_array_append_val(self->offers, key);
            count++;
        }
    }
}

static void refill(WlRowPicker *self)
{
    static const WlRowScope scopes[] = {WL_SCOPE_TRACE, WL_SCOPE_NAMED, WL_SCOPE_CPU,
                                        WL_SCOPE_TASK};
    const WlScene *scene = wl_document_scene(self->document);
    g_autofree char *wanted =
        g_strstrip(g_utf8_casefold(gtk_editable_get_text(self->row_search), -1));
    g_auto(GStrv) words = g_strsplit(wanted, " ", -1);
    wl_index_model_count_to(self->model, 0);
    g_array_set_size(self->offers, 0);
    if (!gtk_widget_get_visible(GTK_WIDGET(self)))
        return;
    const WlRowClass *kind;
    for (guint source = 0; source < scene->traces->len; source++)
        for (gsize s = 0; s < G_N_ELEMENTS(scopes); s++)
            for (guint i = 0; (kind = wl_row_kinds.all[i]); i++)
                if (kind->scope == scopes[s])
                    offer_kind(self, source, kind, words);
    gtk_stack_set_visible_child_name(self->stack, self->offers->len ? "list" : "empty");
    wl_index_model_count_to(self->model, self->offers->len);
}

static void on_visible(WlRowPicker *self)
{
    gtk_editable_set_text(self->row_search, "");
    refill(self);
}

static void on_setup(WlRowPicker *self, GtkListItem *item)
{
    GtkWidget *check = gtk_check_button_new();
    gtk_check_button_set_child(GTK_CHECK_BUTTON(check),
                               g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize",
                                            PANGO_ELLIPSIZE_END, "margin-start", 4, NULL));
    gtk_widget_set_can_target(check, FALSE);
    gtk_widget_set_focusable(check, FALSE);
    gtk_list_item_set_child(item, check);
}

static void show_check(WlRowPicker *self, GtkCheckButton *check)
{
    guint index = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(check), "offer"));
    gtk_check_button_set_active(
        check, index < self->offers->len &&
                   wl_scene_find_key(wl_document_scene(self->document),
                                     g_array_index(self->offers, WlRowKey, index)));
}

static void on_bind(WlRowPicker *self, GtkListItem *item)
{
    guint32 index = wl_index_of_item(gtk_list_item_get_item(item));
    GtkCheckButton *check = GTK_CHECK_BUTTON(gtk_list_item_get_child(item));
    g_autofree char *title =
        title_of(wl_document_scene(self->document), g_array_index(self->offers, WlRowKey, index));
    gtk_label_set_text(GTK_LABEL(gtk_check_button_get_child(check)), title);
    g_object_set_data(G_OBJECT(check), "offer", GUINT_TO_POINTER(index));
    show_check(self, check);
}

static void on_activate(WlRowPicker *self, guint position)
{
    wl_document_toggle_row(self->document, g_array_index(self->offers, WlRowKey, position));
    for (GtkWidget *line = gtk_widget_get_first_child(GTK_WIDGET(self->list)); line;
         line = gtk_widget_get_next_sibling(line))
        if (GTK_IS_CHECK_BUTTON(gtk_widget_get_first_child(line)))
            show_check(self, GTK_CHECK_BUTTON(gtk_widget_get_first_child(line)));
}

static void on_search_activate(WlRowPicker *self)
{
    refill(self);
    if (self->offers->len == 0)
        return;
    wl_document_show_row(self->document, g_array_index(self->offers, WlRowKey, 0));
    gtk_popover_popdown(GTK_POPOVER(self));
}

static gboolean focus_timeline(gpointer self)
{
    gtk_widget_activate_action(self, "view.take-focus", NULL);
    return G_SOURCE_REMOVE;
}

/* Not at once, since newer GTKs give the focus to the menu button after this. */
static void on_closed(WlRowPicker *self)
{
    g_idle_add_full(G_PRIORITY_HIGH, focus_timeline, g_object_ref(self), g_object_unref);
}

GtkWidget *wl_row_picker_new(WlDocument *document)
{
    WlRowPicker *self = g_object_new(WL_TYPE_ROW_PICKER, NULL);
    self->document = g_object_ref(document);
    g_autoptr(GtkNoSelection) selection =
        gtk_no_selection_new(G_LIST_MODEL(g_object_ref(self->model)));
    gtk_list_view_set_model(self->list, GTK_SELECTION_MODEL(selection));
    g_signal_connect(self, "notify::visible", G_CALLBACK(on_visible), NULL);
    g_signal_connect_after(self, "closed", G_CALLBACK(on_closed), NULL);
    return GTK_WIDGET(self);
}

static void wl_row_picker_finalize(GObject *object)
{
    WlRowPicker *self = WL_ROW_PICKER(object);
    g_array_unref(self->offers);
    g_clear_object(&self->model);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_row_picker_parent_class)->finalize(object);
}

static void wl_row_picker_class_init(WlRowPickerClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_row_picker_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/timeline/row-picker.ui");
    gtk_widget_class_bind_template_child(widget_class, WlRowPicker, row_search);
    gtk_widget_class_bind_template_child(widget_class, WlRowPicker, stack);
    gtk_widget_class_bind_template_child(widget_class, WlRowPicker, list);
    gtk_widget_class_bind_template_callback(widget_class, refill);
    gtk_widget_class_bind_template_callback(widget_class, on_setup);
    gtk_widget_class_bind_template_callback(widget_class, on_bind);
    gtk_widget_class_bind_template_callback(widget_class, on_activate);
    gtk_widget_class_bind_template_callback(widget_class, on_search_activate);
    gtk_widget_class_bind_template_callback(widget_class, gtk_popover_popdown);
}

static void wl_row_picker_init(WlRowPicker *self)
{
    self->model = wl_index_model_new();
    self->offers = g_array_new(FALSE, FALSE, sizeof(WlRowKey));
    gtk_widget_init_template(GTK_WIDGET(self));
}
