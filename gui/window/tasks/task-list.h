/* All tasks, to search, sort, and add as rows. */
#pragma once

#include <gtk/gtk.h>

#include "document.h"

#define WL_TYPE_TASK_LIST (wl_task_list_get_type())
G_DECLARE_FINAL_TYPE(WlTaskList, wl_task_list, WL, TASK_LIST, GtkBox)

GtkWidget *wl_task_list_new(WlDocument *document);
