#include "timeline/timeline.h"

#include <glib/gi18n.h>

#include "landmarks.h"
#include "paint.h"
#include "palette.h"
#include "timeline/description.h"
#include "timeline/headings.h"
#include "timeline/notes-strip.h"
#include "timeline/pointer.h"
#include "widgets/appearance.h"
#include "widgets/picture.h"
#include "widgets/settings.h"
#include "widgets/stack-reading.h"

#define SNAP_REACH 5.0

struct _WlTimeline {
    GtkWidget parent;
    WlDocument *document;
    WlBackground *reading; /* The stacks that the focus's description needs. */
    GtkAdjustment *scroll;
    WlPicture picture;
    double pointer_x, pointer_y, drop_line;
    gboolean must_reveal, must_reveal_selected;
};

G_DEFINE_FINAL_TYPE(WlTimeline, wl_timeline, GTK_TYPE_WIDGET)

WlDocument *wl_timeline_document(WlTimeline *self)
{
    return self->document;
}

GtkAdjustment *wl_timeline_scroll(WlTimeline *self)
{
    return self->scroll;
}

void wl_timeline_lay_out(WlTimeline *self, WlLayout *layout)
{
    GtkWidget *widget = GTK_WIDGET(self);
    const WlScene *scene = wl_document_scene(self->document);
    WlBox bounds = {0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget)};
    wl_timeline_to_layout(self, &bounds.width, &bounds.height);
    WlLayoutOptions options = {TRUE, WL_HEADING_WIDTH, (int)gtk_adjustment_get_value(self->scroll),
                               scene->notes->len > 0 ? WL_NOTES_STRIP_HEIGHT : 0};
    wl_layout_init(layout, scene, bounds, options);
}

int wl_timeline_natural_height(WlTimeline *self)
{
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(self, &layout);
    return (int)MIN(layout.natural_height * self->picture.zoom + 1, G_MAXINT16);
}

double wl_timeline_zoom(WlTimeline *self)
{
    return self->picture.zoom;
}

void wl_timeline_to_layout(WlTimeline *self, double *x, double *y)
{
    *x /= self->picture.zoom;
    *y /= self->picture.zoom;
}

void wl_timeline_set_pointer(WlTimeline *self, double x, double y)
{
    self->pointer_x = x;
    self->pointer_y = y;
}

WlTime wl_timeline_anchor(WlTimeline *self)
{
    const WlScene *scene = wl_document_scene(self->document);
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(self, &layout);
    if (self->pointer_x >= layout.viewport.x && self->pointer_y >= layout.ruler.y)
        return wl_viewport_time(&layout.viewport, self->pointer_x);
    if (scene->cursor >= scene->view.from && scene->cursor <= scene->view.to)
        return scene->cursor;
    return wl_range_middle(scene->view);
}

WlTime wl_timeline_snapped_time(WlTimeline *self, double x, double y)
{
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(self, &layout);
    WlTime time = wl_viewport_time(&layout.viewport, x);
    if (!g_settings_get_boolean(wl_settings(), "snap-markers"))
        return time;
    const WlPlacedRow *placed = wl_layout_row_at(&layout, y);
    return wl_snap_time(wl_document_scene(self->document), placed ? placed->row : NULL, time,
                        wl_viewport_duration(&layout.viewport, SNAP_REACH));
}

WlTime wl_timeline_snapped_anchor(WlTimeline *self)
{
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(self, &layout);
    if (self->pointer_x >= layout.viewport.x && self->pointer_y >= layout.ruler.y)
        return wl_timeline_snapped_time(self, self->pointer_x, self->pointer_y);
    return wl_timeline_anchor(self);
}

static void redraw(WlTimeline *self)
{
    wl_picture_invalidate(&self->picture, GTK_WIDGET(self));
}

void wl_timeline_set_drop_line(WlTimeline *self, double y)
{
    self->drop_line = y;
    redraw(self);
}

