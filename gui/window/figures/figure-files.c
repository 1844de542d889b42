#include "figures/figure-files.h"

#include "figures/report.h"
#include "widgets/choosers.h"
#include "widgets/delivery.h"

static GBytes *make_figure(gconstpointer figure, WlFormat format, GError **error)
{
    return wl_figure_encode(figure, format, error);
}

static GBytes *make_report(gconstpointer figure, WlFormat format, GError **error)
{
    return wl_report_encode(figure, &WL_DEFAULT_INCIDENT_OPTIONS, NULL, error);
}

void wl_deliver_file(WlWindow *window, WlFigure *figure, WlFormat format, const char *path)
{
    wl_deliver(GTK_WIDGET(wl_window_workspace(window)),
               (WlMaking){make_figure, NULL, (GDestroyNotify)wl_figure_free, format}, figure, path);
}

void wl_deliver_report(WlWindow *window, WlFigure *figure, const char *path)
{
    wl_deliver(GTK_WIDGET(wl_window_workspace(window)),
               (WlMaking){make_report, NULL, (GDestroyNotify)wl_figure_free, WL_FORMAT_PDF}, figure,
               path);
}

void wl_deliver_to_clipboard(WlWindow *window, WlFigure *figure)
{
    wl_deliver_file(window, figure, WL_FORMAT_PNG, NULL);
}

char *wl_suggest_file_name(const WlFigure *figure, const char *what, WlFormat format)
{
    if (figure->neutral)
        return g_strconcat(what, wl_format_suffix(format), NULL);
    g_autofree char *ending = g_strconcat("-", what, wl_format_suffix(format), NULL);
    return wl_name_after(figure->scene->trace->path, ending);
}
