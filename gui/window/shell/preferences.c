#include "shell/preferences.h"

#include "widgets/settings.h"

/* In the order of the row's list. */
static const char *const styles[] = {"system", "light", "dark"};

static gboolean show_style(GValue *selected, GVariant *style, gpointer unused)
{
    for (guint i = 0; i < G_N_ELEMENTS(styles); i++)
        if (g_str_equal(styles[i], g_variant_get_string(style, NULL)))
            g_value_set_uint(selected, i);
    return TRUE;
}

static GVariant *store_style(const GValue *selected, const GVariantType *type, gpointer unused)
{
    return g_variant_new_string(styles[MIN(g_value_get_uint(selected), G_N_ELEMENTS(styles) - 1)]);
}

void wl_preferences_open(GtkWindow *parent)
{
    static const char *const switches[] = {"resume", "snap-markers"};
    g_autoptr(GtkBuilder) builder =
        gtk_builder_new_from_resource(WL_RESOURCES "/shell/preferences.ui");
    g_settings_bind_with_mapping(wl_settings(), "style", gtk_builder_get_object(builder, "style"),
                                 "selected", G_SETTINGS_BIND_DEFAULT, show_style, store_style, NULL,
                                 NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(switches); i++)
        g_settings_bind(wl_settings(), switches[i], gtk_builder_get_object(builder, switches[i]),
                        "active", G_SETTINGS_BIND_DEFAULT);
    GtkWindow *window = GTK_WINDOW(gtk_builder_get_object(builder, "preferences"));
    gtk_window_set_transient_for(window, parent);
    gtk_window_present(window);
}
