/* The problems that match, in some order, each with its instances below it. */
#pragma once

#include <gtk/gtk.h>

#include "incidents/problems.h"

/* In the order of the page's menu. */
typedef enum {
    WL_BY_HARM,
    WL_BY_LONGEST,
    WL_BY_COUNT,
    WL_BY_TOTAL,
    WL_BY_TASK,
} WlProblemOrder;

GtkTreeListModel *wl_problem_tree_new(const WlProblems *problems, const char *search,
                                      WlProblemOrder order);
const WlProblem *wl_row_problem(const WlProblems *problems, GtkTreeListRow *row);
/* A problem's own row stands for its worst. */
const WlInstance *wl_row_instance(const WlProblems *problems, GtkTreeListRow *row);
/* What the list shows for a row. The caller gets a full reference. */
GtkWidget *wl_problem_entry_new(const WlProblems *problems, GtkTreeListRow *row);
