#include "events/event-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "document.h"
#include "events/event-menu.h"
#include "widgets/appearance.h"
#include "widgets/keys.h"
#include "widgets/menus.h"

#define LINES_PER_NOTCH 3

/* A row counts all events; a line counts those that pass the filters. */
struct _WlEventView {
    GtkWidget parent;
    WlDocument *document;
    WlSearch *search;
    GtkAdjustment *scroll;
    WlScreenful screenful;
    WlListed anchor; /* The other end of the selection, if that is more than one event. */
    gboolean must_follow;
};

G_DEFINE_FINAL_TYPE(WlEventView, wl_event_view, GTK_TYPE_WIDGET)

const WlScreenful *wl_event_view_screenful(WlEventView *self)
{
    return &self->screenful;
}

static WlListing all_events(WlEventView *self)
{
    return wl_scene_listing(wl_document_scene(self->document), NULL);
}

static WlListing listed_events(WlEventView *self)
{
    return wl_document_listed(self->document);
}

static guint64 line_after(const WlListing *listed, WlListed event)
{
    return wl_listing_line_of(listed, event) + wl_listing_has(listed, event);
}

guint64 wl_event_view_selection(WlEventView *self, guint64 *first_line)
{
    WlListing listed = listed_events(self);
    WlListed event = wl_document_selected_event(self->document);
    WlListed other = self->anchor.ref.stream ? self->anchor : event;
    *first_line = 0;
    if (!event.ref.stream)
        return 0;
    guint64 starts[] = {wl_listing_line_of(&listed, event), wl_listing_line_of(&listed, other)};
    guint64 ends[] = {line_after(&listed, event), line_after(&listed, other)};
    *first_line = MIN(starts[0], starts[1]);
    return MAX(ends[0], ends[1]) - *first_line;
}

static guint64 top_line(WlEventView *self)
{
    return (guint64)llround(gtk_adjustment_get_value(self->scroll));
}

/* Shows the selected event if it is in the timeline's view, and else the start of that view. */
static void follow_timeline(WlEventView *self)
{
    const WlScene *scene = wl_document_scene(self->document);
    WlListing listed = listed_events(self);
    WlListed event = wl_document_selected_event(self->document);
    if (!event.ref.stream || scene->cursor < scene->view.from || scene->cursor > scene->view.to) {
        gtk_adjustment_set_value(self->scroll,
                                 (double)wl_listing_count_before(&listed, scene->view.from));
        return;
    }
    double top = (double)top_line(self), page = gtk_adjustment_get_page_size(self->scroll);
    double line = (double)wl_listing_line_of(&listed, event);
    if (line == top - 1 || line == top + page)
        top += line < top ? -1 : 1;
    else if (line < top || line >= top + page)
        top = line - floor(page / 3);
    gtk_adjustment_set_value(self->scroll, top);
}

static void wl_event_view_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    WlEventView *self = WL_EVENT_VIEW(widget);
    WlListing all = all_events(self), listed = listed_events(self);
    wl_screenful_measure(&self->screenful, &all, width);
    double page = MAX(height / self->screenful.line_height - 1, 1);
    gtk_adjustment_configure(self->scroll, gtk_adjustment_get_value(self->scroll), 0,
                             MAX((double)wl_listing_count(&listed), page), 1, page, page);
    if (self->must_follow)
        follow_timeline(self);
    self->must_follow = FALSE;
    if (gtk_widget_get_first_child(widget))
        gtk_popover_present(GTK_POPOVER(gtk_widget_get_first_child(widget)));
}

static void wl_event_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    WlEventView *self = WL_EVENT_VIEW(widget);
    WlListing all = all_events(self), listed = listed_events(self);
    WlScreenful *screenful = &self->screenful;
    wl_screenful_read(screenful, &all, &listed, MIN(top_line(self), wl_listing_count(&listed)));
    guint64 first, count = wl_event_view_selection(self, &first);
    for (guint i = 0; i < screenful->lines->len; i++) {
        WlShownEvent *line = &g_array_index(screenful->lines, WlShownEvent, i);
        line->is_selected =
            screenful->first_line + i >= first && screenful->first_line + i < first + count;
        line->is_found = wl_search_has_found(self->search, line->event);
    }
    wl_screenful_draw(screenful, snapshot,
                      listed.parts[0].events ? _("No events pass the filters") : NULL);
}

