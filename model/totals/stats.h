/* Totals by task, CPU, marker and so on, all in one shape. A new kind is a row of the table. */
#pragma once

#include "events/order.h"
#include "kernel/scope.h"
#include "latency/distribution.h"

typedef enum {
    WL_STATS_DURATION,
    WL_STATS_COUNT,
    WL_STATS_RATE,
    WL_STATS_PERCENT,
    WL_STATS_TEXT,
} WlStatsUnit;

/* A column that only some kinds have. */
typedef struct {
    const char *key;     /* In JSON. */
    const char *heading; /* Untranslated. */
    WlStatsUnit unit;
} WlStatsColumn;

#define WL_MAX_STATS_COLUMNS 10

typedef struct {
    gboolean known;
    double number;
    char *text;
} WlStatsCell;

static inline WlStatsCell wl_stats_number(double number)
{
    const WlTime most = WL_TIME_MAX;
    return (WlStatsCell){TRUE, MIN(number, (double)most), NULL};
}

/* Takes `text`, which may be NULL. */
static inline WlStatsCell wl_stats_text(char *text)
{
    return (WlStatsCell){text != NULL, 0, text};
}

typedef struct {
    char *name;
    guint32 task; /* Of the row, or of its longest item; or WL_NO_TASK. */
    int cpu;      /* Likewise, or -1. */
    WlDistribution items;
    gboolean untimed; /* Its items have no lengths, whatever the kind; `max_at` is the first. */
    WlEventRef first; /* Of an untimed row; the stream is NULL if it has no one event. */
    WlStatsCell cells[WL_MAX_STATS_COLUMNS];
} WlStatsRow;

typedef struct {
    const char *name;                    /* As after --by. */
    const char *heading, *count_heading; /* Untranslated. */
    const char *description;             /* Untranslated. */
    gboolean timed;                      /* Its items have lengths; else only a count. */
    void (*collect)(const WlTrace *trace, const WlScope *scope, GArray *rows);
    gboolean (*applies)(const WlTrace *trace); /* Cheap. NULL means always. */
    const WlStatsColumn *columns;              /* Up to one without a key; may be NULL. */
    gboolean needs_no_clock;                   /* It has something to say of a timeless trace. */
} WlStatsKind;

/* NULL past the last. */
const WlStatsKind *wl_stats_kind(guint index);
const WlStatsKind *wl_stats_kind_find(const char *name);

/* WlStatsRow, by falling total and then count. */
GArray *wl_stats(const WlTrace *trace, const WlStatsKind *kind, const WlScope *scope);

/* Fills `shown` with the kind's own columns that any row has a value for, and returns how many. */
guint wl_stats_columns(const WlStatsKind *kind, const GArray *rows,
                       guint shown[WL_MAX_STATS_COLUMNS]);
/* Whether any row has lengths. */
gboolean wl_stats_are_timed(const WlStatsKind *kind, const GArray *rows);

/* For collectors. Takes `name`; adds no row without items. Their tags are CPUs. */
void wl_stats_add_row(GArray *rows, char *name, const WlSeries *items);
/* Adds an item to the series for `key`, in a table from wl_stats_groups_new(). */
void wl_stats_groups_add(GHashTable *groups, guint key, WlPoint item);
GHashTable *wl_stats_groups_new(void);
