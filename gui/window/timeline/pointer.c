#include "timeline/pointer.h"

#include <math.h>

#include "focus.h"
#include "landmarks.h"
#include "timeline/headings.h"
#include "timeline/menu.h"
#include "timeline/notes-strip.h"

#define DRAG_THRESHOLD 4.0
#define MARK_REACH 9.0
#define ZOOM_PER_NOTCH 1.35
#define PIXELS_PER_NOTCH 48.0
#define BUTTON_BACK 8
#define BUTTON_FORWARD 9

typedef enum {
    DRAG_NOTHING,
    DRAG_PAN,
    DRAG_SELECT,
    DRAG_MARK,
    DRAG_VIEW_BOX, /* In the overview. */
    DRAG_NEW_VIEW, /* Likewise. */
} DragKind;

typedef struct {
    WlTimeline *timeline;
    DragKind drag;
    gboolean has_moved;
    guint mark;
    double start_x, start_y, start_scroll;
    WlViewport start; /* Of the strip or rows where the drag began. */
    WlRange start_view;
    WlTime pinch_anchor;
} Pointer;

static WlDocument *document_of(const Pointer *pointer)
{
    return wl_timeline_document(pointer->timeline);
}

static const WlScene *scene_of(const Pointer *pointer)
{
    return wl_document_scene(document_of(pointer));
}

static GdkModifierType modifiers_of(gpointer controller)
{
    return gtk_event_controller_get_current_event_state(controller);
}

static gboolean find_mark(const WlScene *scene, const WlLayout *layout, double x, double y,
                          guint *mark)
{
    for (*mark = 0; wl_box_holds(layout->measure, x, y) && *mark < WL_N_MARKS; ++*mark)
        if (scene->marks[*mark] != WL_NO_TIME &&
            fabs(wl_viewport_x(&layout->viewport, scene->marks[*mark]) - x) <= MARK_REACH)
            return TRUE;
    return FALSE;
}

static DragKind choose_drag(Pointer *pointer, const WlLayout *layout, double x, double y,
                            gboolean shift)
{
    const WlScene *scene = scene_of(pointer);
    pointer->start = layout->viewport;
    if (x < layout->viewport.x)
        return DRAG_NOTHING;
    if (wl_box_holds(layout->overview, x, y)) {
        pointer->start = wl_layout_overview_viewport(layout, scene->trace);
        gboolean on_box = wl_range_length(scene->view) < wl_range_length(pointer->start.view) &&
                          x >= wl_viewport_x(&pointer->start, scene->view.from) - 3 &&
                          x <= wl_viewport_x(&pointer->start, scene->view.to) + 3;
        return on_box && !shift ? DRAG_VIEW_BOX : DRAG_NEW_VIEW;
    }
    if (find_mark(scene, layout, x, y, &pointer->mark))
        return DRAG_MARK;
    return shift || y < layout->pinned.y ? DRAG_SELECT : DRAG_PAN;
}

static void on_drag_begin(GtkGestureDrag *gesture, double x, double y, Pointer *pointer)
{
    wl_timeline_to_layout(pointer->timeline, &x, &y);
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(pointer->timeline, &layout);
    gtk_widget_grab_focus(GTK_WIDGET(pointer->timeline));
    pointer->drag =
        choose_drag(pointer, &layout, x, y, (modifiers_of(gesture) & GDK_SHIFT_MASK) != 0);
    pointer->has_moved = FALSE;
    pointer->start_x = x;
    pointer->start_y = y;
    pointer->start_view = scene_of(pointer)->view;
    pointer->start_scroll = gtk_adjustment_get_value(wl_timeline_scroll(pointer->timeline));
}

static void on_drag_update(GtkGestureDrag *gesture, double dx, double dy, Pointer *pointer)
{
    if (!pointer->has_moved && hypot(dx, dy) < DRAG_THRESHOLD)
        return;
    pointer->has_moved = TRUE;
    wl_timeline_to_layout(pointer->timeline, &dx, &dy);
    WlDocument *document = document_of(pointer);
    WlTime from = wl_viewport_time(&pointer->start, pointer->start_x);
    WlTime to = wl_viewport_time(&pointer->start, pointer->start_x + dx);
    WlRange swept = {MIN(from, to), MAX(from, to)}, whole = wl_scene_whole(scene_of(pointer));
    switch (pointer->drag) {
    case DRAG_PAN:
        gtk_widget_set_cursor_from_name(GTK_WIDGET(pointer->timeline), "grabbing");
        wl_document_glide_view(document, wl_range_shift(pointer->start_view, from - to));
        gtk_adjustment_set_value(wl_timeline_scroll(pointer->timeline), pointer->start_scroll - dy);
        break;
    case DRAG_SELECT:
        wl_document_set_selection(document, swept);
        break;
    case DRAG_MARK:
        wl_document_set_mark(document, pointer->mark,
                             wl_timeline_snapped_time(pointer->timeline, pointer->start_x + dx,
                                                      pointer->start_y + dy));
        break;
    case DRAG_VIEW_BOX:
        wl_document_glide_view(document, wl_range_shift(pointer->start_view, to - from));
        break;
    case DRAG_NEW_VIEW:
        wl_document_glide_view(document,
                               (WlRange){MAX(swept.from, whole.from), MIN(swept.to, whole.to)});
        break;
    default:
        break;
    }
}

