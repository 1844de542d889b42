/* What a user can do to a document's rows. */
#include <glib/gi18n-lib.h>

#include "document-private.h"
#include "kernel/processes.h"

/* Widgets get the rows as constants, and hand them back. */
static WlRow *own(const WlRow *row)
{
    return (WlRow *)row;
}

static void rows_changed(WlDocument *self)
{
    wl_document_changed(self, WL_CHANGE_ROWS | WL_CHANGE_SELECTED_ROW);
}

gboolean wl_document_has_task_row(WlDocument *self, guint32 task)
{
    return wl_scene_find_row(self->scene, self->scene->kinds->task, task) != NULL;
}

void wl_document_show_task(WlDocument *self, guint32 task)
{
    guint kept = self->scene->rows->len;
    wl_scene_add_task(self->scene, task);
    wl_scene_place_new_rows(self->scene, kept);
    wl_scene_unfold_to(self->scene, wl_scene_find_row(self->scene, self->scene->kinds->task, task));
    self->revealed_task = self->selected_task = task;
    wl_document_changed(self, WL_CHANGE_ROWS | WL_CHANGE_REVEAL);
}

void wl_document_show_tasks(WlDocument *self, const GArray *tasks)
{
    guint left_out = wl_scene_place_tasks(self->scene, tasks);
    if (left_out == 0 && tasks->len > 0) {
        wl_document_show_task(self, g_array_index(tasks, guint32, tasks->len - 1));
    } else if (left_out > 0) {
        wl_document_changed(self, WL_CHANGE_ROWS);
        wl_document_say(self,
                        ngettext("%u task was left out: there can be %u rows at most",
                                 "%u tasks were left out: there can be %u rows at most", left_out),
                        left_out, WL_MOST_ROWS);
    }
}

void wl_document_show_waker(WlDocument *self)
{
    WlScene *scene = self->scene;
    const WlExplanation *focus = scene->focus;
    const WlRow *victim = wl_scene_find_row(scene, scene->kinds->task, focus->subject.task);
    if (!victim || focus->waker_kind != WL_WAKER_TASK ||
        wl_trace_task(scene->trace, focus->waker)->is_idle ||
        wl_document_has_task_row(self, focus->waker))
        return;
    guint below = 0;
    g_ptr_array_find(scene->rows, victim, &below);
    while (below < scene->rows->len &&
           wl_row_primary_task(scene->rows->pdata[below]) == focus->subject.task)
        below++;
    WlRow *row = wl_scene_add_row(scene, scene->kinds->task, focus->waker);
    wl_scene_move_family(scene, row, scene->rows->pdata[below]);
    row->transient = TRUE;
    wl_document_changed(self, WL_CHANGE_ROWS);
}

static gboolean has_rows_of_tasks(const WlScene *scene)
{
    for (guint i = 0; scene->trace->contents & WL_HAS_SWITCH && i < scene->rows->len; i++)
        if (wl_row_primary_task(scene->rows->pdata[i]) != WL_NO_TASK)
            return TRUE;
    return FALSE;
}

void wl_document_show_activity(WlDocument *self)
{
    if (wl_document_has_chosen_view(self) || has_rows_of_tasks(self->scene))
        return;
    wl_scene_add_activity(self->scene);
    wl_document_changed(self, WL_CHANGE_ROWS | WL_CHANGE_ACTIVITY);
}

void wl_document_hide_task(WlDocument *self, guint32 task)
{
    wl_scene_remove_task(self->scene, task);
    wl_document_changed(self, WL_CHANGE_ROWS);
}

guint32 wl_document_revealed_task(WlDocument *self)
{
    return self->revealed_task;
}

guint32 wl_document_selected_task(WlDocument *self)
{
    return self->selected_task;
}

void wl_document_select_task(WlDocument *self, guint32 task)
{
    self->selected_task = task;
}

void wl_document_select_row(WlDocument *self, const WlRow *row, gboolean scrolls)
{
    wl_scene_select_row(self->scene, row);
    if (row && wl_row_primary_task(row) != WL_NO_TASK)
        self->selected_task = row->id;
    wl_document_changed(self, scrolls ? WL_CHANGE_SELECTED_ROW : 0);
}

