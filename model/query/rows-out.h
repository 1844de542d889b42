/* A query's rows as text. */
#pragma once

#include <stdio.h>

#include "query/sql.h"

/* A real in the fewest digits that give it back. NULL adds nothing. */
void wl_append_value(GString *out, WlValue value);

/* Each writes all rows as they come, and returns how many; or -1, and leaves the text unfinished.
 */
gint64 wl_sql_write_csv(WlSql *sql, FILE *stream, GError **error);
gint64 wl_sql_write_json(WlSql *sql, FILE *stream, GError **error);
