/* Showing the drawing code's work in a widget, at the screen's resolution and in its theme. */
#pragma once

#include <adwaita.h>

#include "canvas.h"

/* Starts zeroed. The picture is kept until it is marked stale or the widget's size changes. */
typedef struct {
    WlCanvas *canvas;
    char *font;
    GdkTexture *texture;
    cairo_surface_t *surfaces[2]; /* That of the texture, and that of the one before. */
    const WlTheme *theme;
    gboolean stale;
    double zoom; /* Widget pixels to one of the picture's; 0 means 1. */
} WlPicture;

typedef void (*WlPaintFunc)(GtkWidget *widget, WlCanvas *canvas, WlBox bounds);

void wl_picture_clear(WlPicture *picture);
/* Keeps `zoom` to the size of the system's font. The picture must be part of the widget. */
void wl_picture_follow_text_size(WlPicture *picture, GtkWidget *widget);
void wl_picture_invalidate(WlPicture *picture, GtkWidget *widget);
void wl_picture_snapshot(WlPicture *picture, GtkWidget *widget, GtkSnapshot *snapshot,
                         WlPaintFunc paint);
