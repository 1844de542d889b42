#include "query/wanted.h"

#include <sqlite3.h>

static gsize loose_length(const char *text)
{
    gsize length = strlen(text);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return length;
}

static guint hash_loosely(gconstpointer key)
{
    const char *text = key;
    guint hash = 0;
    for (gsize i = loose_length(text); i-- > 0;)
        hash = hash * 33 + (guint8)g_ascii_tolower(text[i]);
    return hash;
}

/* True of all that BINARY, NOCASE or RTRIM takes for equal. */
static gboolean equal_loosely(gconstpointer a, gconstpointer b)
{
    gsize length = loose_length(a);
    return length == loose_length(b) && g_ascii_strncasecmp(a, b, length) == 0;
}

static GArray *new_list(void)
{
    return g_array_new(FALSE, FALSE, sizeof(gint64));
}

const GPtrArray *wl_tasks_of_pid(WlSqlContext *context, gint64 pid)
{
    if (!context->tasks_by_pid) {
        context->tasks_by_pid =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
        for (guint id = 0; id < context->trace->tasks->len; id++) {
            const WlTask *task = wl_trace_task(context->trace, id);
            gpointer key = GINT_TO_POINTER(task->pid);
            GPtrArray *tasks = g_hash_table_lookup(context->tasks_by_pid, key);
            if (!tasks)
                g_hash_table_insert(context->tasks_by_pid, key, tasks = g_ptr_array_new());
            g_ptr_array_add(tasks, (gpointer)task);
        }
    }
    return pid == (int)pid ? g_hash_table_lookup(context->tasks_by_pid, GINT_TO_POINTER(pid))
                           : NULL;
}

static void note_name(GHashTable *pids_by_name, const char *name, gint64 pid)
{
    GArray *pids = g_hash_table_lookup(pids_by_name, name);
    if (!pids)
        g_hash_table_insert(pids_by_name, (gpointer)name, pids = new_list());
    if (pids->len == 0 || g_array_index(pids, gint64, pids->len - 1) != pid)
        g_array_append_val(pids, pid);
}

static const GArray *pids_of_name(WlSqlContext *context, const char *name)
{
    const WlTrace *trace = context->trace;
    if (!context->pids_by_name) {
        context->pids_by_name =
            g_hash_table_new_full(hash_loosely, equal_loosely, NULL, (GDestroyNotify)g_array_unref);
        for (guint id = 0; id < trace->tasks->len; id++) {
            const WlTask *task = wl_trace_task(trace, id);
            note_name(context->pids_by_name, task->name, task->pid);
            for (guint32 i = 0; i < task->names.length; i++)
                note_name(context->pids_by_name, wl_names_get(trace->names, task->names.values[i]),
                          task->pid);
        }
    }
    return g_hash_table_lookup(context->pids_by_name, name);
}

void wl_wanted_reset(WlWanted *wanted, WlRange range)
{
    g_clear_pointer(&wanted->pids, g_array_unref);
    g_clear_pointer(&wanted->cpus, g_array_unref);
    g_clear_pointer(&wanted->numbers, g_array_unref);
    g_clear_pointer(&wanted->labels, g_hash_table_unref);
    wanted->starts = (WlRange){WL_NO_TIME, range.to};
    wanted->least_end = range.from;
}

static void narrow_time(WlWanted *wanted, WlSqlKey key, WlSqlTest test, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    WlTime time = sqlite3_value_int64(value);
    WlTime slack = type == SQLITE_FLOAT; /* For the fraction. */
    if (type == SQLITE_NULL)
        wanted->starts.to = WL_NO_TIME - 1;
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return;
    time = CLAMP(time, WL_NO_TIME, WL_TIME_MAX);
    WlTime *least = key == WL_KEY_START ? &wanted->starts.from : &wanted->least_end;
    if (test != WL_TEST_AT_MOST)
        *least = MAX(*least, time - slack);
    if (test != WL_TEST_AT_LEAST)
        wanted->starts.to = MIN(wanted->starts.to, time + slack);
}

/* Adds what the value may equal to `numbers`, or for a label to `labels`. FALSE if it cannot say.
 */
static gboolean collect(WlSqlScan *scan, WlSqlKey key, sqlite3_value *value, GArray *numbers,
                        GHashTable *labels)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL)
        return TRUE;
    if (key == WL_KEY_LABEL || key == WL_KEY_TASK_NAME) {
        const char *text = type == SQLITE_TEXT ? (const char *)sqlite3_value_text(value) : NULL;
        const GArray *pids = text && !labels ? pids_of_name(scan->context, text) : NULL;
        if (pids)
            g_array_append_vals(numbers, pids->data, pids->len);
        if (text && labels)
            g_hash_table_add(labels, g_strdup(text));
        return text != NULL;
    }
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return FALSE;
    gint64 number = sqlite3_value_int64(value);
    if (key != WL_KEY_TASK_ID)
        g_array_append_val(numbers, number);
    else if (number >= 0 && number < scan->trace->tasks->len)
        g_array_append_vals(numbers, &(gint64){wl_trace_task(scan->trace, number)->pid}, 1);
    return TRUE;
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return WL_COMPARE(*(const gint64 *)a, *(const gint64 *)b);
}

static void intersect(GArray **list, GArray *numbers)
{
    g_array_sort(numbers, compare_numbers);
    gint64 *all = (gint64 *)numbers->data;
    guint kept = 0;
    for (guint i = 0; i < numbers->len; i++)
        if ((kept == 0 || all[kept - 1] != all[i]) && wl_list_allows(*list, all[i]))
            all[kept++] = all[i];
    g_clear_pointer(list, g_array_unref);
    *list = g_array_ref(g_array_set_size(numbers, kept));
}

void wl_wanted_narrow(WlSqlScan *scan, WlSqlKey key, WlSqlTest test, sqlite3_value *value)
{
    WlWanted *wanted = &scan->wanted;
    if (key == WL_KEY_START || key == WL_KEY_END) {
        narrow_time(wanted, key, test, value);
        return;
    }
    g_autoptr(GArray) numbers = new_list();
    g_autoptr(GHashTable) labels =
        key == WL_KEY_LABEL ? g_hash_table_new_full(hash_loosely, equal_loosely, g_free, NULL)
                            : NULL;
    sqlite3_value *item = value;
    int status = test == WL_TEST_IN ? sqlite3_vtab_in_first(value, &item) : SQLITE_OK;
    while (status == SQLITE_OK && collect(scan, key, item, numbers, labels))
        status = test == WL_TEST_IN ? sqlite3_vtab_in_next(value, &item) : SQLITE_DONE;
    if (status != SQLITE_DONE)
        return;
    if (!labels)
        intersect(key == WL_KEY_CPU      ? &wanted->cpus
                  : key == WL_KEY_NUMBER ? &wanted->numbers
                                         : &wanted->pids,
                  numbers);
    else if (!wanted->labels)
        wanted->labels = g_steal_pointer(&labels);
}
