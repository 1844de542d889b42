#include "timeline/row-items.h"

#include <glib/gi18n.h>

#include "widgets/menus.h"

void wl_menu_add_labelled_toggle(GMenu *menu, const char *label, WlRowKey key)
{
    guint kind = 0;
    while (wl_row_kinds.all[kind] != key.kind)
        kind++;
    wl_menu_add_literal(menu, label, "win.toggle-row",
                        g_variant_new("(uuu)", key.source, kind, key.id));
}

void wl_menu_add_row_toggle(GMenu *menu, const WlScene *scene, WlRowKey key)
{
    g_autofree char *title = wl_row_key_title(scene, key);
    g_autofree char *label = g_strdup_printf(
        wl_scene_find_key(scene, key) ? _("Remove the Row of %s") : _("Add a Row for %s"), title);
    wl_menu_add_labelled_toggle(menu, label, key);
}