/* Brings in the task's row, a path just above it, and all that follow it, as far as they fit. */
static double scroll_to_reveal(WlTimeline *self, const WlLayout *layout, double scroll)
{
    const WlPlacedRow *placed =
        wl_layout_find(layout, &wl_task_row, wl_document_revealed_task(self->document));
    if (!placed || placed->row->pinned)
        return scroll;
    const WlPlacedRow *path = wl_layout_find(layout, &wl_path_row, 0);
    if (path && (path + 1 == placed || (path + 2 == placed && path[1].row->transient)) &&
        !path->row->pinned)
        placed = path;
    double top = placed->box.y - layout->scrolling.y + (int)scroll;
    double wanted = MIN(top, MAX(scroll, layout->content_height - layout->scrolling.height));

    /* An explanation's CPU stays whole too, if the tasks still fit below it. */
    const WlExplanation *focus = wl_document_scene(self->document)->focus;
    const WlPlacedRow *cpu = focus ? wl_layout_find(layout, &wl_cpu_row, focus->cpu) : NULL;
    if (!cpu || cpu->row->pinned)
        return wanted;
    double bottom = 0;
    for (guint i = 0; i < layout->rows->len; i++) {
        const WlPlacedRow *other = &g_array_index(layout->rows, WlPlacedRow, i);
        if (wl_row_primary_task(other->row) != WL_NO_TASK)
            bottom = MAX(bottom, other->box.y + other->box.height);
    }
    if (bottom - cpu->box.y > layout->scrolling.height)
        return wanted;
    return MIN(wanted, cpu->box.y - layout->scrolling.y + (int)scroll);
}

static const WlPlacedRow *find_selected(const WlLayout *layout)
{
    for (guint i = 0; i < layout->rows->len; i++)
        if (g_array_index(layout->rows, WlPlacedRow, i).row->selected)
            return &g_array_index(layout->rows, WlPlacedRow, i);
    return NULL;
}

static double scroll_to_selected(const WlLayout *layout, double scroll)
{
    const WlPlacedRow *placed = find_selected(layout);
    if (!placed || placed->row->pinned)
        return scroll;
    double top = placed->box.y - layout->scrolling.y + (int)scroll;
    /* A trace's band goes to the top, so that its rows show too. */
    if (placed->row->kind == &wl_trace_row)
        return top;
    return MIN(top, MAX(scroll, top + placed->box.height - layout->scrolling.height));
}

/* Before the first allocation, what is to be revealed has to wait. */
static void fit_scroll(WlTimeline *self)
{
    if (gtk_widget_get_height(GTK_WIDGET(self)) == 0)
        return;
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(self, &layout);
    double scroll = gtk_adjustment_get_value(self->scroll), page = layout.scrolling.height;
    if (self->must_reveal)
        scroll = scroll_to_reveal(self, &layout, scroll);
    else if (self->must_reveal_selected)
        scroll = scroll_to_selected(&layout, scroll);
    self->must_reveal = self->must_reveal_selected = FALSE;
    gtk_adjustment_configure(self->scroll, scroll, 0, MAX(layout.content_height, page), 40,
                             page * 0.9, page);
}

/* Screen readers speak a change in the name of what has the focus. */
static void announce(WlTimeline *self, WlChange what)
{
    g_autofree char *description = wl_describe_change(self->document, what);
    if (description)
        gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                       description, -1);
}

static void announce_focus(gpointer self)
{
    announce(self, WL_CHANGE_FOCUS);
}

static void on_changed(WlTimeline *self, WlChange what)
{
    self->must_reveal |= (what & WL_CHANGE_REVEAL) != 0;
    self->must_reveal_selected |= (what & WL_CHANGE_SELECTED_ROW) != 0;
    if (what & (WL_CHANGE_ROWS | WL_CHANGE_REVEAL | WL_CHANGE_SELECTED_ROW | WL_CHANGE_NOTES))
        fit_scroll(self);
    /* What a key has led to must not be talked over. */
    if (what & WL_CHANGE_MESSAGE)
        wl_background_cancel(&self->reading);
    if (what & WL_CHANGE_FOCUS)
        wl_await_stacks(&self->reading, wl_document_scene(self->document)->focus, announce_focus,
                        self);
    if (!(what & WL_CHANGE_FOCUS) || !wl_document_scene(self->document)->focus)
        announce(self, what);
    redraw(self);
}

void wl_timeline_set_document(WlTimeline *self, WlDocument *document)
{
    self->document = g_object_ref(document);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
}

static void wl_timeline_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    fit_scroll(WL_TIMELINE(widget));
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        gtk_popover_present(GTK_POPOVER(child));
}

