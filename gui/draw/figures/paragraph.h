/* Text of any size that wraps: titles, captions and call-outs. */
#pragma once

#include "canvas.h"

typedef struct {
    double size;
    gboolean bold;
    /* It may hold any bytes and any real name, and runs in the direction of its own script. */
    gboolean is_users;
} WlType;

/* Show it with wl_canvas_show(). */
PangoLayout *wl_paragraph_new(WlCanvas *canvas, const char *text, WlType type, double width);
double wl_paragraph_width(PangoLayout *paragraph);
/* 0 for the empty text. */
double wl_paragraph_height(PangoLayout *paragraph);
/* Lines break neither in "58.8 ms" or "RT 50", nor at the hyphen in a task's name. */
PangoAttrList *wl_hold_together(const char *text);
