/* What is added to SQLite. Each fails only for lack of memory. */
#pragma once

#include <sqlite3.h>

#include "query/scan.h"

gboolean wl_sql_add_tables(sqlite3 *database, WlSqlContext *context);
/* field(id, name): a field of an event. */
gboolean wl_sql_add_field(sqlite3 *database, WlSqlContext *context);
/* percentile(value, percent): by nearest rank, as everywhere else. */
gboolean wl_sql_add_percentile(sqlite3 *database);

static inline void wl_sql_return(sqlite3_context *call, WlValue value, gboolean is_fleeting)
{
    if (value.type == WL_VALUE_INTEGER)
        sqlite3_result_int64(call, value.integer);
    else if (value.type == WL_VALUE_REAL)
        sqlite3_result_double(call, value.real);
    else if (value.type == WL_VALUE_TEXT)
        sqlite3_result_text(call, value.text, -1, is_fleeting ? SQLITE_TRANSIENT : SQLITE_STATIC);
}