void wl_document_reveal(WlDocument *self)
{
    wl_document_changed(self, wl_scene_selected_row(self->scene) ? WL_CHANGE_SELECTED_ROW
                                                                 : WL_CHANGE_REVEAL);
}

void wl_document_show_row(WlDocument *self, WlRowKey key)
{
    WlScene *scene = self->scene;
    guint kept = scene->rows->len;
    if (key.source == 0 && key.kind == self->scene->kinds->task)
        wl_scene_add_task(scene, key.id);
    wl_scene_place_new_rows(scene, kept);
    WlRow *row = wl_scene_place_key(scene, key);
    row->transient = row->is_default = FALSE;
    if (key.source == 0 && key.kind == self->scene->kinds->process) {
        wl_scene_add_tasks(scene, wl_process_threads(scene->trace, key.id));
        wl_scene_gather_threads(scene, row);
    }
    wl_document_changed(self, WL_CHANGE_ROWS);
    wl_document_select_row(self, row, TRUE);
}

void wl_document_toggle_row(WlDocument *self, WlRowKey key)
{
    const WlRow *row = wl_scene_find_key(self->scene, key);
    if (!row) {
        wl_document_show_row(self, key);
        return;
    }
    wl_scene_remove_family(self->scene, row);
    wl_document_changed(self, WL_CHANGE_ROWS);
}

void wl_document_add_top_row(WlDocument *self, const WlRowClass *kind, guint32 id)
{
    const GPtrArray *rows = self->scene->rows;
    const WlRow *row = wl_scene_add_row(self->scene, kind, id);
    guint first = 0;
    while (rows->pdata[first] != row && ((const WlRow *)rows->pdata[first])->pinned)
        first++;
    wl_scene_move_family(self->scene, row, rows->pdata[first]);
    wl_document_changed(self, WL_CHANGE_ROWS);
}

void wl_document_move_row(WlDocument *self, const WlRow *row, const WlRow *before, gboolean pinned)
{
    wl_scene_pin_family(self->scene, row, pinned);
    wl_scene_move_family(self->scene, row, before);
    wl_scene_unfold_to(self->scene, row);
    rows_changed(self);
}

void wl_document_nudge_row(WlDocument *self, const WlRow *row, int direction)
{
    wl_scene_nudge_family(self->scene, row, direction);
    wl_scene_unfold_to(self->scene, row);
    rows_changed(self);
}

void wl_document_resize_row(WlDocument *self, const WlRow *row, double height)
{
    own(row)->height = CLAMP(height, WL_LEAST_ROW_HEIGHT, WL_MOST_ROW_HEIGHT);
    own(row)->collapsed = FALSE;
    wl_document_changed(self, WL_CHANGE_ROWS);
}

void wl_document_toggle_pinned(WlDocument *self, const WlRow *row)
{
    wl_scene_pin_family(self->scene, row, !row->pinned);
    rows_changed(self);
}

void wl_document_toggle_collapsed(WlDocument *self, const WlRow *row)
{
    own(row)->collapsed = !row->collapsed;
    rows_changed(self);
}

void wl_document_toggle_all_collapsed(WlDocument *self)
{
    WlRow **rows = (WlRow **)self->scene->rows->pdata;
    gboolean any = FALSE;
    for (guint i = 0; i < self->scene->rows->len; i++)
        any |= rows[i]->collapsed;
    for (guint i = 0; i < self->scene->rows->len; i++)
        rows[i]->collapsed = !any && !rows[i]->pinned;
    rows_changed(self);
}

void wl_document_remove_task_rows(WlDocument *self)
{
    GPtrArray *rows = self->scene->rows;
    for (guint i = rows->len; i-- > 0;) {
        const WlRow *row = rows->pdata[i];
        if (row->kind->scope == WL_SCOPE_TASK && row->kind != self->scene->kinds->vcpu &&
            !row->pinned)
            g_ptr_array_remove_index(rows, i);
    }
    rows_changed(self);
}

guint wl_document_group_by_process(WlDocument *self)
{
    guint count = wl_scene_group_by_process(self->scene);
    rows_changed(self);
    return count;
}

guint wl_document_add_tasks_of_cpu(WlDocument *self, const WlRow *cpu, WlRange range)
{
    guint count = wl_scene_add_tasks_of_cpu(self->scene, cpu->source, cpu->id, range);
    rows_changed(self);
    return count;
}
