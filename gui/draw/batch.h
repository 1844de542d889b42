/*
 * Boxes and dots bound for a vector file, held back so that those of one colour become one path.
 * Alone, each would cost an SVG some 200 bytes. Places are in device pixels.
 */
#pragma once

#include "canvas.h"

typedef struct WlBatch WlBatch;

WlBatch *wl_batch_new(int width);
void wl_batch_free(WlBatch *batch);
void wl_batch_add_box(WlBatch *batch, WlPixelBox box, WlColor color);
void wl_batch_add_dot(WlBatch *batch, double x, double y, double radius, WlColor color);
/* Leaves the state and the path of `cr` as they were. */
void wl_batch_flush(WlBatch *batch, cairo_t *cr);
