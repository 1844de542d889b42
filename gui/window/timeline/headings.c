#include "timeline/headings.h"

#include <math.h>

#include "arrange.h"

#define EDGE_REACH 3.0
#define DRAG_THRESHOLD 4.0
#define ARROW_WIDTH 28.0

typedef struct {
    WlTimeline *timeline;
    WlRowKey row; /* Not a pointer: a key may remove the row meanwhile. No kind if there is none. */
    gboolean resizes, has_moved;
    double start_y, start_height;
} Drag;

typedef struct {
    const WlRow *before; /* NULL for the end. */
    gboolean pinned;
    double y;
} Landing;

const WlPlacedRow *wl_heading_edge_at(const WlLayout *layout, double x, double y)
{
    const WlPlacedRow *placed = wl_layout_row_at(layout, y - EDGE_REACH);
    if (!placed || x >= layout->viewport.x || placed->row->collapsed)
        return NULL;
    return y >= placed->box.y + placed->box.height - EDGE_REACH ? placed : NULL;
}

static gboolean are_relatives(const WlRow *a, const WlRow *b)
{

    return a->source == b->source && a->id == b->id && a->kind->scope == b->kind->scope &&
           (a->kind->scope == WL_SCOPE_CPU || a->kind->scope == WL_SCOPE_TASK);
}

/* The gap nearest to `y`, but not one that would part another task's or CPU's rows. */
static Landing find_landing(const WlLayout *layout, const WlRow *dragged, double y)
{
    Landing landing = {NULL, y < layout->scrolling.y, 0};
    WlBox area = landing.pinned ? layout->pinned : layout->scrolling;
    const WlRow *previous = NULL;
    landing.y = area.y;
    for (guint i = 0; i < layout->rows->len && !landing.before; i++) {
        const WlPlacedRow *placed = &g_array_index(layout->rows, WlPlacedRow, i);
        if (placed->row->pinned != landing.pinned)
            continue;
        gboolean is_tied =
            previous && are_relatives(previous, placed->row) && !are_relatives(previous, dragged);
        if (y < placed->box.y + placed->box.height / 2 && !is_tied)
            landing.before = placed->row;
        landing.y = placed->box.y + (landing.before ? 0 : placed->box.height);
        previous = placed->row;
    }
    landing.y = CLAMP(landing.y, area.y, area.y + area.height);
    return landing;
}

static WlDocument *document_of(const Drag *drag)
{
    return wl_timeline_document(drag->timeline);
}

static const WlRow *dragged_row(const Drag *drag)
{
    return wl_scene_find_key(wl_document_scene(document_of(drag)), drag->row);
}

static void on_begin(GtkGestureDrag *gesture, double x, double y, Drag *drag)
{
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(drag->timeline, &layout);
    wl_timeline_to_layout(drag->timeline, &x, &y);
    const WlPlacedRow *edge = wl_heading_edge_at(&layout, x, y);
    const WlPlacedRow *placed = edge ? edge : wl_layout_row_at(&layout, y);
    *drag = (Drag){.timeline = drag->timeline, .resizes = edge != NULL, .start_y = y};
    if (!placed || x >= layout.viewport.x)
        return;
    drag->row = wl_row_key(placed->row);
    drag->start_height = placed->box.height;
    wl_document_select_row(document_of(drag), placed->row, TRUE);
}

static void on_update(GtkGestureDrag *gesture, double dx, double dy, Drag *drag)
{
    const WlRow *row = dragged_row(drag);
    if (!row || (!drag->has_moved && fabs(dy) < DRAG_THRESHOLD))
        return;
    drag->has_moved = TRUE;
    wl_timeline_to_layout(drag->timeline, &dx, &dy);
    if (drag->resizes) {
        wl_document_resize_row(document_of(drag), row, round(drag->start_height + dy));
        return;
    }
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(drag->timeline, &layout);
    gtk_widget_set_cursor_from_name(GTK_WIDGET(drag->timeline), "grabbing");
    wl_timeline_set_drop_line(drag->timeline, find_landing(&layout, row, drag->start_y + dy).y);
}

static void on_end(GtkGestureDrag *gesture, double dx, double dy, Drag *drag)
{
    const WlRow *row = dragged_row(drag);
    if (!drag->has_moved || drag->resizes)
        return;
    wl_timeline_set_drop_line(drag->timeline, -1);
    if (!row)
        return;
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(drag->timeline, &layout);
    wl_timeline_to_layout(drag->timeline, &dx, &dy);
    Landing landing = find_landing(&layout, row, drag->start_y + dy);
    wl_document_move_row(document_of(drag), row, landing.before, landing.pinned);
}

static void on_click(GtkGestureClick *gesture, int count, double x, double y, Drag *drag)
{
    const WlRow *row = dragged_row(drag);
    wl_timeline_to_layout(drag->timeline, &x, &y);
    if (!row || drag->has_moved || !(count == 2 || (row->collapsed && x < ARROW_WIDTH)))
        return;
    wl_document_toggle_collapsed(document_of(drag), row);
}

void wl_timeline_add_heading_input(WlTimeline *timeline)
{
    Drag *drag = g_new0(Drag, 1);
    drag->timeline = timeline;
    g_object_set_data_full(G_OBJECT(timeline), "heading-drag", drag, g_free);

    gpointer gesture = gtk_gesture_drag_new(), click = gtk_gesture_click_new();
    g_signal_connect(gesture, "drag-begin", G_CALLBACK(on_begin), drag);
    g_signal_connect(gesture, "drag-update", G_CALLBACK(on_update), drag);
    g_signal_connect(gesture, "drag-end", G_CALLBACK(on_end), drag);
    g_signal_connect(click, "released", G_CALLBACK(on_click), drag);
    gtk_widget_add_controller(GTK_WIDGET(timeline), gesture);
    gtk_widget_add_controller(GTK_WIDGET(timeline), click);
}
