/* The pages that answer "when, and why?". */
#pragma once

#include "shell/window.h"

GtkWidget *wl_why_page_new(WlDocument *document);
GtkWidget *wl_latency_page_new(WlDocument *document);
GtkWidget *wl_statistics_page_new(WlDocument *document);
