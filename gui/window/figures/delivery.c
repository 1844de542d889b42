#include "figures/delivery.h"

#include <glib/gi18n.h>
#include <string.h>

#include "figures/report.h"

typedef struct {
    GWeakRef window;
    WlFigure *figure;
    WlFormat format;
    gboolean is_report;
    char *path; /* NULL for the clipboard. */
} Delivery;

static void free_delivery(gpointer data)
{
    Delivery *delivery = data;
    g_weak_ref_clear(&delivery->window);
    wl_figure_free(delivery->figure);
    g_free(delivery->path);
    g_free(delivery);
}

static void make(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
    const Delivery *delivery = data;
    GError *error = NULL;
    g_autoptr(GBytes) bytes =
        delivery->is_report
            ? wl_report_encode(delivery->figure, &WL_DEFAULT_INCIDENT_OPTIONS, NULL, &error)
            : wl_figure_encode(delivery->figure, delivery->format, &error);
    if (bytes && (!delivery->path || wl_write_bytes(bytes, delivery->path, &error)))
        g_task_return_pointer(task, g_steal_pointer(&bytes), (GDestroyNotify)g_bytes_unref);
    else
        g_task_return_error(task, error);
}

static void finish(GObject *application, GAsyncResult *result, gpointer data)
{
    Delivery *delivery = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = g_task_propagate_pointer(G_TASK(result), &error);
    g_autofree char *message = NULL;
    if (!bytes) {
        message = g_strdup(error->message);
    } else if (delivery->path) {
        g_autofree char *name = g_filename_display_basename(delivery->path);
        message = g_strdup_printf(_("Saved %s"), name);
    } else {
        g_autoptr(GdkContentProvider) image =
            gdk_content_provider_new_for_bytes("image/png", bytes);
        gdk_clipboard_set_content(gdk_display_get_clipboard(gdk_display_get_default()), image);
        message = g_strdup(_("Figure copied"));
    }
    g_autoptr(WlWindow) window = g_weak_ref_get(&delivery->window);
    if (window && wl_window_document(window))
        wl_window_toast(window, message);
    g_application_release(G_APPLICATION(application));
}

/* Unlike other background work, it outlasts both a later request and the window. */
static void start(WlWindow *window, Delivery order)
{
    Delivery *delivery = g_memdup2(&order, sizeof order);
    g_weak_ref_init(&delivery->window, window);
    GtkApplication *application = gtk_window_get_application(GTK_WINDOW(window));
    g_application_hold(G_APPLICATION(application));
    g_autoptr(GTask) task = g_task_new(application, NULL, finish, delivery);
    g_task_set_task_data(task, delivery, free_delivery);
    g_task_run_in_thread(task, make);
}

void wl_deliver_file(WlWindow *window, WlFigure *figure, WlFormat format, const char *path)
{
    wl_format_of_path(path, &format);
    start(window, (Delivery){.figure = figure, .format = format, .path = g_strdup(path)});
}

void wl_deliver_report(WlWindow *window, WlFigure *figure, const char *path)
{
    start(window, (Delivery){.figure = figure, .is_report = TRUE, .path = g_strdup(path)});
}

void wl_deliver_to_clipboard(WlWindow *window, WlFigure *figure)
{
    start(window, (Delivery){.figure = figure, .format = WL_FORMAT_PNG});
}

char *wl_suggest_file_name(const WlFigure *figure, const char *what, WlFormat format)
{
    if (figure->neutral)
        return g_strconcat(what, wl_format_suffix(format), NULL);
    g_autofree char *stem = g_filename_display_basename(figure->scene->trace->path);
    char *dot = strrchr(stem, '.');
    if (dot)
        *dot = '\0';
    return g_strconcat(stem, "-", what, wl_format_suffix(format), NULL);
}
