#include "record/event-page.h"

#include <glib/gi18n.h>

#include "base/units.h"
#include "record/event-choice.h"
#include "record/recorder.h"
#include "widgets/widgets.h"

struct _WlEventPage {
    AdwBin parent;
    GtkStack *stack, *results;
    AdwStatusPage *invitation;
    GtkEditable *event_search;
    GtkListView *event_tree;

    WlRecorder *listing;
    GArray *events; /* WlKernelEvent */
    GStrv patterns, excluded;
    gboolean showing; /* A check button is being set by us, not by the user. */
};

G_DEFINE_FINAL_TYPE(WlEventPage, wl_event_page, ADW_TYPE_BIN)

/* An item of the tree is a label with the events that it stands for: those that the search found.
 */
static GObject *new_item(const char *label)
{
    GObject *item = G_OBJECT(gtk_string_object_new(label));
    g_object_set_data_full(item, "events", g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    return item;
}

static GPtrArray *events_of(gpointer item)
{
    return g_object_get_data(item, "events");
}

static GListModel *children_of(gpointer item, gpointer data)
{
    if (!g_object_get_data(item, "is-system"))
        return NULL;
    GListStore *children = g_list_store_new(GTK_TYPE_STRING_OBJECT);
    const GPtrArray *events = events_of(item);
    for (guint i = 0; i < events->len; i++) {
        WlKernelEvent *event = events->pdata[i];
        g_autoptr(GObject) child = new_item(event->name);
        g_ptr_array_add(events_of(child), event);
        g_list_store_append(children, child);
    }
    return G_LIST_MODEL(children);
}

static void fill_tree(WlEventPage *self)
{
    g_autofree char *search = wl_entry_text(self->event_search);
    GListStore *systems = g_list_store_new(GTK_TYPE_STRING_OBJECT);
    g_autoptr(GObject) system = NULL;
    for (guint i = 0; i < self->events->len; i++) {
        WlKernelEvent *event = &g_array_index(self->events, WlKernelEvent, i);
        if (!wl_kernel_event_is_found(event, search))
            continue;
        if (!system ||
            !g_str_equal(gtk_string_object_get_string(GTK_STRING_OBJECT(system)), event->system)) {
            g_clear_object(&system);
            system = new_item(event->system);
            g_object_set_data(system, "is-system", GINT_TO_POINTER(TRUE));
            g_list_store_append(systems, system);
        }
        g_ptr_array_add(events_of(system), event);
    }
    GtkTreeListModel *tree = gtk_tree_list_model_new(G_LIST_MODEL(systems), FALSE, *search != '\0',
                                                     children_of, NULL, NULL);
    g_autoptr(GtkNoSelection) model = gtk_no_selection_new(G_LIST_MODEL(tree));
    gtk_list_view_set_model(self->event_tree, GTK_SELECTION_MODEL(model));
    gtk_stack_set_visible_child_name(self->results, system ? "found" : "none");
}

static WlEventPage *page_of(GtkTreeExpander *expander)
{
    return g_object_get_data(G_OBJECT(expander), "page");
}

static char *describe_share(guint chosen, guint count)
{
    return g_strdup_printf(C_("chosen events", "%s of %s"), wl_format_count(chosen).text,
                           wl_format_count(count).text);
}

static void show_row(GtkTreeExpander *expander)
{
    g_autoptr(GObject) item = gtk_tree_expander_get_item(expander);
    if (!item)
        return;
    GtkWidget *box = gtk_tree_expander_get_child(expander);
    GtkCheckButton *check = GTK_CHECK_BUTTON(gtk_widget_get_first_child(box));
    const GPtrArray *events = events_of(item);
    guint chosen = 0;
    for (guint i = 0; i < events->len; i++)
        chosen += wl_kernel_event_is_chosen(events->pdata[i]);

    page_of(expander)->showing = TRUE;
    gtk_check_button_set_label(check, gtk_string_object_get_string(GTK_STRING_OBJECT(item)));
    gtk_check_button_set_active(check, chosen == events->len);
    gtk_check_button_set_inconsistent(check, chosen > 0 && chosen < events->len);
    page_of(expander)->showing = FALSE;
    g_autofree char *count =
        chosen ? describe_share(chosen, events->len) : g_strdup(wl_format_count(events->len).text);
    gtk_label_set_text(GTK_LABEL(gtk_widget_get_last_child(box)),
                       g_object_get_data(item, "is-system") ? count : "");
}

static void on_toggled(GtkCheckButton *check, GtkTreeExpander *expander)
{
    g_autoptr(GObject) item = gtk_tree_expander_get_item(expander);
    if (!item || page_of(expander)->showing)
        return;
    const GPtrArray *events = events_of(item);
    for (guint i = 0; i < events->len; i++)
        wl_kernel_event_choose(events->pdata[i], gtk_check_button_get_active(check));
    g_signal_emit_by_name(page_of(expander), "changed");
}

static void set_up_row(WlEventPage *self, GtkListItem *row)
{
    GtkWidget *expander = gtk_tree_expander_new(), *check = gtk_check_button_new();
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12), *count = gtk_label_new(NULL);
    gtk_widget_set_hexpand(check, TRUE);
    gtk_widget_set_css_classes(count, (const char *[]){"dim-label", "numeric", NULL});
    gtk_box_append(GTK_BOX(box), check);
    gtk_box_append(GTK_BOX(box), count);
    gtk_tree_expander_set_child(GTK_TREE_EXPANDER(expander), box);
    g_object_set_data(G_OBJECT(expander), "page", self);
    g_signal_connect(check, "toggled", G_CALLBACK(on_toggled), expander);
    g_signal_connect_object(self, "changed", G_CALLBACK(show_row), expander, G_CONNECT_SWAPPED);
    gtk_list_item_set_activatable(row, FALSE);
    gtk_list_item_set_child(row, expander);
}

