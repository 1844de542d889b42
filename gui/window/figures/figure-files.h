/* Figures on their way to a file or the clipboard. */
#pragma once

#include "figures/output.h"
#include "shell/window.h"

/* Each takes `figure`. The path's suffix, if it has a known one, wins over `format`. */
void wl_deliver_file(WlWindow *window, WlFigure *figure, WlFormat format, const char *path);
void wl_deliver_report(WlWindow *window, WlFigure *figure, const char *path);
void wl_deliver_to_clipboard(WlWindow *window, WlFigure *figure);
/* The trace's name, with `what` and the format's suffix in place of its own. */
char *wl_suggest_file_name(const WlFigure *figure, const char *what, WlFormat format);
