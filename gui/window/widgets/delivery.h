/* Making a file or a picture for the clipboard, off the main thread. A toast tells the result. */
#pragma once

#include <gtk/gtk.h>

#include "figures/output.h"

typedef struct {
    GBytes *(*make)(gconstpointer order, WlFormat format, GError **error); /* Runs in a thread. */
    GDestroyNotify free;
    WlFormat format; /* Unless the path's ending names another. */
} WlMaking;

/* Takes `order`. A NULL path means the clipboard. The toast goes to the overlay around `origin`. */
void wl_deliver(GtkWidget *origin, WlMaking making, gpointer order, const char *path);
