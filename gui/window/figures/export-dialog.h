/* Choosing what a figure shows and how, beside a live preview. */
#pragma once

#include "figures/figure.h"
#include "shell/window.h"

typedef enum {
    WL_EXPORT_VIEW,
    WL_EXPORT_SELECTION,
    WL_EXPORT_INCIDENT,
    WL_EXPORT_CHART,
    WL_N_EXPORTS,
} WlExportSubject;

#define WL_TYPE_EXPORT_DIALOG (wl_export_dialog_get_type())
G_DECLARE_FINAL_TYPE(WlExportDialog, wl_export_dialog, WL, EXPORT_DIALOG, AdwWindow)

/* Starts from the style that was last used with the window's document. */
void wl_export_dialog_open(WlWindow *window, WlExportSubject subject);
/* The window's scene in that style, or at first in the window's own theme. */
WlFigure *wl_window_figure(WlWindow *window);
