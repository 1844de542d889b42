/*
 * The tasks that a user chose by name or thread id. An id, or a task's last name, chooses its whole
 * life. An earlier name chooses it while it had that name.
 */
#pragma once

#include "trace.h"

typedef struct {
    const WlTrace *trace;
    GArray *ids;       /* guint32, ascending: the tasks of which any part is chosen. */
    guint8 *extents;   /* WlExtent by task id */
    GHashTable *names; /* As the trace spells them. */
} WlSelection;

typedef enum {
    WL_NOT_CHOSEN,
    WL_CHOSEN_WHILE_NAMED,
    WL_CHOSEN_WHOLE,
} WlExtent;

/* NULL, which stands for all tasks, if `wanted` is NULL. */
WlSelection *wl_selection_new(const WlTrace *trace, const char *const *wanted);
/* These whole tasks; NULL if `ids` is NULL or empty. */
WlSelection *wl_selection_of_ids(const WlTrace *trace, const GArray *ids);
void wl_selection_free(WlSelection *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlSelection, wl_selection_free)

static inline gboolean wl_selection_has(const WlSelection *self, guint32 task)
{
    return !self || (task != WL_NO_TASK && self->extents[task] != WL_NOT_CHOSEN);
}

/* The name by which the task is chosen at that time, or NULL if it is not. */
const char *wl_selection_name_at(const WlSelection *self, guint32 task, WlTime time);

static inline gboolean wl_selection_covers(const WlSelection *self, guint32 task, WlTime time)
{
    return !self || (wl_selection_has(self, task) && wl_selection_name_at(self, task, time));
}

/*
 * Adds to `ids` the tasks to show for a name or thread id, and fails if there are none. Those that
 * had the name earlier come last, and those that only inherited it from their parent come only if
 * no task ends with it.
 */
gboolean wl_trace_find_tasks(const WlTrace *trace, const char *name_or_pid, GArray *ids,
                             GError **error);
