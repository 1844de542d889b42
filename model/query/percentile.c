#include <math.h>

#include "query/module.h"

typedef struct {
    gint64 *values; /* Integers; once a real has come, the ordinals of reals. */
    guint32 count, capacity;
    gboolean has_reals;
    double percent;
} Samples;

/* Turns the bits of a double into an integer that sorts as it does, and back. */
static gint64 flip(gint64 bits)
{
    return bits < 0 ? bits ^ G_MAXINT64 : bits;
}

static gint64 ordinal_of(double real)
{
    return flip((WlValue){WL_VALUE_REAL, .real = real}.integer);
}

static gboolean is_number(sqlite3_value *value)
{
    int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static gboolean make_room(Samples *self)
{
    if (self->count < self->capacity)
        return TRUE;
    guint32 capacity = self->capacity * 2 + 16;
    gint64 *grown = sqlite3_realloc64(self->values, capacity * (guint64)sizeof *grown);
    if (grown)
        *self = (Samples){grown, self->count, capacity, self->has_reals, self->percent};
    return grown != NULL;
}

static void add_sample(sqlite3_context *call, int argc, sqlite3_value **argv)
{
    if (sqlite3_value_type(argv[0]) == SQLITE_NULL)
        return;
    double percent = sqlite3_value_double(argv[1]);
    if (!is_number(argv[0]) || !is_number(argv[1]) || percent < 0 || percent > 100) {
        /* Untranslated, like SQLite's own. */
        sqlite3_result_error(call, "percentile() takes numbers, and a percentage from 0 to 100",
                             -1);
        return;
    }
    Samples *self = sqlite3_aggregate_context(call, sizeof *self);
    if (!self || !make_room(self)) {
        sqlite3_result_error_nomem(call);
        return;
    }
    if (!self->has_reals && sqlite3_value_type(argv[0]) == SQLITE_FLOAT) {
        self->has_reals = TRUE;
        for (guint32 i = 0; i < self->count; i++)
            self->values[i] = ordinal_of((double)self->values[i]);
    }
    self->percent = percent;
    self->values[self->count++] =
        self->has_reals ? ordinal_of(sqlite3_value_double(argv[0])) : sqlite3_value_int64(argv[0]);
}

static void find_percentile(sqlite3_context *call)
{
    const guint64 whole = 100000000; /* In integers, since 99.9 is no double. */
    Samples *self = sqlite3_aggregate_context(call, 0);
    if (!self || self->count == 0)
        return;
    guint64 rank = (self->count * (guint64)llround(self->percent * 1e6) + whole - 1) / whole;
    gint64 found = wl_ranked_value(self->values, self->count, MAX(rank, 1) - 1);
    wl_sql_return(call,
                  self->has_reals ? (WlValue){WL_VALUE_REAL, .integer = flip(found)}
                                  : wl_integer_value(found),
                  FALSE);
    sqlite3_free(self->values);
}

gboolean wl_sql_add_percentile(sqlite3 *database)
{
    return !sqlite3_create_function(database, "percentile", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                    NULL, NULL, add_sample, find_percentile);
}
