#include "query/sql.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/program.h"
#include "base/text.h"
#include "query/module.h"

#define MOST_MEMORY ((guint64)2 << 30)
#define LONGEST_VALUE (16 << 20)
#define STEPS_BETWEEN_CHECKS 10000

struct WlSql {
    WlSqlContext context;
    sqlite3 *database;
    sqlite3_stmt *statement;
    gboolean was_denied;
    GPtrArray *columns; /* NULL-terminated */
    WlValue *row;
    GPtrArray *texts; /* A GString for each column. */
};

static int authorize(void *data, int action, const char *table, const char *function,
                     const char *database, const char *view)
{
    WlSql *self = data;
    /* SQLite asks to update its schema as it declares a table, but runs none of that. */
    if (action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ||
        (action == SQLITE_UPDATE && g_str_equal(table, "sqlite_master")) ||
        (action == SQLITE_FUNCTION && !g_str_equal(function, "load_extension") &&
         !g_str_equal(function, "fts3_tokenizer")))
        return SQLITE_OK;
    self->was_denied = TRUE;
    return SQLITE_DENY;
}

static int is_cancelled(void *job)
{
    return !wl_job_check(job, NULL);
}

static gboolean confine(WlSql *self)
{
    sqlite3 *database = self->database;
    /* The limit is the whole process's, and the tables' own lists count towards it. */
    sqlite3_hard_heap_limit64(
        (gint64)CLAMP(wl_memory_budget().available / 2, 1 << 24, MOST_MEMORY));
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
    sqlite3_progress_handler(database, STEPS_BETWEEN_CHECKS, is_cancelled, self->context.job);
    return !sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL) &&
           !sqlite3_drop_modules(database, (const char *[]){"json_each", "json_tree", NULL}) &&
           !sqlite3_exec(database, "PRAGMA temp_store = MEMORY; PRAGMA query_only = 1", NULL, NULL,
                         NULL) &&
           !sqlite3_set_authorizer(database, authorize, self);
}

static gboolean refuse(GError **error)
{
    return wl_fail(error, WL_ERROR_INVALID,
                   _("A query is one SELECT statement. It changes nothing and opens no file."));
}

static gboolean fail(WlSql *self, GError **error)
{
    if (!wl_job_check(self->context.job, error))
        return FALSE;
    if (self->was_denied)
        return refuse(error);
    if (self->context.file_changed)
        return wl_fail(error, WL_ERROR_DAMAGED, _("The file changed while it was being read"));
    if (sqlite3_errcode(self->database) == SQLITE_NOMEM)
        return wl_fail(error, WL_ERROR_NO_MEMORY,
                       _("The query needs more than the %s MB that it may take. Narrow it by time, "
                         "task or event."),
                       wl_format_count(sqlite3_hard_heap_limit64(-1) >> 20).text);
    g_autofree char *message = wl_printable(sqlite3_errmsg(self->database));
    return wl_fail(error, WL_ERROR_INVALID, "%s", message);
}

static gboolean prepare(WlSql *self, const char *text, int *fault, GError **error)
{
    const char *rest;
    if (sqlite3_prepare_v2(self->database, text, -1, &self->statement, &rest)) {
        *fault = sqlite3_error_offset(self->database);
        return fail(self, error);
    }
    sqlite3_stmt *second = NULL;
    gboolean has_more = sqlite3_prepare_v2(self->database, rest, -1, &second, NULL) || second;
    sqlite3_finalize(second);
    if (has_more || !sqlite3_stmt_readonly(self->statement) ||
        sqlite3_column_count(self->statement) == 0)
        return refuse(error);
    return TRUE;
}

static void free_text(gpointer text)
{
    g_string_free(text, TRUE);
}

static void name_columns(WlSql *self)
{
    int count = sqlite3_column_count(self->statement);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < count; i++) {
        const char *given = sqlite3_column_name(self->statement, i);
        g_autofree char *plain = wl_printable(given ? given : "");
        char *name = g_strdup(plain);
        for (guint copy = 2; g_hash_table_contains(taken, name); copy++) {
            g_free(name);
            name = g_strdup_printf("%s:%u", plain, copy);
        }
        g_hash_table_add(taken, name);
        g_ptr_array_add(self->columns, name);
        g_ptr_array_add(self->texts, g_string_new(NULL));
    }
    self->row = g_new(WlValue, count);
}

WlSql *wl_sql_new(const WlTrace *trace, WlRange range, const char *text, WlJob *job, int *fault,
                  GError **error)
{
    g_autoptr(WlSql) self = g_new0(WlSql, 1);
    wl_sql_context_init(&self->context, trace, range, job);
    self->columns = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    self->texts = g_ptr_array_new_with_free_func(free_text);
    int offset = -1;
    gboolean is_open = !sqlite3_open_v2(":memory:", &self->database,
                                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) &&
                       confine(self) && wl_sql_add_tables(self->database, &self->context) &&
                       wl_sql_add_field(self->database, &self->context) &&
                       wl_sql_add_percentile(self->database);
    gboolean is_ready = is_open ? prepare(self, text, &offset, error) : fail(self, error);
    if (fault)
        *fault = offset <= (gssize)strlen(text) ? offset : -1;
    if (!is_ready)
        return NULL;
    name_columns(self);
    return g_steal_pointer(&self);
}

void wl_sql_free(WlSql *self)
{
    sqlite3_finalize(self->statement);
    sqlite3_close(self->database);
    wl_sql_context_clear(&self->context);
    g_ptr_array_unref(self->columns);
    g_ptr_array_unref(self->texts);
    g_free(self->row);
    g_free(self);
}

const char *const *wl_sql_columns(const WlSql *self)
{
    return (const char *const *)self->columns->pdata;
}

static WlValue read_cell(sqlite3_stmt *statement, int column, GString *text)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return WL_NULL_VALUE;
    if (type == SQLITE_INTEGER)
        return wl_integer_value(sqlite3_column_int64(statement, column));
    if (type == SQLITE_FLOAT)
        return (WlValue){WL_VALUE_REAL, .real = sqlite3_column_double(statement, column)};
    const guint8 *bytes = sqlite3_column_blob(statement, column);
    int size = bytes ? sqlite3_column_bytes(statement, column) : 0;
    g_string_truncate(text, 0);
    if (type == SQLITE_TEXT && size > 0)
        wl_append_printable(text, (const char *)bytes, size, WL_TEXT_KEEP_LINES);
    for (int i = 0; type == SQLITE_BLOB && i < size; i++)
        g_string_append_printf(text, "%02x", bytes[i]);
    return wl_text_value(text->str);
}

const WlValue *wl_sql_next(WlSql *self, GError **error)
{
    WlSpeech speech = wl_speech_begin_plain();
    int status = sqlite3_step(self->statement);
    wl_speech_end(speech);
    if (status != SQLITE_ROW) {
        if (status != SQLITE_DONE)
            fail(self, error);
        return NULL;
    }
    for (guint i = 0; i < self->columns->len; i++)
        self->row[i] = read_cell(self->statement, (int)i, self->texts->pdata[i]);
    /* Reading a cell may take memory too. */
    return sqlite3_errcode(self->database) != SQLITE_NOMEM || fail(self, error) ? self->row : NULL;
}