static void on_drag_end(GtkGestureDrag *gesture, double dx, double dy, Pointer *pointer)
{
    gtk_widget_set_cursor(GTK_WIDGET(pointer->timeline), NULL);
}

static void click_rows(Pointer *pointer, const WlLayout *layout, int count, double x, double y)
{
    WlDocument *document = document_of(pointer);
    const WlScene *scene = scene_of(pointer);
    g_auto(WlHit) hit = WL_HIT_INIT;
    wl_layout_hit(layout, scene, x, y, &hit);
    WlTime time = wl_viewport_time(&layout->viewport, x);
    const WlPlacedRow *placed = wl_layout_row_at(layout, y);
    g_autoptr(WlExplanation) focus = wl_focus_of_hit(scene->trace, &hit);

    if (hit.task != WL_NO_TASK)
        wl_document_select_task(document, hit.task);
    /* Without scrolling, which would move the row away between the two clicks of a pair. */
    wl_document_select_row(document, placed ? placed->row : NULL, FALSE);
    if (focus && hit.is_point) {
        wl_document_go_to(document, focus);
    } else if (count == 2 && hit.span.from != WL_NO_TIME) {
        wl_document_set_mark(document, 0, hit.span.from);
        wl_document_set_mark(document, 1, hit.span.to);
    } else {
        wl_document_select_event_in(document, placed ? placed->row->source : 0, time,
                                    placed ? wl_cpu_of_row(scene, placed->row, time) : -1);
        if (focus)
            wl_document_set_focus(document, focus);
        if (focus && focus->subject.kind == WL_SUBJECT_SLEEP)
            wl_document_show_waker(document);
    }
}

static void on_released(GtkGestureClick *gesture, int count, double x, double y, Pointer *pointer)
{
    if (pointer->has_moved || pointer->drag == DRAG_NOTHING || pointer->drag == DRAG_MARK)
        return;
    WlDocument *document = document_of(pointer);
    const WlScene *scene = scene_of(pointer);
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(pointer->timeline, &layout);
    wl_timeline_to_layout(pointer->timeline, &x, &y);
    WlTime time = wl_viewport_time(&pointer->start, x);
    int note = wl_notes_strip_find(scene, &layout, x, y);
    if (wl_box_holds(layout.overview, x, y))
        wl_document_set_view(document,
                             wl_range_shift(scene->view, time - wl_range_middle(scene->view)));
    else if (note >= 0)
        gtk_widget_activate_action(GTK_WIDGET(pointer->timeline), "win.edit-note", "u", note);
    else if (y < layout.pinned.y)
        wl_document_set_mark(document, scene->marks[0] != WL_NO_TIME,
                             wl_timeline_snapped_time(pointer->timeline, x, y));
    else
        click_rows(pointer, &layout, count, x, y);
}

/* Not at the press: see wl_menu_pop_up(). */
static void on_secondary_released(GtkGestureClick *gesture, int count, double x, double y,
                                  Pointer *pointer)
{
    gtk_widget_grab_focus(GTK_WIDGET(pointer->timeline));
    wl_timeline_to_layout(pointer->timeline, &x, &y);
    wl_timeline_show_menu(pointer->timeline, x, y);
}

static void on_side_button(GtkGestureSingle *gesture, int count, double x, double y,
                           Pointer *pointer)
{
    wl_document_step_history(document_of(pointer),
                             gtk_gesture_single_get_button(gesture) == BUTTON_BACK ? -1 : 1);
}

static gboolean on_scroll(GtkEventControllerScroll *controller, double dx, double dy,
                          Pointer *pointer)
{
    WlDocument *document = document_of(pointer);
    const WlScene *scene = scene_of(pointer);
    GdkModifierType modifiers = modifiers_of(controller);
    if (gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL) {
        dx *= PIXELS_PER_NOTCH;
        dy *= PIXELS_PER_NOTCH;
    }
    if (modifiers & GDK_CONTROL_MASK) {
        wl_document_glide_view(document,
                               wl_view_zoom_within(wl_scene_whole(scene), scene->view,
                                                   pow(ZOOM_PER_NOTCH, dy / PIXELS_PER_NOTCH),
                                                   wl_timeline_anchor(pointer->timeline)));
        return TRUE;
    }
    if (modifiers & GDK_SHIFT_MASK) {
        dx += dy;
        dy = 0;
    }
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(pointer->timeline, &layout);
    wl_document_glide_view(
        document, wl_range_shift(scene->view, wl_viewport_duration(&layout.viewport, 2 * dx)));
    GtkAdjustment *scroll = wl_timeline_scroll(pointer->timeline);
    gtk_adjustment_set_value(scroll, gtk_adjustment_get_value(scroll) + dy);
    return TRUE;
}

