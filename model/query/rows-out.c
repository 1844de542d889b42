#include "query/rows-out.h"

#include <math.h>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

void wl_append_value(GString *out, WlValue value)
{
    if (value.type == WL_VALUE_INTEGER) {
        wl_append_number(out, value.integer);
    } else if (value.type == WL_VALUE_TEXT) {
        g_string_append(out, value.text);
    } else if (value.type == WL_VALUE_REAL) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", value.real), NULL) !=
            value.real)
            g_ascii_dtostr(text, sizeof text, value.real);
        g_string_append(out, text);
    }
}

static gint64 finish(FILE *stream, gint64 count, GError *failure, GError **error)
{
    if (failure)
        g_propagate_error(error, failure);
    else if (fflush(stream) != 0 || ferror(stream))
        wl_fail_with_errno(error);
    else
        return count;
    return -1;
}

static void write_csv_line(const WlValue *row, guint n_columns, GString *line, FILE *stream)
{
    g_string_truncate(line, 0);
    for (guint i = 0; i < n_columns; i++) {
        if (row[i].type == WL_VALUE_TEXT)
            wl_append_csv_cell(line, row[i].text);
        else
            wl_append_value(line, row[i]);
        g_string_append_c(line, i + 1 < n_columns ? ',' : '\n');
    }
    /* Readers skip an empty line. */
    fputs(line->len > 1 ? line->str : "\"\"\n", stream);
}

gint64 wl_sql_write_csv(WlSql *sql, FILE *stream, GError **error)
{
    const char *const *columns = wl_sql_columns(sql);
    guint n_columns = g_strv_length((GStrv)columns);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autofree WlValue *header = g_new(WlValue, n_columns);
    for (guint i = 0; i < n_columns; i++)
        header[i] = wl_text_value(columns[i]);
    GError *failure = NULL;
    const WlValue *row = wl_sql_next(sql, &failure);
    if (!failure)
        write_csv_line(header, n_columns, line, stream);
    gint64 count = 0;
    for (; row && !ferror(stream); row = wl_sql_next(sql, &failure), count++)
        write_csv_line(row, n_columns, line, stream);
    return finish(stream, count, failure, error);
}

static void add_member(WlJson *json, const char *key, WlValue value, GString *scratch)
{
    if (value.type == WL_VALUE_TEXT) {
        wl_json_text(json, key, value.text);
    } else if (value.type == WL_VALUE_NULL ||
               (value.type == WL_VALUE_REAL && !isfinite(value.real))) {
        wl_json_null(json, key);
    } else {
        wl_append_value(g_string_truncate(scratch, 0), value);
        wl_json_literal(json, key, scratch->str);
    }
}

gint64 wl_sql_write_json(WlSql *sql, FILE *stream, GError **error)
{
    const char *const *columns = wl_sql_columns(sql);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    WlJson json = {out, 2, .stream = stream};
    wl_json_begin_object(&json, NULL);
    wl_json_begin_array(&json, "rows");
    GError *failure = NULL;
    gint64 count = 0;
    for (const WlValue *row; !ferror(stream) && (row = wl_sql_next(sql, &failure)); count++) {
        wl_json_begin_object(&json, NULL);
        for (guint i = 0; columns[i]; i++)
            add_member(&json, columns[i], row[i], scratch);
        wl_json_end(&json);
    }
    if (!failure) {
        wl_json_end(&json);
        wl_json_end(&json);
        fputc('\n', stream);
    }
    return finish(stream, count, failure, error);
}
