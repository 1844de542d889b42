/* Keys are declared once: the same table binds them and lists them in the shortcuts window. */
#pragma once

#include <gtk/gtk.h>

typedef struct {
    const char *keys;   /* Alternatives, as in "<Control>f slash". The first two are listed. */
    const char *action; /* With its target, as in "view.pan(-1)". */
    const char *title;  /* Untranslated; NULL to leave it out of the list. */
} WlKey;

/* The keys work while the focus is inside `widget`, unless the focused widget uses them itself. */
GtkEventController *wl_keys_bind(GtkWidget *widget, const WlKey *keys, gsize count);
/* `group` is untranslated. The table must be static. Listing it again changes nothing. */
void wl_keys_list(const char *group, const WlKey *keys, gsize count);
void wl_keys_show_window(GtkWindow *parent);
