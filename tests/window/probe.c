/*
 * The real window, with an observer: for each line on standard input it prints what is on screen as
 * one line of JSON. It changes nothing; the tests act through the X server only.
 */
#include <gdk/x11/gdkx.h>
#include <glib-unix.h>
#include <json-glib/json-glib.h>
#include <unistd.h>

#include "application.h"
#include "arrange.h"
#include "events/event-view.h"
#include "shell/window.h"

#define MEMBER(kind, key, value) \
    json_builder_add_##kind##_value(json_builder_set_member_name(json, key), value)

static void begin_array(JsonBuilder *json, const char *key)
{
    json_builder_begin_array(json_builder_set_member_name(json, key));
}

static void add_box(JsonBuilder *json, const char *key, WlBox box)
{
    begin_array(json, key);
    const double numbers[] = {box.x, box.y, box.width, box.height};
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        json_builder_add_double_value(json, numbers[i]);
    json_builder_end_array(json);
}

static void add_pair(JsonBuilder *json, const char *key, WlTime first, WlTime second)
{
    begin_array(json, key);
    const WlTime times[] = {first, second};
    for (gsize i = 0; i < G_N_ELEMENTS(times); i++) {
        if (times[i] == WL_NO_TIME)
            json_builder_add_null_value(json);
        else
            json_builder_add_int_value(json, times[i]);
    }
    json_builder_end_array(json);
}

static WlBox zoomed(WlBox box, double zoom)
{
    return (WlBox){box.x * zoom, box.y * zoom, box.width * zoom, box.height * zoom};
}

