#include "events/query-entry.h"

#include "widgets/widgets.h"

#define MOST_SHOWN 10

struct _WlQueryEntry {
    AdwBin parent;
    const WlScene *scene;
    GtkEditable *entry;
    GtkWidget *popover;
    GtkListBox *list;
    GArray *offers;
    WlPlace word;
    guint refresh;
};

G_DEFINE_FINAL_TYPE(WlQueryEntry, wl_query_entry, ADW_TYPE_BIN)

void wl_query_entry_mark_error(WlQueryEntry *self, const WlPlace *place)
{
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    PangoAttribute *marks[] = {pango_attr_underline_new(PANGO_UNDERLINE_ERROR),
                               pango_attr_underline_color_new(0xe000, 0x1b00, 0x2400),
                               pango_attr_background_new(0xe000, 0x1b00, 0x2400),
                               pango_attr_background_alpha_new(0x3000)};
    for (gsize i = 0; i < G_N_ELEMENTS(marks); i++) {
        marks[i]->start_index = place ? place->start : 0;
        marks[i]->end_index = place ? place->end : 0;
        pango_attr_list_insert(attributes, marks[i]);
    }
    gtk_entry_set_attributes(GTK_ENTRY(self->entry), attributes);
    gtk_accessible_update_state(GTK_ACCESSIBLE(self->entry), GTK_ACCESSIBLE_STATE_INVALID,
                                place ? GTK_ACCESSIBLE_INVALID_TRUE : GTK_ACCESSIBLE_INVALID_FALSE,
                                -1);
}

static void close_offers(WlQueryEntry *self)
{
    g_clear_handle_id(&self->refresh, g_source_remove);
    if (self->popover)
        gtk_popover_popdown(GTK_POPOVER(self->popover));
}

static GtkWidget *new_offer_row(const WlCompletion *offer)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 24);
    GtkWidget *detail = gtk_label_new(offer->detail);
    gtk_widget_add_css_class(detail, "dim-label");
    gtk_widget_add_css_class(detail, "caption");
    gtk_box_append(GTK_BOX(box), g_object_new(GTK_TYPE_LABEL, "label", offer->text, "xalign", 0.0f,
                                              "hexpand", TRUE, NULL));
    gtk_box_append(GTK_BOX(box), detail);
    return g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "focusable", FALSE, NULL);
}

/* The list of completions is short, so the traces take turns to fill it. */
static GArray *complete(const WlScene *scene, const char *text, gsize cursor, WlPlace *word)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint source = 0; source < scene->traces->len; source++)
        g_ptr_array_add(lists,
                        wl_filter_complete(wl_scene_trace_of(scene, source), text, cursor, word));
    GArray *offers = g_array_new(FALSE, FALSE, sizeof(WlCompletion));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint place = 0; place < MOST_SHOWN; place++) {
        for (guint i = 0; i < lists->len; i++) {
            const GArray *list = lists->pdata[i];
            if (place < list->len &&
                g_hash_table_add(seen, (char *)g_array_index(list, WlCompletion, place).text))
                g_array_append_val(offers, g_array_index(list, WlCompletion, place));
        }
    }
    return offers;
}

static void show_offers(WlQueryEntry *self)
{
    const char *text = gtk_editable_get_text(self->entry);
    gsize cursor = g_utf8_offset_to_pointer(text, gtk_editable_get_position(self->entry)) - text;
    g_clear_pointer(&self->offers, g_array_unref);
    self->offers = complete(self->scene, text, cursor, &self->word);
    guint count = MIN(self->offers->len, MOST_SHOWN);
    const WlCompletion *offers = (const WlCompletion *)self->offers->data;
    if (count == 0 || (count == 1 && strlen(offers->text) == self->word.end - self->word.start)) {
        close_offers(self);
        return;
    }
    wl_list_box_clear(self->list);
    for (guint i = 0; i < count; i++)
        gtk_list_box_append(self->list, new_offer_row(&offers[i]));

    graphene_rect_t place;
    graphene_point_t corner = {0};
    GtkText *inner = GTK_TEXT(gtk_editable_get_delegate(self->entry));
    gtk_text_compute_cursor_extents(inner, g_utf8_pointer_to_offset(text, text + self->word.start),
                                    &place, NULL);
    if (gtk_widget_compute_point(GTK_WIDGET(inner), GTK_WIDGET(self), &place.origin, &corner))
        corner.x = CLAMP(corner.x - 14, 0, gtk_widget_get_width(GTK_WIDGET(self)) - 1);
    gtk_popover_set_pointing_to(
        GTK_POPOVER(self->popover),
        &(GdkRectangle){(int)corner.x, 0, 1, gtk_widget_get_height(GTK_WIDGET(self)) + 4});
    gtk_popover_popup(GTK_POPOVER(self->popover));
}

