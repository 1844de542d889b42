/*
 * The one way in which the window saves a figure, a table or events, or copies a picture: in the
 * background, with a toast that tells the result.
 */
#pragma once

#include <gtk/gtk.h>

#include "figures/output.h"

/* Either `make` or `stream` is set. They run in a thread. */
typedef struct {
    /* The work outlasts the window. */
    GBytes *(*make)(gconstpointer order, WlFormat format, GError **error);
    /* For what may take long: shows progress, and stops with the window. Returns what to say. */
    char *(*stream)(gconstpointer order, const char *path, WlJob *job, GError **error);
    GDestroyNotify free;
    WlFormat format; /* Unless the path's ending names another. */
} WlMaking;

/* Takes `order`. A NULL path means the clipboard. The toast goes to the overlay around `origin`. */
void wl_deliver(GtkWidget *origin, WlMaking making, gpointer order, const char *path);
