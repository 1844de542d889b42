/*
 * The rows as a user arranges them. A row's family is itself and the rows that follow and belong
 * under it, such as a task's markers or a process's threads. It moves, folds and goes as one.
 */
#pragma once

#include "scene.h"

#define WL_MOST_ROWS 20000
#define WL_COLLAPSED_HEIGHT 22.0
#define WL_LEAST_ROW_HEIGHT 20.0
#define WL_MOST_ROW_HEIGHT 1000.0

char *wl_row_key_title(const WlScene *scene, WlRowKey key);

static inline double wl_row_shown_height(const WlRow *row)
{
    return row->collapsed ? MIN(row->height, WL_COLLAPSED_HEIGHT) : row->height;
}

/* The index of the next row that is not folded away under this one. */
guint wl_scene_next_shown(const WlScene *scene, guint index);
const WlRow *wl_scene_find_key(const WlScene *scene, WlRowKey key);
/* Both do nothing if it is there. The second puts it with its relatives, and unfolds them. */
WlRow *wl_scene_append_key(WlScene *scene, WlRowKey key);
WlRow *wl_scene_place_key(WlScene *scene, WlRowKey key);
/* Moves the rows from `first` on, all of one new family, to where wl_scene_place_key() would. */
void wl_scene_place_new_rows(WlScene *scene, guint first);
/* Opens whatever hides the row. */
void wl_scene_unfold_to(WlScene *scene, const WlRow *row);

/* These are of the primary trace. Each adds at the end, and only what is not there yet. */
const WlRow *wl_scene_find_row(const WlScene *scene, const WlRowClass *kind, guint32 id);
WlRow *wl_scene_add_row(WlScene *scene, const WlRowClass *kind, guint32 id);
/* The plot, where there can be one, and the listed CPUs; for NULL or none, all that have events. */
void wl_scene_add_default_rows(WlScene *scene, const GArray *cpus);
/* A CPU's or a task's row, with those that belong under it. */
void wl_scene_add_cpu(WlScene *scene, guint32 cpu);
void wl_scene_add_task(WlScene *scene, guint32 task);
void wl_scene_remove_task(WlScene *scene, guint32 task);
/* Sets the focus, and swaps the scene's transient rows for those of all who took part in it. */
void wl_focus_stage(WlScene *scene, const WlExplanation *focus);
/* Adds transient rows for the busiest processes, with their spans. */
void wl_scene_add_activity(WlScene *scene);
/* Does what would otherwise hold that up. Thread-safe. */
void wl_activity_prepare(const WlTrace *trace);
/* Makes the rows from `first` on transient, and moves them to where they are seen beside `cpu`. */
void wl_scene_stage_new_rows(WlScene *scene, guint first, int cpu);

/* NULL if none is. */
const WlRow *wl_scene_selected_row(const WlScene *scene);
void wl_scene_select_row(WlScene *scene, const WlRow *row);

void wl_scene_remove_family(WlScene *scene, const WlRow *row);
void wl_scene_pin_family(WlScene *scene, const WlRow *row, gboolean pinned);
/* To just above `before`, or to the end for NULL. */
void wl_scene_move_family(WlScene *scene, const WlRow *row, const WlRow *before);
/* Past the neighbouring family: up for a negative `direction`. */
void wl_scene_nudge_family(WlScene *scene, const WlRow *row, int direction);

/*
 * Adds the rows of the tasks, given as guint32, at the end; but not beyond WL_MOST_ROWS in all.
 * Returns how many of the tasks were left without a row.
 */
guint wl_scene_add_tasks(WlScene *scene, const GArray *tasks);
/* The same, but above any added traces. */
guint wl_scene_place_tasks(WlScene *scene, const GArray *tasks);
/* Only the tasks' own rows, at the end, however many. */
void wl_scene_add_bare_tasks(WlScene *scene, const GArray *tasks);
/* Moves the rows of a process's threads to just under its own. */
void wl_scene_gather_threads(WlScene *scene, const WlRow *process);
/* Gathers the rows of threads under a row for their process. Returns how many processes. */
guint wl_scene_group_by_process(WlScene *scene);
/* Adds a row for each task that ran on the CPU in `range`, busiest first. Returns how many ran. */
guint wl_scene_add_tasks_of_cpu(WlScene *scene, guint source, guint cpu, WlRange range);
