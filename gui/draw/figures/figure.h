/* A scene as a file. */
#pragma once

#include "scene.h"

#define WL_MIN_FIGURE_SIDE 200
#define WL_MAX_FIGURE_SIDE 16384

typedef struct {
    int width, height; /* Pixels. A height of 0 fits the rows. */
    const WlTheme *theme;
} WlFigure;

/* The file appears whole or not at all. Rows are stretched or squeezed to fill the height. */
gboolean wl_figure_write_png(const WlFigure *figure, WlScene *scene, const char *path,
                             GError **error);
