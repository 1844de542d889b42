/* Recently opened traces, kept in the desktop's own list. */
#pragma once

#include <gtk/gtk.h>

void wl_recent_add(const char *path);
/* Paths, the latest first. */
GStrv wl_recent_list(guint most);
/* The folder of `path` for people to read, with ~ for home. */
char *wl_folder_label(const char *path);
