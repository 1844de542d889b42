/*
 * A table of the trace, as SQLite sees it through module.c.
 *
 * Its rows lie in lanes, such as a CPU's events or a task's states, and are read in place by lane
 * and index. A table may hand over rows that a query does not want, since SQLite tests each again.
 */
#pragma once

#include "events/decoder.h"
#include "incidents/incidents.h"
#include "kernel/spans.h"
#include "query/value.h"

#define WL_N_RECENT_PATHS 7

typedef struct {
    const WlIncident *incident; /* Or NULL. */
    WlPath path;
} WlSqlPath;

/* What lasts as long as the statement. */
typedef struct {
    const WlTrace *trace;
    WlRange range;
    WlJob *job;
    gboolean file_changed;
    GStringChunk *texts;
    GString *scratch;
    /* The rest is made when first needed. */
    GHashTable *tasks_by_pid; /* A GPtrArray of tasks. */
    GHashTable *pids_by_name; /* A GArray of gint64, by any name that a task had. */
    const char **interrupt_names;
    WlDecoder *decoder;
    WlIncidents *incidents;
    WlSqlPath paths[WL_N_RECENT_PATHS];
    WlArray *spans[WL_N_SPAN_SOURCES + 1];
    WlTime longest_spans[WL_N_SPAN_SOURCES + 1];
} WlSqlContext;

/* Which index a constraint on a column can use. */
typedef enum {
    WL_KEY_NONE,
    WL_KEY_START,
    WL_KEY_END,
    WL_KEY_PID,
    WL_KEY_TASK_NAME,
    WL_KEY_TASK_ID,
    WL_KEY_CPU,
    WL_KEY_LABEL,  /* The text by which the table chooses lanes, such as a kind. */
    WL_KEY_NUMBER, /* Likewise, a number. */
} WlSqlKey;

/* What a query's constraints leave. A NULL list allows all. */
typedef struct {
    WlRange starts;
    WlTime least_end;
    GArray *pids, *cpus, *numbers; /* gint64, ascending */
    GHashTable *labels;
} WlWanted;

typedef struct {
    guint32 lane, index;
    WlTime start, end;
    const WlTask *task; /* Or NULL. */
    int cpu;            /* Or -1. */
    union {
        WlWait wait;
        gconstpointer item; /* The table's own. */
    };
} WlSqlRow;

typedef struct {
    guint32 lane, next, end;
} WlSqlLane;

typedef struct WlSqlTable WlSqlTable;

/* One pass over a table. */
typedef struct {
    const WlSqlTable *table;
    WlSqlContext *context;
    const WlTrace *trace;
    WlWanted wanted;
    GArray *lanes; /* WlSqlLane */
    gpointer own;  /* One block of the table's, which outlasts the pass. */
    gboolean is_out_of_memory;
} WlSqlScan;

typedef enum {
    WL_COLUMN_FEW = 1 << 0,      /* It has few values, so the table itself can group by it. */
    WL_COLUMN_FLEETING = 1 << 1, /* Its text lasts only until the next cell is read. */
    WL_COLUMN_HIDDEN = 1 << 2,   /* From SELECT *. */
} WlSqlColumnFlags;

typedef struct {
    const char *name;
    const char *type;
    WlValue (*get)(WlSqlScan *scan, const WlSqlRow *row);
    WlSqlKey key;
    WlSqlColumnFlags flags;
} WlSqlColumn;

struct WlSqlTable {
    const char *name;
    const char *description;    /* Marked with N_(). */
    const WlSqlColumn *columns; /* At most 32, and then one without a name. */
    double rows_per_event;      /* A guess, for the order of joins. */
    gboolean has_task_lanes;
    gboolean has_sorted_lanes; /* By start, so that they can be merged. */
    gboolean prefers_time_order;
    /* Calls wl_sql_add_lane() for each that may hold a wanted row. */
    void (*list)(WlSqlScan *scan);
    /* Fills in the row at its `lane` and `index`, if there is one. */
    gboolean (*read)(WlSqlScan *scan, WlSqlRow *row);
    /* Moves the lane on past unwanted rows, at less cost than reading them. May be NULL. */
    void (*skip)(WlSqlScan *scan, WlSqlLane *lane);
};

/* NULL past the last. */
const WlSqlTable *wl_sql_table(guint index);

extern const WlSqlTable wl_tasks_table, wl_runs_table, wl_states_table, wl_waits_table,
    wl_cycles_table, wl_uncertain_waits_table, wl_interrupts_table, wl_spans_table,
    wl_counters_table, wl_incidents_table, wl_path_table, wl_events_table;
