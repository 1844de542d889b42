/* What can be done to the selected row, by key or from a menu. */

#include <glib/gi18n.h>

#include "kernel/processes.h"
#include "row-data.h"
#include "shell/features.h"
#include "timeline/row-items.h"
#include "widgets/menus.h"

#define HEIGHT_STEP 12.0

static const WlRow *selected_row(WlWindow *window)
{
    const WlRow *row = wl_scene_selected_row(wl_window_scene(window));
    if (!row)
        wl_document_say(wl_window_document(window), _("Select a row first"));
    return row;
}

static void pick(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_workspace_show_row_picker(wl_window_workspace(window));
}

/* `steps` rows on from the selected one, as they are shown. */
static const WlRow *neighbour(WlWindow *window, int steps)
{
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(wl_workspace_timeline(wl_window_workspace(window)), &layout);
    const WlPlacedRow *rows = (const WlPlacedRow *)layout.rows->data;
    for (gint64 i = 0; i < layout.rows->len; i++)
        if (rows[i].row->selected)
            return rows[CLAMP(i + steps, 0, layout.rows->len - 1)].row;
    return layout.rows->len ? rows[0].row : NULL;
}

static void select_next(GSimpleAction *action, GVariant *direction, gpointer window)
{
    wl_document_select_row(wl_window_document(window),
                           neighbour(window, g_variant_get_int32(direction)), TRUE);
}

static void move(GSimpleAction *action, GVariant *direction, gpointer window)
{
    const WlRow *row = selected_row(window);
    if (row)
        wl_document_nudge_row(wl_window_document(window), row, g_variant_get_int32(direction));
}

/* 0 is back to the natural height. */
static void resize(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const WlRow *row = selected_row(window);
    if (!row)
        return;
    int steps = g_variant_get_int32(parameter);
    wl_document_resize_row(wl_window_document(window), row,
                           steps
                               ? row->height + steps * HEIGHT_STEP
                               : wl_scene_natural_height(wl_window_scene(window), wl_row_key(row)));
    wl_document_reveal(wl_window_document(window));
}

static void pin(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const WlRow *row = selected_row(window);
    if (row)
        wl_document_toggle_pinned(wl_window_document(window), row);
}

static void collapse(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const WlRow *row = selected_row(window);
    if (row)
        wl_document_toggle_collapsed(wl_window_document(window), row);
}

static void collapse_all(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_document_toggle_all_collapsed(wl_window_document(window));
}

static void remove_row(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const WlRow *row = selected_row(window);
    if (!row)
        return;
    const WlRow *above = neighbour(window, -1);
    WlRowKey key = wl_row_key(above ? above : row);
    wl_document_toggle_row(wl_window_document(window), wl_row_key(row));
    wl_document_select_row(wl_window_document(window),
                           wl_scene_find_key(wl_window_scene(window), key), TRUE);
}

static void remove_tasks(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_document_remove_task_rows(wl_window_document(window));
}

static void group(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    if (wl_document_group_by_process(wl_window_document(window)) == 0)
        wl_window_toast(window, _("The trace does not show that any of these threads share a "
                                  "process with another"));
}

static void add_tasks_of_cpu(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const WlScene *scene = wl_window_scene(window);
    const WlRow *row = wl_scene_selected_row(scene);
    if (!row || row->kind->scope != WL_SCOPE_CPU) {
        wl_document_say(wl_window_document(window), _("Select a CPU’s row first"));
        return;
    }
    guint count = wl_document_add_tasks_of_cpu(
        wl_window_document(window), row,
        scene->selection.from != WL_NO_TIME ? scene->selection : scene->view);

    wl_document_say(wl_window_document(window),
                    ngettext("%u task ran on CPU %u", "%u tasks ran on CPU %u", count), count,
                    row->id);
}

/* The target is a source, an index among the kinds on offer, and an id. */
static void toggle_row(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    guint kind;
    WlRowKey key;
    g_variant_get(parameter, "(uuu)", &key.source, &kind, &key.id);
    key.kind = wl_row_kinds.all[kind];
    wl_document_toggle_row(wl_window_document(window), key);
}

/* The other rows that there are for the same CPU or task. */
static GMenuModel *make_related_menu(const WlScene *scene, WlRowKey own)
{
    GMenu *menu = g_menu_new();
    const WlTrace *trace = wl_scene_trace_of(scene, own.source);
    gboolean has_id = own.kind->scope == WL_SCOPE_CPU || own.kind->scope == WL_SCOPE_TASK;
    const WlRowClass *kind;
    for (guint i = 0; has_id && (kind = wl_row_kinds.all[i]); i++) {
        WlRowKey key = {own.source, kind, own.id};
        if (kind->scope != own.kind->scope)
            continue;
        if (kind == &wl_process_row)
            key.id = wl_process_of(trace, own.id);
        if (key.id == WL_NO_TASK || !wl_row_exists(kind, trace, key.id) ||
            wl_scene_find_key(scene, key))
            continue;
        g_autofree char *title = wl_row_key_title(scene, key);
        wl_menu_add_labelled_toggle(menu, title, key);
    }
    return G_MENU_MODEL(menu);
}

