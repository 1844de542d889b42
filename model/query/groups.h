/*
 * A scan's rows in the order of columns that have few values, which spares SQLite its sort for
 * GROUP BY. One pass notes where each group's rows lie, in a byte or two a row.
 */
#pragma once

#include "query/scan.h"

#define WL_MAX_ORDER_TERMS 8

typedef struct {
    const WlSqlColumn *column;
    gboolean descends;
} WlOrderTerm;

typedef struct WlGroups WlGroups;

/* Uses up the scan's lanes. It stops short if the job is cancelled or the scan runs out of memory.
 */
WlGroups *wl_groups_new(WlSqlScan *scan, const WlOrderTerm *terms, guint n_terms);
void wl_groups_free(WlGroups *self);
/* Sets only the row's place. Returns its value for each term, or NULL past the last row. */
const WlValue *wl_groups_next(WlGroups *self, WlSqlRow *row);

/* Unique within the table, whatever the query. */
static inline guint64 wl_sql_row_place(const WlSqlRow *row)
{
    return (guint64)row->lane << 32 | row->index;
}

static inline void wl_sql_row_set_place(WlSqlRow *row, guint64 place)
{
    row->lane = place >> 32;
    row->index = (guint32)place;
}
