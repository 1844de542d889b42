#pragma once

#include <gtk/gtk.h>

/* Gives each button below `root` that shows only an icon its tooltip as its accessible name. */
void wl_name_by_tooltips(GtkWidget *root);
