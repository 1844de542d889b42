/*
 * The events as a list. GTK's own lists fail once rows times their height pass 2^31 pixels, so
 * this one draws a screenful, and its adjustment counts lines.
 */
#pragma once

#include <gtk/gtk.h>

#include "events/screenful.h"
#include "events/search.h"

#define WL_TYPE_EVENT_VIEW (wl_event_view_get_type())
G_DECLARE_FINAL_TYPE(WlEventView, wl_event_view, WL, EVENT_VIEW, GtkWidget)

/* The list with its scrollbar. */
GtkWidget *wl_event_list_new(WlDocument *document, WlSearch *search);
/* What was last drawn. */
const WlScreenful *wl_event_view_screenful(WlEventView *self);
/* How many of the listed events are selected, and the first one's place in the list. */
guint64 wl_event_view_selection(WlEventView *self, guint64 *first_line);
void wl_event_view_list_keys(void);