static void paint_selected_row(WlCanvas *canvas, const WlLayout *layout)
{
    const WlPlacedRow *placed = find_selected(layout);
    if (!placed)
        return;
    WlPixelBox outer = wl_canvas_clip(canvas, wl_layout_area_of(layout, placed));
    WlBox box = placed->heading;
    box.height -= 1;
    wl_canvas_fill(canvas, box, wl_color_fade(canvas->theme->marker, 0.12));
    box.width = 3;
    wl_canvas_fill(canvas, box, canvas->theme->marker);
    wl_canvas_unclip(canvas, outer);
}

static void paint(GtkWidget *widget, WlCanvas *canvas, WlBox bounds)
{
    WlTimeline *self = WL_TIMELINE(widget);
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(self, &layout);
    const WlTheme *plain = canvas->theme;
    g_auto(WlTheme) theme = wl_scene_theme(wl_document_scene(self->document), plain);
    canvas->theme = &theme;
    wl_paint(canvas, wl_document_scene(self->document), &layout);
    canvas->theme = plain;
    wl_notes_strip_paint(canvas, wl_document_scene(self->document), &layout);
    paint_selected_row(canvas, &layout);
    if (layout.pinned.height > 0 && gtk_adjustment_get_value(self->scroll) > 0)
        wl_canvas_fill(canvas, (WlBox){0, layout.scrolling.y - 1, bounds.width, 2},
                       wl_color_fade(canvas->theme->text, 0.14));
    if (self->drop_line >= 0)
        wl_canvas_fill(canvas, (WlBox){0, self->drop_line - 1, bounds.width, 2},
                       canvas->theme->marker);
}

static void wl_timeline_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    wl_picture_snapshot(&WL_TIMELINE(widget)->picture, widget, snapshot, paint);
}

static gboolean wl_timeline_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                          GtkTooltip *tooltip)
{
    WlTimeline *self = WL_TIMELINE(widget);
    g_auto(WlLayout) layout = {0};
    g_auto(WlHit) hit = WL_HIT_INIT;
    wl_timeline_lay_out(self, &layout);
    const WlScene *scene = wl_document_scene(self->document);
    double layout_x = x, layout_y = y;
    wl_timeline_to_layout(self, &layout_x, &layout_y);
    wl_layout_hit(&layout, scene, layout_x, layout_y, &hit);
    int note = wl_notes_strip_find(scene, &layout, layout_x, layout_y);
    if (note >= 0) {
        hit.title = g_strdup(g_array_index(scene->notes, WlNote, note).text);
        hit.text = wl_describe_range(scene->trace, g_array_index(scene->notes, WlNote, note).range);
    }
    if (by_keyboard || !hit.title)
        return FALSE;
    g_autofree char *markup =
        g_markup_printf_escaped("<b>%s</b>\n%s", hit.title, hit.text ? hit.text : "");
    gtk_tooltip_set_markup(tooltip, markup);
    gtk_tooltip_set_tip_area(tooltip, &(GdkRectangle){x - 12, y - 12, 24, 24});
    return TRUE;
}

static void wl_timeline_dispose(GObject *object)
{
    WlTimeline *self = WL_TIMELINE(object);
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(self)));)
        gtk_widget_unparent(child);
    wl_picture_clear(&self->picture);
    g_clear_object(&self->scroll);
    wl_background_cancel(&self->reading);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_timeline_parent_class)->dispose(object);
}

static void wl_timeline_class_init(WlTimelineClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_timeline_dispose;
    widget_class->size_allocate = wl_timeline_size_allocate;
    widget_class->snapshot = wl_timeline_snapshot;
    widget_class->query_tooltip = wl_timeline_query_tooltip;
    g_signal_new("populate-menu", WL_TYPE_TIMELINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 3, G_TYPE_MENU, G_TYPE_POINTER, G_TYPE_POINTER);
    gtk_widget_class_set_css_name(widget_class, "timeline");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void wl_timeline_init(WlTimeline *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    self->pointer_x = self->drop_line = -1;
    wl_picture_follow_text_size(&self->picture, widget);
    self->scroll = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0));
    g_signal_connect_object(self->scroll, "value-changed", G_CALLBACK(redraw), self,
                            G_CONNECT_SWAPPED);
    gtk_widget_set_focusable(widget, TRUE);
    gtk_widget_set_has_tooltip(widget, TRUE);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Timeline"), -1);
    wl_follow_theme(widget);
    wl_timeline_add_pointer_input(self);
    wl_timeline_add_heading_input(self);
}
