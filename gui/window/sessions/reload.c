/* Reading the traces again, and offering to when a file changes. */
#include <glib/gi18n.h>

#include "readers/archive/path.h"
#include "shell/features.h"
#include "widgets/menus.h"

typedef struct {
    WlWindow *window;
    GPtrArray *monitors;
    AdwToast *offer; /* Weak. */
} Watch;

static void reload(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    WlSession *session = wl_session_of_scene(wl_window_scene(window));
    /* A trace that has only grown keeps its view and notes. */
    g_array_index(session->traces, WlSessionTrace, 0).n_events = 0;
    wl_window_open(window, wl_opening_new_reload(session));
}

static void forget_offer(Watch *watch)
{
    if (watch->offer)
        g_signal_handlers_disconnect_by_data(watch->offer, watch);
    g_clear_weak_pointer(&watch->offer);
}

static void on_file_changed(GFileMonitor *monitor, GFile *file, GFile *other,
                            GFileMonitorEvent event, Watch *watch)
{
    if (event != G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT || watch->offer)
        return;
    g_autofree char *name = g_filename_display_basename(g_file_peek_path(file));
    g_autofree char *text = g_strdup_printf(_("%s has changed"), name);
    g_set_weak_pointer(&watch->offer,
                       wl_window_offer(watch->window, text, _("_Reload"), "win.reload"));
    adw_toast_set_timeout(watch->offer, 0);
    g_signal_connect_swapped(watch->offer, "dismissed", G_CALLBACK(forget_offer), watch);
}

static void watch_file(Watch *watch, const char *path)
{
    g_autofree char *on_disk = wl_path_on_disk(path);
    g_autoptr(GFile) file = g_file_new_for_path(on_disk);
    GFileMonitor *monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL);
    if (!monitor)
        return;
    g_signal_connect(monitor, "changed", G_CALLBACK(on_file_changed), watch);
    g_ptr_array_add(watch->monitors, monitor);
}

static void watch_files(Watch *watch)
{
    const WlScene *scene = wl_window_scene(watch->window);
    if (watch->offer)
        adw_toast_dismiss(watch->offer);
    g_ptr_array_set_size(watch->monitors, 0);
    for (guint source = 0; source < scene->traces->len; source++) {
        watch_file(watch, wl_scene_trace_of(scene, source)->path);
        for (GStrv path = wl_scene_source(scene, source)->overlays; path && *path; path++)
            watch_file(watch, *path);
    }
}

static void stop_monitor(gpointer monitor)
{
    g_file_monitor_cancel(monitor);
    g_object_unref(monitor);
}

static void free_watch(gpointer watch)
{
    forget_offer(watch);
    g_ptr_array_unref(((Watch *)watch)->monitors);
    g_free(watch);
}

void wl_reload_install(WlWindow *window)
{
    static const GActionEntry entries[] = {{.name = "reload", .activate = reload}};
    static const WlKey keys[] = {{"<Control><Shift>r", "win.reload", N_("Reload the trace")}};
    static const WlMenuItem items[] = {{N_("Reloa_d"), "win.reload"}};
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    wl_window_add_keys(window, N_("General"), keys, G_N_ELEMENTS(keys));
    wl_menu_add_items(wl_window_menu(window, WL_MENU_FILE), items, G_N_ELEMENTS(items));

    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){window, g_ptr_array_new_with_free_func(stop_monitor), NULL};
    g_object_set_data_full(G_OBJECT(window), "watch", watch, free_watch);
    g_signal_connect_swapped(window, "document-changed", G_CALLBACK(watch_files), watch);
}
