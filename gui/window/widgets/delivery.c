#include "widgets/delivery.h"

#include <glib/gi18n.h>

#include "widgets/widgets.h"

typedef struct {
    GWeakRef toasts;
    WlMaking making;
    gpointer order;
    char *path; /* NULL for the clipboard. */
} Delivery;

static void free_delivery(gpointer data)
{
    Delivery *delivery = data;
    g_weak_ref_clear(&delivery->toasts);
    delivery->making.free(delivery->order);
    g_free(delivery->path);
    g_free(delivery);
}

static void make(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
    const Delivery *delivery = data;
    GError *error = NULL;
    g_autoptr(GBytes) bytes =
        delivery->making.make(delivery->order, delivery->making.format, &error);
    if (bytes &&
        (!delivery->path || wl_save_bytes(bytes, delivery->path, WL_REPLACE_ALL_BUT_INPUT, &error)))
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
    g_autoptr(AdwToastOverlay) toasts = g_weak_ref_get(&delivery->toasts);
    if (toasts)
        adw_toast_overlay_add_toast(toasts, wl_toast_new(message));
    g_application_release(G_APPLICATION(application));
}

/* Unlike other background work, it outlasts both a later request and the window. */
void wl_deliver(GtkWidget *origin, WlMaking making, gpointer order, const char *path)
{
    if (path)
        wl_format_of_path(path, &making.format);
    Delivery *delivery = g_new(Delivery, 1);
    *delivery = (Delivery){.making = making, .order = order, .path = g_strdup(path)};
    g_weak_ref_init(&delivery->toasts, gtk_widget_get_ancestor(origin, ADW_TYPE_TOAST_OVERLAY));
    GApplication *application = g_application_get_default();
    g_application_hold(application);
    g_autoptr(GTask) task = g_task_new(application, NULL, finish, delivery);
    g_task_set_task_data(task, delivery, free_delivery);
    g_task_run_in_thread(task, make);
}
