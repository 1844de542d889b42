#include "widgets/settings.h"

#include <glib/gi18n.h>

#include "base/error.h"
#include "base/program.h"

#define LARGEST_SIDE 16000

GSettings *wl_settings_load(GError **error)
{
    g_autofree char *path = wl_program_data_path("wakeline/gschemas.compiled");
    g_autofree char *folder = g_path_get_dirname(path);
    GSettingsSchemaSource *system = g_settings_schema_source_get_default();
    GSettingsSchemaSource *own =
        g_settings_schema_source_new_from_directory(folder, system, FALSE, NULL);
    g_autoptr(GSettingsSchema) schema =
        own || system ? g_settings_schema_source_lookup(own ? own : system, WL_APP_ID, TRUE) : NULL;
    g_clear_pointer(&own, g_settings_schema_source_unref);
    if (!schema) {
        wl_fail(error, WL_ERROR_NOT_FOUND, _("The installation is incomplete: %s is missing"),
                path);
        return NULL;
    }
    return g_settings_new_full(schema, NULL, NULL);
}

GSettings *wl_settings(void)
{
    return g_object_get_data(G_OBJECT(g_application_get_default()), "settings");
}

static gboolean save_size(GtkWindow *window)
{
    int width, height;
    gtk_window_get_default_size(window, &width, &height);
    g_settings_set(wl_settings(), "window-size", "(ii)", width, height);
    g_settings_set_boolean(wl_settings(), "window-maximized", gtk_window_is_maximized(window));
    return FALSE;
}

void wl_settings_keep_size(GtkWindow *window)
{
    int width, height;
    g_settings_get(wl_settings(), "window-size", "(ii)", &width, &height);
    gtk_window_set_default_size(window, CLAMP(width, 1, LARGEST_SIDE),
                                CLAMP(height, 1, LARGEST_SIDE));
    if (g_settings_get_boolean(wl_settings(), "window-maximized"))
        gtk_window_maximize(window);
    g_signal_connect(window, "close-request", G_CALLBACK(save_size), NULL);
}