static gboolean wl_event_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                            GtkTooltip *tooltip)
{
    return !by_keyboard &&
           wl_screenful_fill_tooltip(&WL_EVENT_VIEW(widget)->screenful, x, y, tooltip);
}

static void select_event(WlEventView *self, WlListed event, GdkModifierType modifiers)
{
    WlListed anchor =
        self->anchor.ref.stream ? self->anchor : wl_document_selected_event(self->document);
    wl_document_select_listed(self->document, event);
    self->anchor = modifiers & GDK_SHIFT_MASK ? anchor : (WlListed){0};
}

static void show_menu(WlEventView *self, double x, double y)
{
    const WlShownEvent *line = wl_screenful_line_at(&self->screenful, y);
    g_autoptr(GMenu) menu =
        wl_event_menu_new(wl_document_scene(self->document), line ? line->event : (WlListed){0});
    wl_menu_pop_up(GTK_WIDGET(self), menu, x, y);
}

static void show_menu_at_selection(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WlEventView *self = WL_EVENT_VIEW(widget);
    const WlScreenful *screenful = &self->screenful;
    double y = 0;
    for (guint i = 0; i < screenful->lines->len; i++)
        if (g_array_index(screenful->lines, WlShownEvent, i).is_selected)
            y = (i + 1.5) * screenful->line_height;
    show_menu(self, screenful->lefts[WL_COLUMN_EVENT], y);
}

static void on_pressed(WlEventView *self, int count, double x, double y, GtkEventController *click)
{
    gboolean wants_menu =
        gdk_event_triggers_context_menu(gtk_event_controller_get_current_event(click));
    gtk_widget_grab_focus(GTK_WIDGET(self));
    const WlShownEvent *line = wl_screenful_line_at(&self->screenful, y);
    if (line && !(wants_menu && line->is_selected))
        select_event(self, line->event, gtk_event_controller_get_current_event_state(click));
    if (!wants_menu && line && count == 2)
        gtk_widget_activate_action(GTK_WIDGET(self), "win.show-details", NULL);
}

static void on_secondary_released(WlEventView *self, int count, double x, double y)
{
    show_menu(self, x, y);
}

static gboolean on_scroll(WlEventView *self, double dx, double dy,
                          GtkEventControllerScroll *controller)
{
    gboolean by_wheel = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL;
    gtk_adjustment_set_value(
        self->scroll, gtk_adjustment_get_value(self->scroll) +
                          (by_wheel ? dy * LINES_PER_NOTCH : dy / self->screenful.line_height));
    return TRUE;
}

static gboolean on_key(WlEventView *self, guint key, guint code, GdkModifierType modifiers)
{
    WlListing listed = listed_events(self);
    gint64 count = (gint64)wl_listing_count(&listed),
           page = (gint64)gtk_adjustment_get_page_size(self->scroll);
    const struct {
        guint key;
        gint64 step;
    } moves[] = {{GDK_KEY_Up, -1},          {GDK_KEY_Down, 1},      {GDK_KEY_Page_Up, -page},
                 {GDK_KEY_Page_Down, page}, {GDK_KEY_Home, -count}, {GDK_KEY_End, count}};
    WlListed selected = wl_document_selected_event(self->document);
    for (gsize i = 0; count > 0 && i < G_N_ELEMENTS(moves); i++) {
        if (moves[i].key != key)
            continue;
        /* The selected event may be one that the filters hide, between two lines. */
        gint64 from = !selected.ref.stream ? (gint64)top_line(self) - (moves[i].step == 1)
                      : moves[i].step > 0  ? (gint64)line_after(&listed, selected) - 1
                                           : (gint64)wl_listing_line_of(&listed, selected);
        select_event(self, wl_listing_event_at(&listed, CLAMP(from + moves[i].step, 0, count - 1)),
                     modifiers);
        return TRUE;
    }
    return FALSE;
}

/* A screen reader speaks the focused widget's name when it changes. */
static void announce_selection(WlEventView *self)
{
    WlListed event = wl_document_selected_event(self->document);
    g_autofree char *text = NULL;
    if (event.ref.stream) {
        WlListing all = all_events(self);
        g_autoptr(WlDecoder) decoder = wl_decoder_new(all.parts[event.source].trace);
        g_auto(GStrv) cells = wl_event_cells(&all.parts[event.source], decoder, event.ref, 0);
        text = g_strdup_printf(_("%s by %s on CPU %s at %s: %s"), cells[WL_COLUMN_EVENT],
                               cells[WL_COLUMN_TASK], cells[WL_COLUMN_CPU], cells[WL_COLUMN_TIME],
                               cells[WL_COLUMN_TEXT]);
    }
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   text ? text : _("Events"), -1);
}

