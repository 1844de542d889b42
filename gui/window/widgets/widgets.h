/* Small jobs on widgets for which GTK 4.8 and libadwaita 1.2 have no call. */
#pragma once

#include <adwaita.h>

/* Gives each button below `root` that shows only an icon its tooltip as its accessible name. */
void wl_name_by_tooltips(GtkWidget *root);
void wl_set_css_class(GtkWidget *widget, const char *name, gboolean is_set);
/* Keeps each number in the label's present text on the line of its unit. */
void wl_label_hold_together(GtkLabel *label);
/* Sets plain text, and does that. */
void wl_label_set_prose(GtkLabel *label, const char *text);
void wl_box_clear(GtkBox *box);
void wl_list_box_clear(GtkListBox *list);
/*
 * How many of `total` rows a list that has `count` may have in the next frame. GTK makes widgets
 * for some 200 at once, however few are in view, which for a wide table takes half a second.
 */
guint wl_list_next_count(guint count, guint per_frame, guint total);
/* Without the white space around it. */
char *wl_entry_text(GtkEditable *entry);
/* With plain text. */
AdwToast *wl_toast_new(const char *text);
/* A signal with no arguments. */
void wl_class_add_signal(gpointer class, const char *name);