static void add_rows(JsonBuilder *json, const WlLayout *layout, const WlScene *scene, double zoom)
{
    begin_array(json, "rows");
    for (guint i = 0; i < layout->rows->len; i++) {
        const WlPlacedRow *placed = &g_array_index(layout->rows, WlPlacedRow, i);
        const WlTrace *trace = wl_scene_trace_of(scene, placed->row->source);
        WlBox area = wl_layout_area_of(layout, placed), box = placed->box;
        json_builder_begin_object(json);
        MEMBER(string, "kind", placed->row->kind->name);
        MEMBER(int, "id", placed->row->id);
        MEMBER(boolean, "pinned", placed->row->pinned);
        MEMBER(boolean, "collapsed", placed->row->collapsed);
        MEMBER(boolean, "selected", placed->row->selected);
        MEMBER(int, "source", placed->row->source);
        MEMBER(int, "offset", wl_scene_offset_of(scene, placed->row->source));
        g_autofree char *title = wl_row_key_title(scene, wl_row_key(placed->row));
        MEMBER(string, "title", title);
        if (placed->row->kind == &wl_task_row)
            MEMBER(string, "task", wl_trace_task(trace, placed->row->id)->name);
        if (placed->row->kind->scope == WL_SCOPE_TASK)
            MEMBER(int, "pid", wl_trace_task(trace, placed->row->id)->pid);
        MEMBER(boolean, "in_view", box.y >= area.y && box.y + box.height <= area.y + area.height);
        add_box(json, "box", zoomed(box, zoom));
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

static void add_timeline(JsonBuilder *json, WlTimeline *timeline)
{
    const WlScene *scene = wl_document_scene(wl_timeline_document(timeline));
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(timeline, &layout);
    add_pair(json, "view", scene->view.from, scene->view.to);
    add_pair(json, "selection", scene->selection.from, scene->selection.to);
    add_pair(json, "marks", scene->marks[0], scene->marks[1]);
    MEMBER(int, "cursor", scene->cursor);
    MEMBER(string, "kind", wl_latency_kind_name(scene->kind));
    MEMBER(int, "instances", scene->instances ? scene->instances->len : 0);
    if (scene->focus) {
        const WlSubject *subject = &scene->focus->subject;
        MEMBER(string, "focus_task", wl_trace_task(scene->trace, subject->task)->name);
        add_pair(json, "focus", subject->start, subject->end);
    }
    double zoom = wl_timeline_zoom(timeline);
    add_box(json, "overview", zoomed(layout.overview, zoom));
    add_box(json, "ruler", zoomed(layout.ruler, zoom));
    add_box(json, "measure", zoomed(layout.measure, zoom));
    add_box(json, "notes_strip", zoomed(layout.notes, zoom));
    add_rows(json, &layout, scene, zoom);
    MEMBER(boolean, "counts_from_mark", scene->counts_from_mark);
    begin_array(json, "notes");
    for (guint i = 0; i < scene->notes->len; i++) {
        const WlNote *note = &g_array_index(scene->notes, WlNote, i);
        json_builder_begin_object(json);
        MEMBER(string, "text", note->text);
        add_pair(json, "range", note->range.from, note->range.to);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

static void add_events(JsonBuilder *json, WlEventView *view)
{
    const GArray *shown = wl_event_view_screenful(view)->lines;
    begin_array(json, "events");
    for (guint i = 0; i < shown->len; i++) {
        json_builder_begin_array(json);
        for (GStrv cell = g_array_index(shown, WlShownEvent, i).cells; *cell; cell++)
            json_builder_add_string_value(json, *cell);
        json_builder_end_array(json);
    }
    json_builder_end_array(json);
}

/* The cursor's line, and whether it is marked and in view. */
static void add_text_view(JsonBuilder *json, GtkTextView *view)
{
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(view);
    GtkTextIter start, end;
    GdkRectangle line, visible;
    gtk_text_buffer_get_iter_at_mark(buffer, &start, gtk_text_buffer_get_insert(buffer));
    end = start;
    gtk_text_iter_forward_to_line_end(&end);
    g_autofree char *text = gtk_text_iter_get_text(&start, &end);
    g_autoptr(GSList) tags = gtk_text_iter_get_tags(&start);
    gtk_text_view_get_iter_location(view, &start, &line);
    gtk_text_view_get_visible_rect(view, &visible);
    MEMBER(string, "line", text);
    MEMBER(boolean, "marked", tags != NULL);
    MEMBER(boolean, "in_view",
           line.y >= visible.y && line.y + line.height <= visible.y + visible.height);
}

/* What a label sets in monospace. */
static void add_monospace(JsonBuilder *json, GtkLabel *label)
{
    PangoAttrList *list = pango_layout_get_attributes(gtk_label_get_layout(label));
    g_autoslist(PangoAttribute) attributes = list ? pango_attr_list_get_attributes(list) : NULL;
    for (GSList *each = attributes; each; each = each->next) {
        const PangoAttribute *part = each->data;
        if (part->klass->type == PANGO_ATTR_FAMILY &&
            g_str_equal(((const PangoAttrString *)part)->value, "monospace")) {
            g_autofree char *text = g_strndup(gtk_label_get_text(label) + part->start_index,
                                              part->end_index - part->start_index);
            MEMBER(string, "monospace", text);
        }
    }
}

/* Where a window or popover begins on the screen. Fails until the window manager has shown it. */
static gboolean find_origin(GtkNative *native, graphene_point_t *origin)
{
    GdkSurface *surface = gtk_native_get_surface(native);
    Display *display = GDK_SURFACE_XDISPLAY(surface);
    int x, y, scale = gdk_surface_get_scale_factor(surface);
    Window child;
    XWindowAttributes attributes;
    XGetWindowAttributes(display, GDK_SURFACE_XID(surface), &attributes);
    XTranslateCoordinates(display, GDK_SURFACE_XID(surface), DefaultRootWindow(display), 0, 0, &x,
                          &y, &child);
    double shadow_x, shadow_y;
    gtk_native_get_surface_transform(native, &shadow_x, &shadow_y);
    origin->x = (float)((double)x / scale + shadow_x);
    origin->y = (float)((double)y / scale + shadow_y);
    return attributes.map_state == IsViewable;
}

/* On the screen, in logical pixels; empty until the widget's first layout. */
static WlBox place_of(GtkWidget *widget, graphene_point_t origin)
{
    graphene_rect_t box = {0};
    /* Until then its bounds are its padding, in the window's corner. */
    if ((gtk_widget_get_width(widget) == 0 && gtk_widget_get_height(widget) == 0) ||
        !gtk_widget_compute_bounds(widget, GTK_WIDGET(gtk_widget_get_native(widget)), &box))
        return (WlBox){0};
    return (WlBox){origin.x + box.origin.x, origin.y + box.origin.y, box.size.width,
                   box.size.height};
}

/* Only with GTK_A11Y=test. A check that fails gives the value that was found. */
static void add_accessible_name(JsonBuilder *json, GtkAccessible *widget)
{
    if (g_strcmp0(g_getenv("GTK_A11Y"), "test") != 0 ||
        !gtk_test_accessible_has_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL))
        return;
    g_autofree char *name =
        gtk_test_accessible_check_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, "\1");
    MEMBER(string, "name", name);
}

static void add_filters(JsonBuilder *json, WlWindow *window)
{
    if (wl_window_document(window))
        json_builder_add_value(json_builder_set_member_name(json, "filters"),
                               json_gvariant_serialize(wl_window_scene(window)->filters));
}

static void add_widget(JsonBuilder *json, GtkWidget *widget, int depth, graphene_point_t origin)
{
    if (!gtk_widget_get_mapped(widget) ||
        (GTK_IS_NATIVE(widget) && !find_origin(GTK_NATIVE(widget), &origin)))
        return;
    json_builder_begin_object(json);
    MEMBER(string, "type", G_OBJECT_TYPE_NAME(widget));
    MEMBER(string, "id", gtk_buildable_get_buildable_id(GTK_BUILDABLE(widget)));
    MEMBER(int, "depth", depth);
    MEMBER(boolean, "sensitive", gtk_widget_is_sensitive(widget));
    MEMBER(boolean, "focused", gtk_widget_has_focus(widget));
    add_box(json, "box", place_of(widget, origin));
    add_accessible_name(json, GTK_ACCESSIBLE(widget));
    if (GTK_IS_BUTTON(widget))
        MEMBER(string, "icon", gtk_button_get_icon_name(GTK_BUTTON(widget)));
    if (GTK_IS_LABEL(widget) && gtk_label_get_use_markup(GTK_LABEL(widget)))
        add_monospace(json, GTK_LABEL(widget));
    if (GTK_IS_WINDOW(widget)) {
        MEMBER(boolean, "active", gtk_window_is_active(GTK_WINDOW(widget)));
        MEMBER(boolean, "modal", gtk_window_get_modal(GTK_WINDOW(widget)));
    }
    if (WL_IS_WINDOW(widget))
        add_filters(json, WL_WINDOW(widget));
    else if (GTK_IS_LABEL(widget))
        MEMBER(string, "text", gtk_label_get_text(GTK_LABEL(widget)));
    else if (GTK_IS_INSCRIPTION(widget))
        MEMBER(string, "inscription", gtk_inscription_get_text(GTK_INSCRIPTION(widget)));
    else if (GTK_IS_EDITABLE(widget))
        MEMBER(string, "value", gtk_editable_get_text(GTK_EDITABLE(widget)));
    else if (GTK_IS_PROGRESS_BAR(widget))
        MEMBER(double, "fraction", gtk_progress_bar_get_fraction(GTK_PROGRESS_BAR(widget)));
    else if (GTK_IS_TEXT_VIEW(widget))
        add_text_view(json, GTK_TEXT_VIEW(widget));
    else if (WL_IS_TIMELINE(widget))
        add_timeline(json, WL_TIMELINE(widget));
    else if (WL_IS_EVENT_VIEW(widget))
        add_events(json, WL_EVENT_VIEW(widget));
    json_builder_end_object(json);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        add_widget(json, child, depth + 1, origin);
}

static void print_widgets(void)
{
    g_autoptr(JsonBuilder) json = json_builder_begin_array(json_builder_new());
    g_autoptr(GList) windows = gtk_window_list_toplevels();
    for (GList *window = windows; window; window = window->next)
        add_widget(json, window->data, 0, (graphene_point_t){0});
    g_autoptr(JsonNode) root = json_builder_get_root(json_builder_end_array(json));
    g_autofree char *text = json_to_string(root, FALSE);
    g_print("%s\n", text);
}

/* `frames` has, by window, the count of frames when the question came. */
static gboolean answer_after_frames(gpointer frames)
{
    g_autoptr(GList) windows = gtk_window_list_toplevels();
    for (GList *window = windows; window; window = window->next) {
        if (!gtk_widget_get_mapped(window->data))
            continue;
        GdkFrameClock *clock = gtk_widget_get_frame_clock(window->data);
        gpointer count = GSIZE_TO_POINTER(gdk_frame_clock_get_frame_counter(clock)), first;
        if (!g_hash_table_lookup_extended(frames, window->data, NULL, &first))
            g_hash_table_insert(frames, window->data, first = count);
        if (count == first) {
            gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
            return G_SOURCE_CONTINUE;
        }
    }
    print_widgets();
    return G_SOURCE_REMOVE;
}

/* The answer waits for the input that has been sent, and for a frame that lays out its effects. */
static gboolean on_question(int fd, GIOCondition condition, gpointer data)
{
    char byte;
    if (read(fd, &byte, 1) != 1)
        return G_SOURCE_REMOVE;
    gdk_display_sync(gdk_display_get_default());
    g_timeout_add_full(G_PRIORITY_LOW, 2, answer_after_frames, g_hash_table_new(NULL, NULL),
                       (GDestroyNotify)g_hash_table_unref);
    return G_SOURCE_CONTINUE;
}

int main(int argc, char **argv)
{
    /* At low priority, so that input and drawing that are due come first. */
    g_unix_fd_add_full(G_PRIORITY_LOW, STDIN_FILENO, G_IO_IN, on_question, NULL, NULL);
    return wl_application_run(argc, argv);
}
