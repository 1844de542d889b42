/* The worked questions of docs/queries.md. */
#pragma once

#include <glib.h>

typedef struct {
    const char *question; /* Marked with N_(). */
    const char *sql;
} WlSqlExample;

/* NULL past the last. */
const WlSqlExample *wl_sql_example(guint index);
/* Its statement, about the tasks of this name. */
char *wl_sql_example_for(const WlSqlExample *example, const char *task_name);