static void bind_row(WlEventPage *self, GtkListItem *row)
{
    GtkTreeExpander *expander = GTK_TREE_EXPANDER(gtk_list_item_get_child(row));
    gtk_tree_expander_set_list_row(expander, gtk_list_item_get_item(row));
    show_row(expander);
}

static void on_message(gpointer owner, const char *type, JsonObject *message)
{
    WlEventPage *self = owner;
    if (g_str_equal(type, "event"))
        wl_event_choice_append(self->events, wl_message_text(message, "system"),
                               wl_message_text(message, "name"));
    else if (g_str_equal(type, "tracer"))
        g_signal_emit_by_name(self, "tracer", message);
}

static void on_listed(gpointer owner, const char *error)
{
    WlEventPage *self = owner;
    if (error || self->events->len == 0) {
        g_autofree char *markup =
            g_markup_escape_text(error ? error : _("The recorder found no events."), -1);
        g_array_set_size(self->events, 0);
        adw_status_page_set_icon_name(self->invitation, "dialog-warning-symbolic");
        adw_status_page_set_title(self->invitation, _("Could Not List the Events"));
        adw_status_page_set_description(self->invitation, markup);
        gtk_stack_set_visible_child_name(self->stack, "invitation");
        return;
    }
    wl_event_choice_set_preset(self->events, self->patterns, self->excluded);
    fill_tree(self);
    gtk_stack_set_visible_child_name(self->stack, "tree");
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        gtk_widget_grab_focus(GTK_WIDGET(self->event_search));
    g_signal_emit_by_name(self, "changed");
}

static void list_events(WlEventPage *self)
{
    static const WlRecorderListener listener = {on_message, NULL, on_listed};
    static const char *const arguments[] = {"check",    "--json",    "--pkexec",
                                            "--events", "--tracers", NULL};
    gtk_stack_set_visible_child_name(self->stack, "waiting");
    wl_recorder_start(&self->listing, arguments, &listener, self);
}

void wl_event_page_set_preset(WlEventPage *self, GStrv patterns, GStrv excluded)
{
    g_strfreev(self->patterns);
    g_strfreev(self->excluded);
    self->patterns = g_strdupv(patterns);
    self->excluded = g_strdupv(excluded);
    wl_event_choice_set_preset(self->events, patterns, excluded);
    g_signal_emit_by_name(self, "changed");
}

void wl_event_page_reset(WlEventPage *self)
{
    for (guint i = 0; i < self->events->len; i++) {
        WlKernelEvent *event = &g_array_index(self->events, WlKernelEvent, i);
        wl_kernel_event_choose(event, event->in_preset);
    }
    g_signal_emit_by_name(self, "changed");
}

void wl_event_page_add_arguments(WlEventPage *self, GStrvBuilder *arguments)
{
    wl_event_choice_add_arguments(self->events, arguments);
}

char *wl_event_page_describe(WlEventPage *self)
{
    if (self->listing || self->events->len == 0)
        return g_strdup(_("As in the preset"));
    guint chosen = 0;
    for (guint i = 0; i < self->events->len; i++)
        chosen += wl_kernel_event_is_chosen(&g_array_index(self->events, WlKernelEvent, i));
    return describe_share(chosen, self->events->len);
}

static void wl_event_page_finalize(GObject *object)
{
    WlEventPage *self = WL_EVENT_PAGE(object);
    wl_recorder_abandon(&self->listing);
    g_array_unref(self->events);
    g_strfreev(self->patterns);
    g_strfreev(self->excluded);
    G_OBJECT_CLASS(wl_event_page_parent_class)->finalize(object);
}

static void wl_event_page_class_init(WlEventPageClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_event_page_finalize;
    wl_class_add_signal(class, "changed");
    g_signal_new("tracer", WL_TYPE_EVENT_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, JSON_TYPE_OBJECT);
    gtk_widget_class_set_template_from_resource(widget, WL_RESOURCES "/record/event-page.ui");
    gtk_widget_class_bind_template_child(widget, WlEventPage, stack);
    gtk_widget_class_bind_template_child(widget, WlEventPage, results);
    gtk_widget_class_bind_template_child(widget, WlEventPage, invitation);
    gtk_widget_class_bind_template_child(widget, WlEventPage, event_search);
    gtk_widget_class_bind_template_child(widget, WlEventPage, event_tree);
    gtk_widget_class_bind_template_callback(widget, list_events);
    gtk_widget_class_bind_template_callback(widget, fill_tree);
    gtk_widget_class_bind_template_callback(widget, set_up_row);
    gtk_widget_class_bind_template_callback(widget, bind_row);
}

static void wl_event_page_init(WlEventPage *self)
{
    self->events = wl_event_choice_new();
    gtk_widget_init_template(GTK_WIDGET(self));
}
