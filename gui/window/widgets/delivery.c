#include "widgets/delivery.h"

#include <glib/gi18n.h>

#include "background.h"
#include "widgets/widgets.h"

#define PROGRESS_INTERVAL_MS 200

typedef struct {
    AdwToastOverlay *toasts; /* Weak. */
    WlMaking making;
    gpointer order;
    char *path; /* NULL for the clipboard. */
    GBytes *picture;
    WlBackground *running;
    guint timer;
    AdwToast *toast; /* With the progress, once it takes a while. */
    GtkProgressBar *progress;
} Delivery;

static void say(const Delivery *delivery, const char *text)
{
    if (delivery->toasts)
        adw_toast_overlay_add_toast(delivery->toasts, wl_toast_new(text));
}

/* The toast's close button does this too, while the work goes on. */
static void hide_progress(Delivery *delivery)
{
    g_clear_handle_id(&delivery->timer, g_source_remove);
    if (delivery->toast)
        g_signal_handlers_disconnect_by_data(delivery->toast, delivery);
    g_clear_object(&delivery->toast);
}

static void stop(Delivery *delivery)
{
    g_autoptr(AdwToast) toast = delivery->toast ? g_object_ref(delivery->toast) : NULL;
    wl_background_cancel(&delivery->running);
    hide_progress(delivery);
    if (toast)
        adw_toast_dismiss(toast);
}

static void on_cancel(Delivery *delivery)
{
    wl_background_cancel(&delivery->running);
    hide_progress(delivery);
    say(delivery, _("Saving was cancelled"));
}

static void open_toast(Delivery *delivery)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    delivery->progress = g_object_new(GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, NULL);
    gtk_box_append(GTK_BOX(box), gtk_label_new(_("Saving…")));
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(delivery->progress));
    delivery->toast = g_object_new(ADW_TYPE_TOAST, "custom-title", box, "button-label",
                                   _("_Cancel"), "timeout", 0, NULL);
    g_signal_connect_swapped(delivery->toast, "button-clicked", G_CALLBACK(on_cancel), delivery);
    g_signal_connect_swapped(delivery->toast, "dismissed", G_CALLBACK(hide_progress), delivery);
    adw_toast_overlay_add_toast(delivery->toasts, g_object_ref(delivery->toast));
}

static gboolean show_progress(gpointer data)
{
    Delivery *delivery = data;
    if (!delivery->toast)
        open_toast(delivery);
    gtk_progress_bar_set_fraction(delivery->progress, wl_background_progress(delivery->running));
    return G_SOURCE_CONTINUE;
}

/* Returns what to say. */
static gpointer make(gpointer input, WlJob *job)
{
    Delivery *delivery = input;
    g_autoptr(GError) error = NULL;
    g_autofree char *name = delivery->path ? g_filename_display_basename(delivery->path) : NULL;
    if (delivery->making.stream) {
        char *text = delivery->making.stream(delivery->order, delivery->path, job, &error);
        return text ? text : g_strdup_printf(_("Cannot save %s: %s"), name, error->message);
    }
    g_autoptr(GBytes) bytes =
        delivery->making.make(delivery->order, delivery->making.format, &error);
    if (bytes && !delivery->path) {
        delivery->picture = g_steal_pointer(&bytes);
        return g_strdup(_("Figure copied"));
    }
    return bytes && wl_save_bytes(bytes, delivery->path, WL_REPLACE_ALL_BUT_INPUT, &error)
               ? g_strdup_printf(_("Saved %s"), name)
               : g_strdup(error->message);
}

static void finish(gpointer owner, gpointer text)
{
    Delivery *delivery = owner;
    if (delivery->picture) {
        g_autoptr(GdkContentProvider) image =
            gdk_content_provider_new_for_bytes("image/png", delivery->picture);
        gdk_clipboard_set_content(gdk_display_get_clipboard(gdk_display_get_default()), image);
    }
    stop(delivery);
    say(delivery, text);
    g_free(text);
}

static void free_delivery(gpointer data)
{
    Delivery *delivery = data;
    if (delivery->toasts)
        g_signal_handlers_disconnect_by_data(delivery->toasts, delivery);
    g_clear_weak_pointer(&delivery->toasts);
    g_clear_pointer(&delivery->picture, g_bytes_unref);
    delivery->making.free(delivery->order);
    g_free(delivery->path);
    g_free(delivery);
    g_application_release(g_application_get_default());
}

void wl_deliver(GtkWidget *origin, WlMaking making, gpointer order, const char *path)
{
    static const WlWork work = {make, finish, free_delivery, g_free};
    if (path)
        wl_format_of_path(path, &making.format);
    Delivery *delivery = g_new(Delivery, 1);
    *delivery = (Delivery){.making = making, .order = order, .path = g_strdup(path)};
    g_set_weak_pointer(&delivery->toasts,
                       ADW_TOAST_OVERLAY(gtk_widget_get_ancestor(origin, ADW_TYPE_TOAST_OVERLAY)));
    /* If the window closes, the file has still to be finished, or else removed. */
    g_application_hold(g_application_get_default());
    wl_background_start(&delivery->running, &work, delivery, delivery);
    if (making.stream && delivery->toasts) {
        delivery->timer = g_timeout_add(PROGRESS_INTERVAL_MS, show_progress, delivery);
        g_signal_connect_swapped(delivery->toasts, "unrealize", G_CALLBACK(stop), delivery);
    }
}