static void on_pinch_begin(GtkGesture *gesture, GdkEventSequence *sequence, Pointer *pointer)
{
    double x, y;
    if (gtk_gesture_get_bounding_box_center(gesture, &x, &y)) {
        wl_timeline_to_layout(pointer->timeline, &x, &y);
        wl_timeline_set_pointer(pointer->timeline, x, y);
    }
    pointer->drag = DRAG_NOTHING;
    pointer->start_view = scene_of(pointer)->view;
    pointer->pinch_anchor = wl_timeline_anchor(pointer->timeline);
}

static void on_pinch(GtkGestureZoom *gesture, double scale, Pointer *pointer)
{
    if (scale > 0)
        wl_document_glide_view(document_of(pointer),
                               wl_view_zoom_within(wl_scene_whole(scene_of(pointer)),
                                                   pointer->start_view, 1 / scale,
                                                   pointer->pinch_anchor));
}

static void on_motion(GtkEventControllerMotion *controller, double x, double y, Pointer *pointer)
{
    wl_timeline_to_layout(pointer->timeline, &x, &y);
    wl_timeline_set_pointer(pointer->timeline, x, y);
    if (modifiers_of(controller) & GDK_BUTTON1_MASK)
        return;
    g_auto(WlLayout) layout = {0};
    g_auto(WlHit) hit = WL_HIT_INIT;
    guint mark;
    wl_timeline_lay_out(pointer->timeline, &layout);
    wl_layout_hit(&layout, scene_of(pointer), x, y, &hit);
    const char *cursor = NULL;
    if (find_mark(scene_of(pointer), &layout, x, y, &mark))
        cursor = "ew-resize";
    else if (wl_heading_edge_at(&layout, x, y))
        cursor = "ns-resize";
    else if (hit.is_wait || wl_notes_strip_find(scene_of(pointer), &layout, x, y) >= 0)
        cursor = "pointer";
    else if (x >= layout.viewport.x && y < layout.pinned.y)
        cursor = "text";
    gtk_widget_set_cursor_from_name(GTK_WIDGET(pointer->timeline), cursor);
}

static void on_leave(GtkEventControllerMotion *controller, Pointer *pointer)
{
    wl_timeline_set_pointer(pointer->timeline, -1, -1);
}

static gpointer add(Pointer *pointer, gpointer controller)
{
    gtk_widget_add_controller(GTK_WIDGET(pointer->timeline), controller);
    return controller;
}

void wl_timeline_add_pointer_input(WlTimeline *timeline)
{
    Pointer *pointer = g_new0(Pointer, 1);
    pointer->timeline = timeline;
    g_object_set_data_full(G_OBJECT(timeline), "pointer", pointer, g_free);

    gpointer drag = add(pointer, gtk_gesture_drag_new());
    g_signal_connect(drag, "drag-begin", G_CALLBACK(on_drag_begin), pointer);
    g_signal_connect(drag, "drag-update", G_CALLBACK(on_drag_update), pointer);
    g_signal_connect(drag, "drag-end", G_CALLBACK(on_drag_end), pointer);
    g_signal_connect(add(pointer, gtk_gesture_click_new()), "released", G_CALLBACK(on_released),
                     pointer);

    gpointer secondary = add(pointer, gtk_gesture_click_new());
    gtk_gesture_single_set_button(secondary, GDK_BUTTON_SECONDARY);
    g_signal_connect(secondary, "released", G_CALLBACK(on_secondary_released), pointer);

    for (guint button = BUTTON_BACK; button <= BUTTON_FORWARD; button++) {
        gpointer side = add(pointer, gtk_gesture_click_new());
        gtk_gesture_single_set_button(side, button);
        g_signal_connect(side, "pressed", G_CALLBACK(on_side_button), pointer);
    }

    gpointer pinch = add(pointer, gtk_gesture_zoom_new());
    g_signal_connect(pinch, "begin", G_CALLBACK(on_pinch_begin), pointer);
    g_signal_connect(pinch, "scale-changed", G_CALLBACK(on_pinch), pointer);

    gpointer motion = add(pointer, gtk_event_controller_motion_new());
    g_signal_connect(motion, "enter", G_CALLBACK(on_motion), pointer);
    g_signal_connect(motion, "motion", G_CALLBACK(on_motion), pointer);
    g_signal_connect(motion, "leave", G_CALLBACK(on_leave), pointer);
    g_signal_connect(
        add(pointer, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES)),
        "scroll", G_CALLBACK(on_scroll), pointer);
}
