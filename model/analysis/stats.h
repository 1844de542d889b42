/* Totals by task, CPU, marker and so on, all in one shape. A new kind is a row of the table. */
#pragma once

#include "analysis/distribution.h"
#include "trace.h"

typedef struct {
    WlRange range;
    const GArray *tasks; /* guint32 ids; NULL or empty for all. */
    const GArray *cpus;  /* Likewise. */
} WlScope;

typedef struct {
    char *name;
    guint32 task; /* Of the row, or of its longest item; or WL_NO_TASK. */
    int cpu;      /* Likewise, or -1. */
    WlDistribution items;
} WlStatsRow;

typedef struct {
    const char *name;                    /* As after --by. */
    const char *heading, *count_heading; /* Untranslated. */
    const char *description;             /* Untranslated. */
    gboolean timed;                      /* Its items have lengths; else only a count. */
    void (*collect)(const WlTrace *trace, const WlScope *scope, GArray *rows);
} WlStatsKind;

/* NULL past the last. */
const WlStatsKind *wl_stats_kind(guint index);
const WlStatsKind *wl_stats_kind_find(const char *name);

/* WlStatsRow, by falling total and then count. */
GArray *wl_stats(const WlTrace *trace, const WlStatsKind *kind, const WlScope *scope);

/* For collectors. Takes `name`; adds no row without items. Their tags are CPUs. */
void wl_stats_add_row(GArray *rows, char *name, const WlSeries *items);
/* Adds an item to the series for `key`, in a table from wl_stats_groups_new(). */
void wl_stats_groups_add(GHashTable *groups, guint key, WlPoint item);
GHashTable *wl_stats_groups_new(void);
/* For each id below `count`, whether it is in the set; all are if that is NULL or empty. */
guint8 *wl_scope_flags(const GArray *set, guint count);
