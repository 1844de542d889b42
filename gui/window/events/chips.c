#include "events/chips.h"

#include <glib/gi18n.h>

#include "base/text.h"

#include "widgets/menus.h"
#include "widgets/widgets.h"

struct _WlChips {
    AdwBin parent;
    WlDocument *document;
    guint rebuilding;
    GtkBox *chips;
    GtkSpinner *spinner;
    GtkLabel *filter_tally;
};

G_DEFINE_FINAL_TYPE(WlChips, wl_chips, ADW_TYPE_BIN)

static void retarget(GSimpleAction *action, GVariant *target, gpointer self)
{
    guint index = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(action), "index"));
    wl_document_retarget_filter(WL_CHIPS(self)->document, index,
                                g_variant_get_string(target, NULL));
}

static void remove_chip(GtkWidget *widget, const char *action, GVariant *index)
{
    wl_document_retarget_filter(WL_CHIPS(widget)->document, g_variant_get_uint32(index), NULL);
}

static void add_menu(WlChips *self, GtkWidget *button, guint index, const char *target)
{
    g_autoptr(GSimpleAction) action =
        g_simple_action_new_stateful("target", G_VARIANT_TYPE_STRING, g_variant_new_string(target));
    g_object_set_data(G_OBJECT(action), "index", GUINT_TO_POINTER(index));
    g_signal_connect(action, "change-state", G_CALLBACK(retarget), self);
    g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
    g_action_map_add_action(G_ACTION_MAP(group), G_ACTION(action));
    gtk_widget_insert_action_group(button, "chip", G_ACTION_GROUP(group));

    g_autoptr(GMenu) menu = g_menu_new();
    GMenu *section = wl_menu_add_section(menu);
    g_menu_append(section, _("Timeline _and List"), "chip.target::both");
    g_menu_append(section, _("_Timeline Only"), "chip.target::timeline");
    g_menu_append(section, _("_List Only"), "chip.target::list");
    wl_menu_add_literal(wl_menu_add_section(menu), _("Edit"), "win.edit-filter",
                        g_variant_new_uint32(index));
    gtk_menu_button_set_menu_model(GTK_MENU_BUTTON(button), G_MENU_MODEL(menu));
}

static GtkWidget *new_caption(const char *expression, const char *note)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8);
    gtk_box_append(GTK_BOX(box),
                   g_object_new(GTK_TYPE_LABEL, "label", expression, "max-width-chars", 52,
                                "ellipsize", PANGO_ELLIPSIZE_END, NULL));
    if (note) {
        GtkWidget *label = gtk_label_new(note);
        gtk_widget_add_css_class(label, "dim-label");
        gtk_box_append(GTK_BOX(box), label);
    }
    return box;
}

static GtkWidget *new_chip(WlChips *self, guint index)
{
    const char *target, *raw, *error = wl_document_filter_error(self->document, index);
    g_variant_get_child(wl_document_scene(self->document)->filters, index, "(&s&s)", &target, &raw);
    g_autofree char *expression = wl_printable(raw);
    const char *note = error                             ? _("not applied")
                       : g_str_equal(target, "list")     ? _("list")
                       : g_str_equal(target, "timeline") ? _("timeline")
                                                         : NULL;
    GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "has-frame", FALSE, "child",
                                     new_caption(expression, note), "tooltip-text",
                                     error ? error : expression, NULL);
    add_menu(self, button, index, target);
    GtkWidget *close =
        g_object_new(GTK_TYPE_BUTTON, "has-frame", FALSE, "icon-name", "window-close-symbolic",
                     "tooltip-text", _("Remove this filter"), "action-target",
                     g_variant_new_uint32(index), "action-name", "chips.remove", NULL);
    wl_name_by_tooltips(close);

    GtkWidget *chip = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    gtk_widget_add_css_class(chip, "filter-chip");
    wl_set_css_class(chip, "error", error != NULL);
    gtk_box_append(GTK_BOX(chip), button);
    gtk_box_append(GTK_BOX(chip), close);
    return chip;
}

static void show_tally(WlChips *self)
{

    WlListing events = wl_scene_listing(wl_document_scene(self->document), NULL);
    WlListing listed = wl_document_listed(self->document),
              ticked = wl_document_ticked(self->document);
    WlLabel all = wl_format_count(wl_listing_count(&events));
    WlLabel in_list = wl_format_count(wl_listing_count(&listed));
    WlLabel on_timeline = wl_format_count(wl_listing_count(&ticked));
    g_autofree char *text =
        listed.parts[0].events == ticked.parts[0].events
            ? g_strdup_printf(
                  ngettext("%s of %s event", "%s of %s events", wl_listing_count(&events)),
                  in_list.text, all.text)
            : g_strdup_printf(_("%s listed, %s on the timeline"), in_list.text, on_timeline.text);
    gtk_spinner_set_spinning(self->spinner, wl_document_is_filtering(self->document));
    gtk_label_set_text(self->filter_tally,
                       wl_document_is_filtering(self->document) ? _("Filtering…") : text);
}

static gboolean rebuild(gpointer data)
{
    WlChips *self = data;

    self->rebuilding = 0;
    gboolean had_focus = gtk_widget_get_focus_child(GTK_WIDGET(self)) != NULL;
    wl_box_clear(self->chips);
    guint count = g_variant_n_children(wl_document_scene(self->document)->filters);
    for (guint i = 0; i < count; i++)
        gtk_box_append(self->chips, new_chip(self, i));
    gtk_widget_set_visible(GTK_WIDGET(self), count > 0);
    if (had_focus && count > 0)
        gtk_widget_child_focus(GTK_WIDGET(self->chips), GTK_DIR_TAB_FORWARD);
    show_tally(self);
    return G_SOURCE_REMOVE;
}

/* Not at once: the change may come from the menu of a chip that is to go. */
static void on_changed(WlChips *self, WlChange what)
{
    if (what & WL_CHANGE_LISTED)
        show_tally(self);
    if (what & WL_CHANGE_FILTERS && !self->rebuilding)
        self->rebuilding = g_idle_add(rebuild, self);
}

GtkWidget *wl_chips_new(WlDocument *document)
{
    WlChips *self = g_object_new(WL_TYPE_CHIPS, NULL);

    self->document = g_object_ref(document);
    g_signal_connect_object(self->document, "changed", G_CALLBACK(on_changed), self,
                            G_CONNECT_SWAPPED);

    rebuild(self);
    return GTK_WIDGET(self);
}

static void wl_chips_dispose(GObject *object)
{
    WlChips *self = WL_CHIPS(object);
    g_clear_handle_id(&self->rebuilding, g_source_remove);
    G_OBJECT_CLASS(wl_chips_parent_class)->dispose(object);
    g_clear_object(&self->document);
}

static void wl_chips_class_init(WlChipsClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_chips_dispose;
    gtk_widget_class_install_action(widget_class, "chips.remove", "u", remove_chip);
    gtk_widget_class_set_template_from_resource(widget_class, WL_RESOURCES "/events/chips.ui");
    gtk_widget_class_bind_template_child(widget_class, WlChips, chips);
    gtk_widget_class_bind_template_child(widget_class, WlChips, spinner);
    gtk_widget_class_bind_template_child(widget_class, WlChips, filter_tally);
}

static void wl_chips_init(WlChips *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    /* Chips keep their width and scroll, instead of shrinking to an ellipsis. */
    gtk_scrollable_set_hscroll_policy(
        GTK_SCROLLABLE(gtk_widget_get_parent(GTK_WIDGET(self->chips))), GTK_SCROLL_NATURAL);
}