/* The next allocation measures it anew, and then follows the timeline. */
static void on_listing_changed(WlEventView *self)
{
    wl_screenful_forget(&self->screenful);
    self->must_follow = TRUE;
    gtk_widget_queue_resize(GTK_WIDGET(self));
}

static void on_changed(WlEventView *self, WlChange what)
{
    if (what & (WL_CHANGE_TRACES | WL_CHANGE_LISTED))
        on_listing_changed(self);
    if (what & WL_CHANGE_EVENT) {
        self->anchor = (WlListed){0};
        announce_selection(self);
    }
    if (what & (WL_CHANGE_VIEW | WL_CHANGE_EVENT) && !self->must_follow)
        follow_timeline(self);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static const WlKey keys[] = {
    {"Return", "win.show-details", NULL},
    {"<Control>c", "win.copy-events", N_("Copy the selected events")},
    {"Menu <Shift>F10", "list.show-menu", N_("Menu of the selected event")},
};

void wl_event_view_list_keys(void)
{
    wl_keys_list(N_("Events"), keys, G_N_ELEMENTS(keys));
}

GtkWidget *wl_event_list_new(WlDocument *document, WlSearch *search)
{
    WlEventView *self = g_object_new(WL_TYPE_EVENT_VIEW, "hexpand", TRUE, NULL);
    self->document = g_object_ref(document);
    self->search = g_object_ref(search);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);

    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    gtk_widget_add_css_class(box, "view");
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(self));
    gtk_box_append(GTK_BOX(box), gtk_scrollbar_new(GTK_ORIENTATION_VERTICAL, self->scroll));
    return box;
}

static void wl_event_view_dispose(GObject *object)
{
    for (GtkWidget *menu; (menu = gtk_widget_get_first_child(GTK_WIDGET(object)));)
        gtk_widget_unparent(menu);
    G_OBJECT_CLASS(wl_event_view_parent_class)->dispose(object);
}

static void wl_event_view_finalize(GObject *object)
{
    WlEventView *self = WL_EVENT_VIEW(object);
    wl_screenful_clear(&self->screenful);
    g_clear_object(&self->search);
    g_clear_object(&self->scroll);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_event_view_parent_class)->finalize(object);
}

static void wl_event_view_class_init(WlEventViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_event_view_dispose;
    G_OBJECT_CLASS(class)->finalize = wl_event_view_finalize;
    widget_class->size_allocate = wl_event_view_size_allocate;
    widget_class->snapshot = wl_event_view_snapshot;
    widget_class->query_tooltip = wl_event_view_query_tooltip;
    gtk_widget_class_install_action(widget_class, "list.show-menu", NULL, show_menu_at_selection);
    gtk_widget_class_set_css_name(widget_class, "eventview");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GRID);
}

static void add_input(WlEventView *self, gpointer controller, const char *signal,
                      GCallback callback)
{
    g_signal_connect_swapped(controller, signal, callback, self);
    gtk_widget_add_controller(GTK_WIDGET(self), controller);
}

static void wl_event_view_init(WlEventView *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    wl_screenful_init(&self->screenful, widget);
    self->must_follow = TRUE;
    self->scroll = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0));
    g_signal_connect_object(self->scroll, "value-changed", G_CALLBACK(gtk_widget_queue_draw), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect(self, "notify::has-focus", G_CALLBACK(gtk_widget_queue_draw), NULL);
    gtk_widget_set_focusable(widget, TRUE);
    gtk_widget_set_has_tooltip(widget, TRUE);
    gtk_widget_set_overflow(widget, GTK_OVERFLOW_HIDDEN);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Events"),
                                   -1);
    wl_follow_theme(widget);

    wl_keys_bind(widget, keys, G_N_ELEMENTS(keys));
    add_input(self, g_object_new(GTK_TYPE_GESTURE_CLICK, "button", 0, NULL), "pressed",
              G_CALLBACK(on_pressed));
    add_input(self, g_object_new(GTK_TYPE_GESTURE_CLICK, "button", GDK_BUTTON_SECONDARY, NULL),
              "released", G_CALLBACK(on_secondary_released));
    add_input(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
    add_input(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
              G_CALLBACK(on_scroll));
}
