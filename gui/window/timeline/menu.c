#include "timeline/menu.h"

#include <glib/gi18n.h>

#include "widgets/menus.h"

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
    if (placed && wl_row_is_primary(placed->row, &wl_task_row))
        hit.task = placed->row->id;
    wl_document_select_row(document, placed ? placed->row : NULL, TRUE);
    if (hit.task != WL_NO_TASK)
        wl_document_select_task(document, hit.task);

    g_autoptr(GMenu) menu = g_menu_new();
    GMenu *section = wl_menu_add_section(menu);
    if (hit.task != WL_NO_TASK)
        add_task_item(section, document, hit.task);
    if (hit.span.from != WL_NO_TIME)
        wl_menu_add_literal(section, _("Zoom to This Span"), "view.frame",
                            g_variant_new("(xx)", hit.span.from, hit.span.to));

    section = wl_menu_add_section(menu);
    if (x >= layout.viewport.x && y >= layout.ruler.y) {
        WlTime time = wl_timeline_snapped_time(timeline, x, y);
        wl_menu_add_literal(section, _("Put Marker A Here"), "view.put-mark",
                            g_variant_new("(ux)", 0, time));
        wl_menu_add_literal(section, _("Put Marker B Here"), "view.put-mark",
                            g_variant_new("(ux)", 1, time));
        wl_menu_add_literal(section, _("Add a Note Here…"), "win.add-note-at",
                            g_variant_new_int64(time));
    }
    g_menu_append(section, _("Clear Markers"), "view.clear-marks");

    section = wl_menu_add_section(menu);
    g_menu_append(section, _("Zoom to Selection"), "view.zoom-to-selection");
    g_menu_append(section, _("Show the Whole Trace"), "view.zoom-to-fit");
    g_signal_emit_by_name(timeline, "populate-menu", menu, &hit, placed ? placed->row : NULL);
    double zoom = wl_timeline_zoom(timeline);
    wl_menu_pop_up(GTK_WIDGET(timeline), menu, x * zoom, y * zoom);
}

void wl_timeline_show_menu_of_selection(WlTimeline *timeline)
{
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(timeline, &layout);
    double x = wl_viewport_x(&layout.viewport, wl_timeline_anchor(timeline)), y = layout.measure.y;
    for (guint i = 0; i < layout.rows->len; i++) {
        const WlPlacedRow *placed = &g_array_index(layout.rows, WlPlacedRow, i);
        double middle = placed->box.y + placed->box.height * 0.6;
        if (placed->row->selected && wl_layout_row_at(&layout, middle) == placed)
            y = middle;
    }
    wl_timeline_show_menu(timeline, x, y);
}
