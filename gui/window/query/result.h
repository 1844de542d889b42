/* The first rows of a query's answer, kept for the page. Any thread may read a finished one. */
#pragma once

#include "incidents/table-data.h"
#include "latency/latency.h"
#include "query/value.h"

typedef struct {
    WlTrace *trace;
    WlRange range;
    char *text;

    GError *error;
    int fault; /* The byte of `text` at which it goes wrong, or -1. */
    GStrv columns;
    guint n_columns, n_rows;
    gboolean has_more;
    WlCellKind *kinds; /* By column, from its values and its name. */
    GArray *cells;     /* WlValue, row by row. */
    GStringChunk *texts;
} WlSqlResult;

WlSqlResult *wl_sql_result_new(const WlTrace *trace, WlRange range, const char *text);
WlSqlResult *wl_sql_result_ref(WlSqlResult *self);
void wl_sql_result_unref(WlSqlResult *self);
/* Runs the query. */
void wl_sql_result_fill(WlSqlResult *self, WlJob *job);

static inline WlValue wl_sql_result_cell(const WlSqlResult *self, guint row, guint column)
{
    return g_array_index(self->cells, WlValue, row * self->n_columns + column);
}

/* The first column of this kind, or else -1. */
int wl_sql_result_find_kind(const WlSqlResult *self, WlCellKind kind);
WlTableData *wl_sql_result_table(const WlSqlResult *self);

/* Where a row lies in the trace, as far as its columns say. */
typedef struct {
    guint32 task; /* Or WL_NO_TASK. */
    WlRange span; /* From WL_NO_TIME if it has no time. */
    int cpu;      /* Or -1. */
    WlLatencyKind kind;
} WlSqlPlace;

/* `kind` stands unless the row names one. */
WlSqlPlace wl_sql_result_place(const WlSqlResult *self, guint row, WlLatencyKind kind);

/* Runs the query again, and writes all its rows. As a WlMaking's `stream`; JSON for ".json". */
char *wl_sql_result_save(gconstpointer result, const char *path, WlJob *job, GError **error);
/* To one line of a length that a label can lay out. */
void wl_sql_shorten(GString *text);
