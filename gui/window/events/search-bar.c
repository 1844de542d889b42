#include "events/search-bar.h"

#include <glib/gi18n.h>

#include "document.h"
#include "events/picker.h"
#include "events/query-entry.h"
#include "shell/workspace.h"
#include "widgets/keys.h"

struct _WlSearchBar {
    AdwBin parent;
    WlDocument *document;
    WlSearch *search;
    char *target; /* Of the filter that is being edited. */
    GtkWidget *home;

    GtkSearchBar *bar;
    WlQueryEntry *query;
    GtkEditable *search_entry;
    GtkSpinner *spinner;
    GtkLabel *tally, *complaint;
    GtkMenuButton *pick_button;
};

G_DEFINE_FINAL_TYPE(WlSearchBar, wl_search_bar, ADW_TYPE_BIN)

static const WlKey keys[] = {
    {"<Control>Return", "search.filter", N_("Turn the search into a filter")},
    {"<Shift>Return", "win.find-previous", NULL},
    {"Escape", "search.close", NULL},
};

void wl_search_bar_list_keys(void)
{
    wl_keys_list(N_("Events"), keys, G_N_ELEMENTS(keys));
}

static void show_results(WlSearchBar *self)
{
    WlPlace place;
    const char *error = wl_search_error(self->search, &place);
    g_autofree char *tally = wl_search_tally(self->search);
    gtk_label_set_text(self->tally, tally);
    gtk_label_set_text(self->complaint, error);
    gtk_widget_set_visible(GTK_WIDGET(self->complaint), error != NULL);
    gtk_spinner_set_spinning(self->spinner, wl_search_is_busy(self->search));
    wl_query_entry_mark_error(self->query, error ? &place : NULL);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "search.filter",
                                  !error && *gtk_editable_get_text(self->search_entry));
}

static void on_text_changed(WlSearchBar *self)
{
    gboolean is_open = gtk_search_bar_get_search_mode(self->bar);
    wl_search_set_text(self->search, is_open ? gtk_editable_get_text(self->search_entry) : "");
}

static void on_mode_changed(WlSearchBar *self)
{
    on_text_changed(self);
    if (gtk_search_bar_get_search_mode(self->bar)) {
        gtk_widget_grab_focus(GTK_WIDGET(self->search_entry));
    } else {
        g_clear_pointer(&self->target, g_free);
        gtk_widget_grab_focus(self->home);
    }
}

void wl_search_bar_open(WlSearchBar *self)
{
    gtk_search_bar_set_search_mode(self->bar, TRUE);
    gtk_widget_grab_focus(GTK_WIDGET(self->search_entry));
}

/* The popover needs its button to be laid out first. */
static gboolean pop_up_when_placed(GtkWidget *button, GdkFrameClock *clock, gpointer data)
{
    if (gtk_widget_get_width(button) == 0)
        return G_SOURCE_CONTINUE;
    gtk_menu_button_popup(GTK_MENU_BUTTON(button));
    return G_SOURCE_REMOVE;
}

void wl_search_bar_open_picker(WlSearchBar *self)
{
    wl_search_bar_open(self);
    gtk_widget_add_tick_callback(GTK_WIDGET(self->pick_button), pop_up_when_placed, NULL, NULL);
}

void wl_search_bar_step(WlSearchBar *self, gboolean forward)
{
    gtk_search_bar_set_search_mode(self->bar, TRUE);
    wl_search_step(self->search, forward);
}

static void on_activate(WlSearchBar *self)
{
    gtk_widget_activate_action(GTK_WIDGET(self), "win.find-next", NULL);
}

void wl_search_bar_edit_filter(WlSearchBar *self, guint index)
{
    GVariant *filters = wl_document_scene(self->document)->filters;
    if (index >= g_variant_n_children(filters))
        return;
    const char *expression;
    g_free(self->target);
    g_variant_get_child(filters, index, "(s&s)", &self->target, &expression);
    gtk_editable_set_text(self->search_entry, expression);
    wl_document_retarget_filter(self->document, index, NULL);
    wl_search_bar_open(self);
}

static void make_filter(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WlSearchBar *self = WL_SEARCH_BAR(widget);
    g_autofree char *target = g_steal_pointer(&self->target);
    wl_document_add_filter(self->document, target ? target : "both",
                           gtk_editable_get_text(self->search_entry));
    gtk_widget_grab_focus(GTK_WIDGET(self->search_entry));
    gtk_editable_set_text(self->search_entry, "");
    wl_workspace_show_page(wl_workspace_of(widget), WL_PAGE_EVENTS);
}

static void close_bar(GtkWidget *widget, const char *action, GVariant *parameter)
{
    gtk_search_bar_set_search_mode(WL_SEARCH_BAR(widget)->bar, FALSE);
}

WlSearchBar *wl_search_bar_new(WlDocument *document, WlSearch *search, GtkToggleButton *toggle,
                               GtkWidget *home)
{
    WlSearchBar *self = g_object_new(WL_TYPE_SEARCH_BAR, NULL);
    self->document = g_object_ref(document);
    self->home = home;
    self->search = g_object_ref(search);
    wl_query_entry_set_scene(self->query, wl_document_scene(document));
    gtk_menu_button_set_popover(self->pick_button, wl_picker_new(document));
    g_signal_connect_object(self->search, "changed", G_CALLBACK(show_results), self,
                            G_CONNECT_SWAPPED);
    g_object_bind_property(self->bar, "search-mode-enabled", toggle, "active",
                           G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
    show_results(self);
    return self;
}

static void wl_search_bar_dispose(GObject *object)
{
    WlSearchBar *self = WL_SEARCH_BAR(object);
    G_OBJECT_CLASS(wl_search_bar_parent_class)->dispose(object);
    g_clear_object(&self->search);
    g_clear_object(&self->document);
    g_clear_pointer(&self->target, g_free);
}

static void wl_search_bar_class_init(WlSearchBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_search_bar_dispose;
    gtk_widget_class_install_action(widget_class, "search.filter", NULL, make_filter);
    gtk_widget_class_install_action(widget_class, "search.close", NULL, close_bar);
    g_type_ensure(WL_TYPE_QUERY_ENTRY);
    gtk_widget_class_set_template_from_resource(widget_class, WL_RESOURCES "/events/search-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, WlSearchBar, bar);
    gtk_widget_class_bind_template_child(widget_class, WlSearchBar, query);
    gtk_widget_class_bind_template_child(widget_class, WlSearchBar, search_entry);
    gtk_widget_class_bind_template_child(widget_class, WlSearchBar, spinner);
    gtk_widget_class_bind_template_child(widget_class, WlSearchBar, tally);
    gtk_widget_class_bind_template_child(widget_class, WlSearchBar, complaint);
    gtk_widget_class_bind_template_child(widget_class, WlSearchBar, pick_button);
    gtk_widget_class_bind_template_callback(widget_class, on_text_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_mode_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_activate);
}

static void wl_search_bar_init(WlSearchBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    wl_keys_bind(GTK_WIDGET(self), keys, G_N_ELEMENTS(keys));
}
