#include "widgets/appearance.h"

#include <math.h>

#define USUAL_POINTS 11.0
#define USUAL_DPI (96.0 * 1024)

double wl_text_zoom(GtkWidget *widget)
{
    g_autofree char *name = NULL;
    int dpi;
    g_object_get(gtk_widget_get_settings(widget), "gtk-font-name", &name, "gtk-xft-dpi", &dpi,
                 NULL);
    g_autoptr(PangoFontDescription) font = pango_font_description_from_string(name ? name : "");
    double points = (double)pango_font_description_get_size(font) / PANGO_SCALE;
    double zoom = MAX(points / USUAL_POINTS, 1) * (dpi > 0 ? dpi / USUAL_DPI : 1);
    return CLAMP(floor(zoom * 4 + 0.25) / 4, 1, 2);
}

const WlTheme *wl_current_theme(void)
{
    return wl_theme_find(adw_style_manager_get_dark(adw_style_manager_get_default()) ? "dark"
                                                                                     : "light");
}

void wl_follow_theme(GtkWidget *widget)
{
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(gtk_widget_queue_draw), widget, G_CONNECT_SWAPPED);
}

GdkRGBA wl_color_to_rgba(WlColor color)
{
    return (GdkRGBA){(color >> 24) / 255.0f, (color >> 16 & 255) / 255.0f,
                     (color >> 8 & 255) / 255.0f, (color & 255) / 255.0f};
}
