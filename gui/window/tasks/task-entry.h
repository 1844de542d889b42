/* One task in the task list, with a box that is ticked while the task has a row. */
#pragma once

#include <gtk/gtk.h>

#include "document.h"

#define WL_TYPE_TASK_ENTRY (wl_task_entry_get_type())
G_DECLARE_FINAL_TYPE(WlTaskEntry, wl_task_entry, WL, TASK_ENTRY, GtkBox)

GtkWidget *wl_task_entry_new(WlDocument *document);
/* What a line of the list stands for. */
typedef struct {
    guint32 task;
    gboolean is_process, is_unfolded;
    gboolean is_member; /* A thread below its process. */
} WlTaskLine;

/* Its arrow activates "tasks.fold" with the process. */
void wl_task_entry_show(WlTaskEntry *self, WlTaskLine line, const char *figure);
