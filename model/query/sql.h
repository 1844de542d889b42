/*
 * One SELECT statement on a trace's tables, which docs/queries.md lists. It can change nothing and
 * reach no file, its memory is bounded, and its job can cancel it. For one thread at a time.
 */
#pragma once

#include "query/value.h"
#include "trace.h"

typedef struct WlSql WlSql;

/*
 * The tables hold only what lies in `range`. A wrong statement gives WL_ERROR_INVALID, and `fault`,
 * unless NULL, gets the byte at which it goes wrong, or -1. `job` may be NULL.
 */
WlSql *wl_sql_new(const WlTrace *trace, WlRange range, const char *text, WlJob *job, int *fault,
                  GError **error);
void wl_sql_free(WlSql *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlSql, wl_sql_free)

/* Printable, and no two alike. */
const char *const *wl_sql_columns(const WlSql *self);
/*
 * The next row, valid until the next call; or NULL at the end and on failure. Texts are printable,
 * perhaps on several lines, and the same in every locale. A blob comes as hexadecimal text.
 */
const WlValue *wl_sql_next(WlSql *self, GError **error);
