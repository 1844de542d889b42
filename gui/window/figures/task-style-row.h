/*
 * A task's name and colour in a figure.
 *
 * Signal: "restyled"
 */
#pragma once

#include <adwaita.h>

#include "figures/figure.h"

#define WL_TYPE_TASK_STYLE_ROW (wl_task_style_row_get_type())
G_DECLARE_FINAL_TYPE(WlTaskStyleRow, wl_task_style_row, WL, TASK_STYLE_ROW, GtkListBoxRow)

/* It writes to `figure`, which must outlive it. */
GtkWidget *wl_task_style_row_new(WlFigure *figure, const WlTask *task);