static gboolean refresh(gpointer data)
{
    WlQueryEntry *self = data;
    self->refresh = 0;
    if (*gtk_editable_get_text(self->entry) && gtk_widget_get_mapped(GTK_WIDGET(self)))
        show_offers(self);
    else
        close_offers(self);
    return G_SOURCE_REMOVE;
}

/* The cursor moves only after this signal. */
static void on_changed(WlQueryEntry *self)
{
    if (!self->refresh && gtk_widget_has_focus(GTK_WIDGET(gtk_editable_get_delegate(self->entry))))
        self->refresh = g_idle_add_full(G_PRIORITY_HIGH, refresh, self, NULL);
}

static void accept(WlQueryEntry *self, GtkListBoxRow *row)
{
    const char *offer =
        g_array_index(self->offers, WlCompletion, gtk_list_box_row_get_index(row)).text;
    g_autoptr(GString) text = g_string_new(gtk_editable_get_text(self->entry));
    WlPlace word = self->word;
    if (word.end > text->len)
        return;
    gboolean in_quotes = word.start > 0 && text->str[word.start - 1] == '"';
    g_autofree char *quoted = wl_filter_quote(offer);
    const char *inserted = in_quotes ? quoted + 1 : offer;
    word.end += in_quotes && text->str[word.end] == '"';
    g_string_erase(text, (gssize)word.start, (gssize)(word.end - word.start));
    g_string_insert(text, (gssize)word.start, inserted);
    gtk_editable_set_text(self->entry, text->str);
    gtk_editable_set_position(
        self->entry, (int)g_utf8_strlen(text->str, (gssize)(word.start + strlen(inserted))));
    close_offers(self);
}

static gboolean on_key(WlQueryEntry *self, guint key)
{
    if (!gtk_widget_get_visible(self->popover)) {
        if (key == GDK_KEY_Down)
            show_offers(self);
        return key == GDK_KEY_Down;
    }
    GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
    gboolean is_enter = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter;
    if (key == GDK_KEY_Down || key == GDK_KEY_Up) {
        int count = (int)MIN(self->offers->len, MOST_SHOWN);
        int at = row ? gtk_list_box_row_get_index(row) : key == GDK_KEY_Down ? -1 : 0;
        at = (at + count + (key == GDK_KEY_Down ? 1 : -1)) % count;
        gtk_list_box_select_row(self->list, gtk_list_box_get_row_at_index(self->list, at));
        return TRUE;
    }
    if (key == GDK_KEY_Tab || (is_enter && row)) {
        accept(self, row ? row : gtk_list_box_get_row_at_index(self->list, 0));
        return TRUE;
    }
    if (is_enter || key == GDK_KEY_Escape || key == GDK_KEY_Left || key == GDK_KEY_Right)
        close_offers(self);
    return key == GDK_KEY_Escape;
}

void wl_query_entry_set_scene(WlQueryEntry *self, const WlScene *scene)
{
    self->scene = scene;
    self->entry = GTK_EDITABLE(adw_bin_get_child(ADW_BIN(self)));
    g_signal_connect_swapped(self->entry, "changed", G_CALLBACK(on_changed), self);
}

static void wl_query_entry_dispose(GObject *object)
{
    WlQueryEntry *self = WL_QUERY_ENTRY(object);
    g_clear_handle_id(&self->refresh, g_source_remove);
    g_clear_pointer(&self->popover, gtk_widget_unparent);
    g_clear_pointer(&self->offers, g_array_unref);
    G_OBJECT_CLASS(wl_query_entry_parent_class)->dispose(object);
}

static void wl_query_entry_class_init(WlQueryEntryClass *class)
{
    G_OBJECT_CLASS(class)->dispose = wl_query_entry_dispose;
}

static void wl_query_entry_init(WlQueryEntry *self)
{
    self->list = GTK_LIST_BOX(gtk_list_box_new());
    g_signal_connect_swapped(self->list, "row-activated", G_CALLBACK(accept), self);
    self->popover =
        g_object_new(GTK_TYPE_POPOVER, "child", self->list, "autohide", FALSE, "has-arrow", FALSE,
                     "can-focus", FALSE, "halign", GTK_ALIGN_START, NULL);
    gtk_widget_add_css_class(self->popover, "completions");
    gtk_widget_set_parent(self->popover, GTK_WIDGET(self));

    GtkEventController *keys = gtk_event_controller_key_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    gtk_widget_add_controller(GTK_WIDGET(self), keys);
    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_swapped(focus, "leave", G_CALLBACK(close_offers), self);
    gtk_widget_add_controller(GTK_WIDGET(self), focus);
}
