/*
 * From a query's constraints to the rows that a table need look at. They may be too many, never too
 * few: a value that SQLite would convert narrows nothing, and texts match under any collation.
 */
#pragma once

#include "base/compare.h"
#include "query/table.h"

struct sqlite3_value;

/* How a column is held against a value. Those that exclude the value count as including it. */
typedef enum {
    WL_TEST_EQUAL = '=',
    WL_TEST_IN = 'i',
    WL_TEST_AT_LEAST = '>',
    WL_TEST_AT_MOST = '<',
} WlSqlTest;

/* Allows all that reaches into `range`. `wanted` starts zeroed. */
void wl_wanted_reset(WlWanted *wanted, WlRange range);
void wl_wanted_narrow(WlSqlScan *scan, WlSqlKey key, WlSqlTest test, struct sqlite3_value *value);

/* A wanted row ends at or after its `from`, and starts at or before its `to`. */
static inline WlRange wl_wanted_time(const WlWanted *wanted)
{
    return (WlRange){MAX(wanted->starts.from, wanted->least_end), wanted->starts.to};
}

static inline gboolean wl_list_allows(const GArray *list, gint64 number)
{
    if (!list)
        return TRUE;
    guint32 at = WL_BISECT(i, 0, list->len, g_array_index(list, gint64, i) < number);
    return at < list->len && g_array_index(list, gint64, at) == number;
}

static inline gboolean wl_wanted_label(const WlWanted *wanted, const char *label)
{
    return !wanted->labels || g_hash_table_contains(wanted->labels, label);
}

/* NULL if there are none. */
const GPtrArray *wl_tasks_of_pid(WlSqlContext *context, gint64 pid);
