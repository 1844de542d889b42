#include "timeline/menu.h"

#include <glib/gi18n.h>

#include "menus.h"

static void add_task_item(GMenu *menu, WlDocument *document, guint32 id)
{
    const char *name = wl_trace_task(wl_document_trace(document), id)->name;
    gboolean is_shown = wl_document_has_task_row(document, id);
    g_autofree char *label =
        g_strdup_printf(is_shown ? _("Remove the Row of %s") : _("Add a Row for %s"), name);
    wl_menu_add_literal(menu, label, "view.toggle-task", g_variant_new_uint32(id));
}

void wl_timeline_show_menu(WlTimeline *timeline, double x, double y)
{
    WlDocument *document = wl_timeline_document(timeline);
    g_auto(WlLayout) layout = {0};
    g_auto(WlHit) hit = WL_HIT_INIT;
    wl_timeline_lay_out(timeline, &layout);
    wl_layout_hit(&layout, wl_document_scene(document), x, y, &hit);
    const WlPlacedRow *placed = wl_layout_row_at(&layout, y);
    if (placed && placed->row->kind == &wl_task_row)
        hit.task = placed->row->id;

    g_autoptr(GMenu) menu = g_menu_new();
    GMenu *section = wl_menu_add_section(menu);
    if (hit.task != WL_NO_TASK)
        add_task_item(section, document, hit.task);
    if (hit.span.from != WL_NO_TIME)
        wl_menu_add_literal(section, _("Zoom to This Span"), "view.frame",
                            g_variant_new("(xx)", hit.span.from, hit.span.to));

    section = wl_menu_add_section(menu);
    if (x >= layout.viewport.x && y >= layout.ruler.y) {
        WlTime time = wl_viewport_time(&layout.viewport, x);
        wl_menu_add_literal(section, _("Put Marker A Here"), "view.put-mark",
                            g_variant_new("(ux)", 0, time));
        wl_menu_add_literal(section, _("Put Marker B Here"), "view.put-mark",
                            g_variant_new("(ux)", 1, time));
    }
    g_menu_append(section, _("Clear Markers"), "view.clear-marks");

    section = wl_menu_add_section(menu);
    g_menu_append(section, _("Zoom to Selection"), "view.zoom-to-selection");
    g_menu_append(section, _("Show the Whole Trace"), "view.zoom-to-fit");
    g_signal_emit_by_name(timeline, "populate-menu", menu, &hit, placed ? placed->row : NULL);
    wl_menu_pop_up(GTK_WIDGET(timeline), menu, x, y);
}