static void populate_menu(WlTimeline *timeline, GMenu *menu, const WlHit *hit, const WlRow *row)
{
    const WlScene *scene = wl_document_scene(wl_timeline_document(timeline));
    if (!row)
        return;
    GMenu *section = wl_menu_add_section(menu);
    g_menu_append(section, row->pinned ? _("Unpin Row") : _("Pin Row"), "win.pin-row");
    g_menu_append(section, row->collapsed ? _("Expand Row") : _("Collapse Row"),
                  "win.collapse-row");
    g_menu_append(section, _("Remove Row"), "win.remove-row");
    if (row->kind->scope == WL_SCOPE_CPU)
        g_menu_append(section,
                      scene->selection.from != WL_NO_TIME ? _("Add All That Ran in the Selection")
                                                          : _("Add All That Ran in View"),
                      "win.add-tasks-of-cpu");
    g_autoptr(GMenuModel) related = make_related_menu(scene, wl_row_key(row));
    if (g_menu_model_get_n_items(related) > 0)
        g_menu_append_submenu(section, _("Add a Related Row"), related);
}

static const WlKey in_timeline[] = {
    {"Delete", "win.remove-row", N_("Remove it")},
};

static void follow_document(WlWindow *window)
{
    WlTimeline *timeline = wl_workspace_timeline(wl_window_workspace(window));
    g_signal_connect(timeline, "populate-menu", G_CALLBACK(populate_menu), NULL);
    wl_keys_bind(GTK_WIDGET(timeline), in_timeline, G_N_ELEMENTS(in_timeline));
}

static void fill_menu(GMenu *parent)
{
    static const WlMenuItem all[] = {
        {N_("_Add Row…"), "win.pick-row"},
        {N_("_Group Threads by Process"), "win.group-rows"},
        {N_("Collapse or Expand A_ll"), "win.collapse-all"},
        {N_("Remove the _Tasks’ Rows"), "win.remove-task-rows"},
    };
    static const WlMenuItem selected[] = {
        {N_("_Pin or Unpin"), "win.pin-row"},
        {N_("_Collapse or Expand"), "win.collapse-row"},
        {N_("Move _Up"), "win.move-row(-1)"},
        {N_("Move _Down"), "win.move-row(1)"},
        {N_("Make Tall_er"), "win.resize-row(1)"},
        {N_("Make _Shorter"), "win.resize-row(-1)"},
        {N_("Reset the _Height"), "win.resize-row(0)"},
        {N_("Add All That Ran _on the CPU"), "win.add-tasks-of-cpu"},
        {N_("_Remove"), "win.remove-row"},
    };
    g_autoptr(GMenu) menu = g_menu_new();
    wl_menu_add_items(menu, all, G_N_ELEMENTS(all));
    wl_menu_add_items(menu, selected, G_N_ELEMENTS(selected));
    g_menu_append_submenu(wl_menu_add_section(parent), _("_Rows"), G_MENU_MODEL(menu));
}

void wl_rows_install(WlWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "pick-row", .activate = pick},
        {.name = "toggle-row", .activate = toggle_row, .parameter_type = "(uuu)"},
        {.name = "select-row", .activate = select_next, .parameter_type = "i"},
        {.name = "move-row", .activate = move, .parameter_type = "i"},
        {.name = "resize-row", .activate = resize, .parameter_type = "i"},
        {.name = "pin-row", .activate = pin},
        {.name = "collapse-row", .activate = collapse},
        {.name = "collapse-all", .activate = collapse_all},
        {.name = "remove-row", .activate = remove_row},
        {.name = "remove-task-rows", .activate = remove_tasks},
        {.name = "group-rows", .activate = group},
        {.name = "add-tasks-of-cpu", .activate = add_tasks_of_cpu},
    };
    static const WlKey keys[] = {
        {"r", "win.pick-row", N_("Add a row")},
        {"<Shift>g", "win.group-rows", N_("Group threads by process")},
        {"<Shift>c", "win.collapse-all", N_("Collapse or expand all")},
        {"j", "win.select-row(1)", N_("Select the next row")},
        {"k", "win.select-row(-1)", N_("Select the previous row")},
        {"<Alt>Up", "win.move-row(-1)", N_("Move it up")},
        {"<Alt>Down", "win.move-row(1)", N_("Move it down")},
        {"<Shift>j", "win.resize-row(1)", N_("Make it taller")},
        {"<Shift>k", "win.resize-row(-1)", N_("Make it shorter")},
        {"i", "win.pin-row", N_("Pin or unpin it")},
        {"c", "win.collapse-row", N_("Collapse or expand it")},
        {"e", "win.add-tasks-of-cpu", N_("Add all that ran on its CPU")},
    };
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    wl_window_add_keys(window, N_("Rows"), keys, G_N_ELEMENTS(keys));
    wl_keys_list(N_("Rows"), in_timeline, G_N_ELEMENTS(in_timeline));
    fill_menu(wl_window_menu(window, WL_MENU_EDIT));
    g_signal_connect(window, "document-changed", G_CALLBACK(follow_document), NULL);
}
