/* A table of figures, made off the main thread and then shown by a WlTableView. */
#pragma once

#include "base/job.h"
#include "events/order.h"

typedef enum {
    WL_CELL_TEXT,
    WL_CELL_NUMBER, /* An id: not grouped in thousands. */
    WL_CELL_COUNT,
    WL_CELL_DURATION,
    WL_CELL_CHANGE, /* A duration with its sign. */
    WL_CELL_PRIORITY,
    WL_CELL_PERCENT, /* In hundredths, */
    WL_CELL_RATE,    /* and likewise. */
    WL_CELL_TIME,
    WL_CELL_REAL, /* From wl_real_cell(). */
} WlCellKind;

#define WL_EMPTY_CELL G_MININT64

typedef struct {
    const char *title; /* Untranslated, and static. */
    WlCellKind kind;
} WlTableColumn;

/* Where a click on a row goes. */
typedef struct {
    guint32 task;     /* Or WL_NO_TASK. */
    WlRange span;     /* From WL_NO_TIME if there is none. */
    WlEventRef event; /* The stream is NULL unless it is one event. */
} WlRowTarget;

typedef struct {
    GArray *columns; /* WlTableColumn */
    GArray *cells;   /* gint64, row by row. A text's is its index in `texts`. */
    GPtrArray *texts;
    GArray *targets;          /* WlRowTarget */
    GHashTable *lower_bounds; /* Indices into `cells`. */
    guint n_optional; /* This many columns at the end are shown only if some cell is not 0. */
    gboolean has_literal_titles;
} WlTableData;

WlTableData *wl_table_data_new(const WlTableColumn *columns, guint count);
void wl_table_data_free(WlTableData *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlTableData, wl_table_data_free)

/* Before any row, and in a table with no other columns. A copy of the title is shown as it is. */
void wl_table_data_add_literal_column(WlTableData *data, const char *title, WlCellKind kind);

gint64 wl_real_cell(double real);
/* The value of a cell that holds a copy of `text`. */
gint64 wl_table_data_text(WlTableData *data, const char *text);
/* `cells` has at least one value for each column. */
void wl_table_data_add_row(WlTableData *data, const gint64 *cells, WlRowTarget target);
/* Shows a cell of the last row after “≥”. */
void wl_table_data_mark_lower_bound(WlTableData *data, guint column);

gboolean wl_table_data_shows(const WlTableData *data, guint column);
char *wl_table_data_format(const WlTableData *data, guint row, guint column);
int wl_table_data_compare(const WlTableData *data, guint row, guint other_row, guint column);

/* How a table is made. It is made again for a file, since the one shown has translated names. */
typedef struct {
    WlTableData *(*make)(gconstpointer subject, WlJob *job); /* Thread-safe. */
    gpointer subject;                                        /* An atomic GRcBox. */
    GDestroyNotify clear_subject;
} WlTableRecipe;

/* Takes a reference to the subject. */
WlTableRecipe *wl_table_recipe_copy(const WlTableRecipe *recipe);
void wl_table_recipe_free(WlTableRecipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlTableRecipe, wl_table_recipe_free)
/* In English, with durations in nanoseconds. `order` lists the rows, as guint32. */
GString *wl_table_recipe_to_csv(const WlTableRecipe *recipe, const GArray *order);
