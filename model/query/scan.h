/* What the tables share: finding their lanes, and their common columns. */
#pragma once

#include "query/wanted.h"

void wl_sql_context_init(WlSqlContext *context, const WlTrace *trace, WlRange range, WlJob *job);
void wl_sql_context_clear(WlSqlContext *context);

void wl_sql_add_lane(WlSqlScan *scan, guint32 lane, guint32 first, guint32 end);
/* Adds the first `count` steps of a track, as far as they reach into the wanted time. */
void wl_sql_add_steps(WlSqlScan *scan, guint32 lane, const WlSteps *steps, guint32 count);
/* Calls `add` for each task that may be wanted. */
void wl_sql_each_task(WlSqlScan *scan, void (*add)(WlSqlScan *scan, const WlTask *task));
/* Moves the lane past its next wanted row, which it reads. FALSE at its end. */
gboolean wl_sql_next_in_lane(WlSqlScan *scan, WlSqlLane *lane, WlSqlRow *row);

static inline gboolean wl_sql_starts_in_range(const WlSqlScan *scan, const WlSqlRow *row)
{
    return row->start >= scan->context->range.from && row->start <= scan->context->range.to;
}

/* With a copy that lasts as long as the statement. For texts of which there are few. */
WlValue wl_sql_keep(WlSqlScan *scan, const char *text);
/* Frees `text`, which may be NULL. For WL_COLUMN_FLEETING. */
WlValue wl_sql_take(WlSqlScan *scan, char *text);
WlValue wl_sql_interrupt_name(WlSqlScan *scan, guint32 id);
WlValue wl_sql_priority(WlSqlScan *scan, int priority);
/* NULL in a trace whose times are not nanoseconds. */
WlValue wl_sql_duration(const WlSqlScan *scan, WlTime duration);

static inline const WlTask *wl_sql_task(const WlSqlScan *scan, guint32 id)
{
    return id == WL_NO_TASK ? NULL : wl_trace_task(scan->trace, id);
}

static inline WlValue wl_pid_value(const WlTask *task)
{
    return task ? wl_integer_value(task->pid) : WL_NULL_VALUE;
}

static inline WlValue wl_name_value(const WlTask *task)
{
    return wl_text_value(task ? task->name : NULL);
}

WlValue wl_sql_row_start(WlSqlScan *scan, const WlSqlRow *row);
WlValue wl_sql_row_end(WlSqlScan *scan, const WlSqlRow *row);
WlValue wl_sql_row_duration(WlSqlScan *scan, const WlSqlRow *row);
WlValue wl_sql_row_cpu(WlSqlScan *scan, const WlSqlRow *row);
WlValue wl_sql_row_pid(WlSqlScan *scan, const WlSqlRow *row);
WlValue wl_sql_row_task_name(WlSqlScan *scan, const WlSqlRow *row);
WlValue wl_sql_row_task_id(WlSqlScan *scan, const WlSqlRow *row);
WlValue wl_sql_row_priority(WlSqlScan *scan, const WlSqlRow *row);

#define WL_INTEGER_COLUMN(name, get, key, flags) \
    {                                            \
        name, "INTEGER", get, key, flags         \
    }
#define WL_TEXT_COLUMN(name, get, key, flags) \
    {                                         \
        name, "TEXT", get, key, flags         \
    }
#define WL_START_COLUMN(name) WL_INTEGER_COLUMN(name, wl_sql_row_start, WL_KEY_START, 0)
#define WL_TIME_COLUMNS                                                                      \
    WL_START_COLUMN("start_ns"), WL_INTEGER_COLUMN("end_ns", wl_sql_row_end, WL_KEY_END, 0), \
        WL_INTEGER_COLUMN("duration_ns", wl_sql_row_duration, 0, 0)
#define WL_TASK_COLUMNS(name)                                            \
    WL_INTEGER_COLUMN("pid", wl_sql_row_pid, WL_KEY_PID, WL_COLUMN_FEW), \
        WL_TEXT_COLUMN(name, wl_sql_row_task_name, WL_KEY_TASK_NAME, WL_COLUMN_FEW)
#define WL_TASK_ID_COLUMN \
    WL_INTEGER_COLUMN("task_id", wl_sql_row_task_id, WL_KEY_TASK_ID, WL_COLUMN_FEW)
#define WL_CPU_COLUMN WL_INTEGER_COLUMN("cpu", wl_sql_row_cpu, WL_KEY_CPU, WL_COLUMN_FEW)
#define WL_PRIORITY_COLUMN WL_TEXT_COLUMN("priority", wl_sql_row_priority, 0, WL_COLUMN_FEW)
