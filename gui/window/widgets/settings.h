/* The user's preferences; data/ has their schema. */
#pragma once

#include <gtk/gtk.h>

GSettings *wl_settings_load(GError **error);
/* Those that the running application holds. */
GSettings *wl_settings(void);
/* Gives the window the size that the last one was closed with. */
void wl_settings_keep_size(GtkWindow *window);
