/* A figure set out from top to bottom: title, caption, rows or chart, legend and source. */
#pragma once

#include "figures/legend.h"

typedef struct {
    const WlFigure *figure;
    WlCanvas *canvas;
    WlTheme theme;
    WlLegend *legend; /* Or NULL. */
    double emphasis;  /* Multiplies the sizes of the title, the caption and the gaps. */
    guint grain;      /* Device pixels to a column of the rows. */
} WlSheet;

/* For use on one thread. `figure` must outlive the sheet. */
void wl_sheet_init(WlSheet *sheet, const WlFigure *figure);
void wl_sheet_clear(WlSheet *sheet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlSheet, wl_sheet_clear)
/* Goes on to another figure of the same trace, in which neutral names stay the same. */
void wl_sheet_turn_to(WlSheet *sheet, const WlFigure *figure);

/* Starts the canvas on a blank page, of a size in device pixels. */
void wl_sheet_begin(WlSheet *sheet, cairo_surface_t *surface, int width, int height, double scale);
/* The least, without margins. */
double wl_sheet_height(const WlSheet *sheet, double width);
void wl_sheet_paint(const WlSheet *sheet, WlBox box);
