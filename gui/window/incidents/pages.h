/* The pages that answer "when, and why?". */
#pragma once

#include "shell/window.h"

GtkWidget *wl_incidents_page_new(WlDocument *document);
/* To the next incident, or the previous for a negative `direction`. */
void wl_incidents_page_step(GtkWidget *page, int direction);
GtkWidget *wl_why_page_new(WlDocument *document);
GtkWidget *wl_latency_page_new(WlDocument *document);
GtkWidget *wl_statistics_page_new(WlDocument *document);
/* Opens a window that holds the document's trace against the one at `path`. */
void wl_compare_window_open(WlWindow *parent, const char *path);
