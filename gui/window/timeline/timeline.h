/*
 * The widget that shows a document's scene. pointer.c gives it its mouse and touch input.
 *
 * Signal: "populate-menu" (GMenu *menu, const WlHit *hit, const WlRow *row or NULL)
 */
#pragma once

#include <gtk/gtk.h>

#include "document.h"
#include "layout.h"

#define WL_TYPE_TIMELINE (wl_timeline_get_type())
G_DECLARE_FINAL_TYPE(WlTimeline, wl_timeline, WL, TIMELINE, GtkWidget)

void wl_timeline_set_document(WlTimeline *self, WlDocument *document);
WlDocument *wl_timeline_document(WlTimeline *self);
/* How far the rows are scrolled, in pixels. */
/* That its rows need, in the widget's pixels. */
int wl_timeline_natural_height(WlTimeline *self);
GtkAdjustment *wl_timeline_scroll(WlTimeline *self);
/* Fills in `layout` for the present size; the caller clears it. */
void wl_timeline_lay_out(WlTimeline *self, WlLayout *layout);
/* With large text, one of the layout's pixels is this many of the widget's. */
double wl_timeline_zoom(WlTimeline *self);
void wl_timeline_to_layout(WlTimeline *self, double *x, double *y);
/* The line that shows where a dragged row will land; negative for none. */
void wl_timeline_set_drop_line(WlTimeline *self, double y);

/* Where the pointer is; pass a negative x once it has left. */
void wl_timeline_set_pointer(WlTimeline *self, double x, double y);
/* The time under the pointer; failing that the selected event's, or the middle of the view. */
WlTime wl_timeline_anchor(WlTimeline *self);
/* That time, or the one at x, y, moved to an event nearby unless the user has turned this off. */
WlTime wl_timeline_snapped_anchor(WlTimeline *self);
WlTime wl_timeline_snapped_time(WlTimeline *self, double x, double y);
