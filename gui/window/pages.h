#pragma once

#include <gtk/gtk.h>

#include "document.h"

/* Fills the stacks beside and below the timeline with the pages that suit the trace. */
void wl_add_pages(WlDocument *document, GtkStack *side, GtkStack *bottom);
