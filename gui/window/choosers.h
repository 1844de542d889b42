/* The desktop's file dialogs. `chosen` is not called if one is cancelled or `owner` has gone. */
#pragma once

#include <gtk/gtk.h>

typedef void (*WlChosenFunc)(gpointer owner, const char *path);

/* `owner` is a GObject. */
void wl_choose_file_to_open(GtkWindow *parent, const char *title, WlChosenFunc chosen,
                            gpointer owner);
void wl_choose_file_to_save(GtkWindow *parent, const char *title, const char *suggested_name,
                            WlChosenFunc chosen, gpointer owner);
