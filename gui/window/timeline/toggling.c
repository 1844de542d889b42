#include "timeline/toggling.h"

#include <glib/gi18n.h>

#include "kernel/processes.h"
#include "widgets/menus.h"

void wl_document_show_row(WlDocument *document, WlRowKey key)
{
    WlScene *scene = wl_document_scene(document);
    guint kept = scene->rows->len;
    if (key.source == 0 && key.kind == &wl_task_row)
        wl_scene_add_task(scene, key.id);
    wl_scene_file_new_rows(scene, kept);
    WlRow *row = wl_scene_place_key(scene, key);
    row->transient = FALSE;
    if (key.source == 0 && key.kind == &wl_process_row) {
        wl_scene_add_tasks(scene, wl_process_threads(scene->trace, key.id));
        wl_scene_gather_threads(scene, row);
    }
    wl_document_changed(document, WL_CHANGE_ROWS);
    wl_document_select_row(document, row);
}

void wl_document_toggle_row(WlDocument *document, WlRowKey key)
{
    WlRow *row = wl_scene_find_key(wl_document_scene(document), key);
    if (!row) {
        wl_document_show_row(document, key);
        return;
    }
    wl_scene_remove_family(wl_document_scene(document), row);
    wl_document_changed(document, WL_CHANGE_ROWS);
}

void wl_menu_add_labelled_toggle(GMenu *menu, const char *label, WlRowKey key)
{
    guint kind = 0;
    while (wl_offered_row_kind(kind) != key.kind)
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
