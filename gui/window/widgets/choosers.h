/* The desktop's file dialogs. `chosen` is not called if one is cancelled or `owner` has gone. */
#pragma once

#include <gtk/gtk.h>

typedef void (*WlChosenFunc)(gpointer owner, const char *path);

/* The name of the file at `path`, with `ending` in place of its suffix. */
char *wl_name_after(const char *path, const char *ending);

/* `owner` is a GObject. */
void wl_choose_file_to_open(GtkWindow *parent, const char *title, WlChosenFunc chosen,
                            gpointer owner);
void wl_choose_folder(GtkWindow *parent, const char *title, WlChosenFunc chosen, gpointer owner);
void wl_choose_file_to_save(GtkWindow *parent, const char *title, const char *suggested_name,
                            WlChosenFunc chosen, gpointer owner);
