#include "query/result.h"

#include <glib/gi18n.h>
#include <math.h>
#include <unistd.h>

#include "base/error.h"
#include "base/output.h"
#include "query/rows-out.h"

#define MOST_ROWS 100000
#define MOST_BYTES (64 << 20)
/* A table makes a widget for each cell in view. */
#define MOST_COLUMNS 64

WlSqlResult *wl_sql_result_new(const WlTrace *trace, WlRange range, const char *text)
{
    WlSqlResult *self = g_atomic_rc_box_new(WlSqlResult);
    *self = (WlSqlResult){wl_trace_ref(trace),
                          range,
                          g_strdup(text),
                          .fault = -1,
                          .cells = g_array_new(FALSE, FALSE, sizeof(WlValue)),
                          .texts = g_string_chunk_new(4096)};
    return self;
}

WlSqlResult *wl_sql_result_ref(WlSqlResult *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear_result(gpointer data)
{
    WlSqlResult *self = data;
    wl_trace_unref(self->trace);
    g_free(self->text);
    g_clear_error(&self->error);
    g_strfreev(self->columns);
    g_free(self->kinds);
    g_array_unref(self->cells);
    g_string_chunk_free(self->texts);
}

void wl_sql_result_unref(WlSqlResult *self)
{
    g_atomic_rc_box_release_full(self, clear_result);
}

static gboolean names_time(const char *name)
{
    return g_strv_contains((const char *[]){"time_ns", "start_ns", "end_ns", NULL}, name) ||
           g_str_has_suffix(name, "_at_ns");
}

static WlCellKind classify(const WlSqlResult *self, guint column)
{
    gboolean has_reals = FALSE, has_numbers = FALSE, fits_times = TRUE;
    for (guint row = 0; row < self->n_rows; row++) {
        WlValue value = wl_sql_result_cell(self, row, column);
        if (value.type == WL_VALUE_NULL)
            continue;
        if (value.type == WL_VALUE_TEXT ||
            (value.type == WL_VALUE_INTEGER && value.integer == WL_EMPTY_CELL))
            return WL_CELL_TEXT;
        has_numbers = TRUE;
        has_reals |= value.type == WL_VALUE_REAL;
        fits_times &= fabs(wl_value_number(value)) < (double)G_MAXINT64 / 2;
    }
    const char *name = self->columns[column];
    if (has_numbers && fits_times && g_str_has_suffix(name, "_ns"))
        return names_time(name) ? WL_CELL_TIME : WL_CELL_DURATION;
    return has_reals ? WL_CELL_REAL : has_numbers ? WL_CELL_NUMBER : WL_CELL_TEXT;
}

void wl_sql_result_fill(WlSqlResult *self, WlJob *job)
{
    g_autoptr(WlSql) sql =
        wl_sql_new(self->trace, self->range, self->text, job, &self->fault, &self->error);
    if (!sql)
        return;
    self->columns = g_strdupv((GStrv)wl_sql_columns(sql));
    self->n_columns = g_strv_length(self->columns);
    if (self->n_columns > MOST_COLUMNS) {
        wl_fail(&self->error, WL_ERROR_LIMIT,
                _("This page shows at most %d columns. “wakeline query” prints more."),
                MOST_COLUMNS);
        return;
    }
    gsize size = 0;
    for (const WlValue *row; (row = wl_sql_next(sql, &self->error)); self->n_rows++) {
        if ((self->has_more = self->n_rows == MOST_ROWS || size > MOST_BYTES))
            break;
        for (guint i = 0; i < self->n_columns; i++) {
            WlValue value = row[i];
            size += sizeof value + (value.type == WL_VALUE_TEXT ? strlen(value.text) : 0);
            if (value.type == WL_VALUE_TEXT)
                value.text = g_string_chunk_insert_const(self->texts, value.text);
            g_array_append_val(self->cells, value);
        }
    }
    self->kinds = g_new(WlCellKind, self->n_columns);
    for (guint i = 0; i < self->n_columns; i++)
        self->kinds[i] = classify(self, i);
}

int wl_sql_result_find_kind(const WlSqlResult *self, WlCellKind kind)
{
    for (guint i = 0; i < self->n_columns; i++)
        if (self->kinds[i] == kind)
            return (int)i;
    return -1;
}

static gint64 table_cell(WlTableData *data, WlCellKind kind, WlValue value, GString *scratch)
{
    if (value.type == WL_VALUE_NULL)
        return WL_EMPTY_CELL;
    if (kind == WL_CELL_REAL)
        return wl_real_cell(wl_value_number(value));
    if (kind != WL_CELL_TEXT)
        return wl_value_rounded(value);
    wl_append_value(g_string_truncate(scratch, 0), value);
    wl_sql_shorten(scratch);
    return wl_table_data_text(data, scratch->str);
}

void wl_sql_shorten(GString *text)
{
    const glong most = 300;
    g_strdelimit(text->str, "\n\t", ' ');
    if (text->len > most && g_utf8_strlen(text->str, -1) > most)
        g_string_append(
            g_string_truncate(text, g_utf8_offset_to_pointer(text->str, most) - text->str), "…");
}

WlTableData *wl_sql_result_table(const WlSqlResult *self)
{
    WlTableData *data = wl_table_data_new(NULL, 0);
    for (guint i = 0; i < self->n_columns; i++)
        wl_table_data_add_literal_column(data, self->columns[i], self->kinds[i]);
    g_autoptr(GString) scratch = g_string_new(NULL);
    gint64 cells[MOST_COLUMNS];
    for (guint row = 0; row < self->n_rows; row++) {
        for (guint i = 0; i < self->n_columns; i++)
            cells[i] = table_cell(data, self->kinds[i], wl_sql_result_cell(self, row, i), scratch);
        wl_table_data_add_row(data, cells, (WlRowTarget){WL_NO_TASK, WL_ALL_TIME, {0}});
    }
    return data;
}

static WlValue cell_named(const WlSqlResult *self, guint row, const char *name)
{
    for (guint i = 0; i < self->n_columns; i++)
        if (g_str_equal(self->columns[i], name))
            return wl_sql_result_cell(self, row, i);
    return WL_NULL_VALUE;
}

/* -1 unless it is a whole number below `limit`. */
static gint64 index_named(const WlSqlResult *self, guint row, const char *name, gint64 limit)
{
    WlValue value = cell_named(self, row, name);
    return value.type == WL_VALUE_INTEGER && value.integer >= 0 && value.integer < limit
               ? value.integer
               : -1;
}

static WlRange span_of(const WlSqlResult *self, guint row)
{
    WlTime start = index_named(self, row, "start_ns", WL_TIME_MAX);
    if (start >= 0) {
        WlTime length = index_named(self, row, "duration_ns", WL_TIME_MAX - start);
        return (WlRange){
            start, MAX(index_named(self, row, "end_ns", WL_TIME_MAX), start + MAX(length, 0))};
    }
    int column = wl_sql_result_find_kind(self, WL_CELL_TIME);
    WlValue time = column < 0 ? WL_NULL_VALUE : wl_sql_result_cell(self, row, column);
    start = time.type == WL_VALUE_NULL ? WL_NO_TIME : wl_value_rounded(time);
    return (WlRange){start, start};
}

WlSqlPlace wl_sql_result_place(const WlSqlResult *self, guint row, WlLatencyKind kind)
{
    const WlTrace *trace = self->trace;
    WlSqlPlace place = {WL_NO_TASK, span_of(self, row),
                        (int)index_named(self, row, "cpu", trace->n_cpus), kind};
    gint64 id = index_named(self, row, "task_id", trace->tasks->len);
    gint64 pid = index_named(self, row, "pid", G_MAXINT);
    WlTime time = place.span.from == WL_NO_TIME ? trace->end : place.span.from;
    const WlTask *task = id >= 0   ? wl_trace_task(trace, id)
                         : pid > 0 ? wl_trace_task_at(trace, (int)pid, 0, time)
                                   : NULL;
    if (task && !task->is_idle)
        place.task = task->id;
    WlValue named = cell_named(self, row, "kind");
    if (named.type == WL_VALUE_TEXT)
        wl_latency_kind_parse(named.text, &place.kind);
    return place;
}

typedef struct {
    WlSql *sql;
    gint64 (*write)(WlSql *sql, FILE *stream, GError **error);
    gint64 count;
} Saving;

static gboolean write_rows(int fd, gpointer data, GError **error)
{
    Saving *saving = data;
    int copy = dup(fd);
    FILE *stream = copy < 0 ? NULL : fdopen(copy, "w");
    if (!stream) {
        wl_fail_with_errno(error);
        if (copy >= 0)
            close(copy);
        return FALSE;
    }
    saving->count = saving->write(saving->sql, stream, error);
    fclose(stream);
    return saving->count >= 0;
}

char *wl_sql_result_save(gconstpointer result, const char *path, WlJob *job, GError **error)
{
    const WlSqlResult *self = result;
    g_autoptr(WlSql) sql = wl_sql_new(self->trace, self->range, self->text, job, NULL, error);
    Saving saving = {sql, wl_path_has_suffix(path, ".json") ? wl_sql_write_json : wl_sql_write_csv,
                     0};
    if (!sql || !wl_output_write((WlDestination){path, WL_REPLACE_ALL_BUT_INPUT, NULL}, write_rows,
                                 &saving, error))
        return NULL;
    g_autofree char *name = g_filename_display_basename(path);
    return g_strdup_printf(ngettext("Saved %s row to %s", "Saved %s rows to %s", saving.count),
                           wl_format_count(saving.count).text, name);
}
