/* What is wrong in a trace, and what changed since another. */
#pragma once

#include "incidents/problems.h"
#include "shell/window.h"

/* Of `pool`, or else of the document's trace. */
GtkWidget *wl_problems_page_new(WlDocument *document, const WlProblems *pool);
/* To the next problem or unfolded instance, or the previous for a negative `direction`. */
void wl_problems_page_step(GtkWidget *page, int direction);
/* Opens a window that holds the document's trace against the one at `path`. */
void wl_compare_window_open(WlWindow *parent, const char *path);
