/*
 * The tables as SQLite's virtual tables. A plan is a text of pairs: a column and a WlSqlTest for
 * each constraint, and then a column and '+' or '-' for each term of the order.
 */
#include "query/module.h"

#include "base/merge.h"
#include "query/groups.h"

#define FIRST_COLUMN 'A'
#define MOST_COLUMNS 32

typedef enum {
    BY_LANE,
    BY_TIME,
    BY_GROUP,
} Order;

typedef struct {
    sqlite3_vtab base;
    const WlSqlTable *table;
    WlSqlContext *context;
} Table;

typedef struct {
    sqlite3_vtab_cursor base;
    WlSqlScan scan;
    Order order;
    WlSqlRow row;
    gboolean has_row;
    guint lane;       /* BY_LANE */
    WlMerge merge;    /* BY_TIME: each lane stands just past its head. */
    WlGroups *groups; /* BY_GROUP: a row is read only for a column that is not among its keys. */
    const WlValue *keys;
    guint8 key_of_column[MOST_COLUMNS]; /* From 1. */
    gboolean is_unread;
} Cursor;

static int connect_table(sqlite3 *database, void *context, int argc, const char *const *argv,
                         sqlite3_vtab **made, char **message)
{
    guint index = 0;
    while (!g_str_equal(wl_sql_table(index)->name, argv[0]))
        index++;
    const WlSqlTable *table = wl_sql_table(index);
    g_autoptr(GString) schema = g_string_new("CREATE TABLE x(");
    for (const WlSqlColumn *column = table->columns; column->name; column++)
        g_string_append_printf(schema, "\"%s\" %s%s%c", column->name, column->type,
                               column->flags & WL_COLUMN_HIDDEN ? " HIDDEN" : "",
                               column[1].name ? ',' : ')');
    int status = sqlite3_declare_vtab(database, schema->str);
    if (status == SQLITE_OK)
        *made = g_memdup2(&(Table){.table = table, .context = context}, sizeof(Table));
    return status;
}

static int disconnect_table(sqlite3_vtab *table)
{
    g_free(table);
    return SQLITE_OK;
}

/* 0 if no index helps. */
static WlSqlTest test_of(sqlite3_index_info *plan, int constraint, WlSqlKey key)
{
    gboolean is_time = key == WL_KEY_START || key == WL_KEY_END;
    switch (key ? plan->aConstraint[constraint].op : 0) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
        return !is_time && sqlite3_vtab_in(plan, constraint, 1) ? WL_TEST_IN : WL_TEST_EQUAL;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
        return is_time ? WL_TEST_AT_LEAST : 0;
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
        return is_time ? WL_TEST_AT_MOST : 0;
    default:
        return 0;
    }
}

static Order choose_order(const WlSqlTable *table, const sqlite3_index_info *plan,
                          sqlite3_str *text)
{
    const struct sqlite3_index_orderby *terms = plan->aOrderBy;
    if (plan->nOrderBy == 0 || plan->nOrderBy > WL_MAX_ORDER_TERMS)
        return BY_LANE;
    if (plan->nOrderBy == 1 && terms->iColumn >= 0 && !terms->desc && table->has_sorted_lanes &&
        table->columns[terms->iColumn].key == WL_KEY_START)
        return BY_TIME;
    for (int i = 0; i < plan->nOrderBy; i++)
        if (terms[i].iColumn < 0 || !(table->columns[terms[i].iColumn].flags & WL_COLUMN_FEW))
            return BY_LANE;
    for (int i = 0; i < plan->nOrderBy; i++)
        sqlite3_str_appendf(text, "%c%c", FIRST_COLUMN + terms[i].iColumn,
                            terms[i].desc ? '-' : '+');
    return BY_GROUP;
}

static int make_plan(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    const Table *self = (Table *)base;
    const WlSqlTable *table = self->table;
    const WlTrace *trace = self->context->trace;
    double rows = table->rows_per_event * (double)trace->n_events;
    double lanes = table->has_task_lanes ? trace->tasks->len : trace->n_cpus;
    sqlite3_str *text = sqlite3_str_new(NULL);
    for (int i = 0, used = 0; i < plan->nConstraint; i++) {
        int column = plan->aConstraint[i].iColumn;
        WlSqlKey key = column >= 0 && plan->aConstraint[i].usable ? table->columns[column].key : 0;
        WlSqlTest test = test_of(plan, i, key);
        if (!test)
            continue;
        plan->aConstraintUsage[i].argvIndex = ++used;
        sqlite3_str_appendf(text, "%c%c", FIRST_COLUMN + column, test);
        if (key == WL_KEY_START || key == WL_KEY_END) {
            rows /= test == WL_TEST_EQUAL ? 10000 : 100;
        } else if (key == WL_KEY_CPU || key == WL_KEY_LABEL) {
            rows /= 4;
        } else {
            rows /= table->has_task_lanes || key == WL_KEY_NUMBER ? 100 : 10;
            lanes = table->has_task_lanes ? 1 : lanes;
        }
    }
    Order order = choose_order(table, plan, text);
    plan->orderByConsumed = order != BY_LANE;
    plan->idxNum =
        order == BY_LANE && plan->nOrderBy == 0 && table->prefers_time_order ? BY_TIME : (int)order;
    plan->estimatedRows = (gint64)rows + 1;
    plan->estimatedCost = rows + lanes;
    int status = sqlite3_str_errcode(text);
    plan->idxStr = sqlite3_str_finish(text);
    plan->needToFreeIdxStr = TRUE;
    return status;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **made)
{
    const Table *table = (Table *)base;
    Cursor *cursor = g_new0(Cursor, 1);
    cursor->scan = (WlSqlScan){table->table, table->context, table->context->trace,
                               .lanes = g_array_new(FALSE, FALSE, sizeof(WlSqlLane))};
    *made = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    Cursor *self = (Cursor *)base;
    wl_wanted_reset(&self->scan.wanted, WL_ALL_TIME);
    g_array_unref(self->scan.lanes);
    g_free(self->scan.own);
    g_free(self->merge.heads);
    g_clear_pointer(&self->groups, wl_groups_free);
    g_free(self);
    return SQLITE_OK;
}

static WlSqlLane *lane_at(const Cursor *self, guint index)
{
    return &g_array_index(self->scan.lanes, WlSqlLane, index);
}

static void begin_merge(Cursor *self)
{
    self->merge = (WlMerge){g_renew(WlMergeHead, self->merge.heads, self->scan.lanes->len), 0};
    for (guint i = 0; i < self->scan.lanes->len; i++)
        if (wl_sql_next_in_lane(&self->scan, lane_at(self, i), &self->row))
            wl_merge_add(&self->merge, i, self->row.start);
}

static gboolean next_by_time(Cursor *self)
{
    if (self->merge.count == 0)
        return FALSE;
    WlSqlLane *lane = lane_at(self, self->merge.heads[0].source);
    self->row.lane = lane->lane;
    self->row.index = lane->next - 1;
    self->scan.table->read(&self->scan, &self->row);
    WlSqlRow ahead;
    if (wl_sql_next_in_lane(&self->scan, lane, &ahead))
        wl_merge_advance(&self->merge, ahead.start);
    else
        wl_merge_drop(&self->merge);
    return TRUE;
}

static gboolean next_by_lane(Cursor *self)
{
    for (; self->lane < self->scan.lanes->len; self->lane++)
        if (wl_sql_next_in_lane(&self->scan, lane_at(self, self->lane), &self->row))
            return TRUE;
    return FALSE;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    Cursor *self = (Cursor *)base;
    self->is_unread = self->order == BY_GROUP;
    if (self->order == BY_GROUP)
        self->has_row = (self->keys = wl_groups_next(self->groups, &self->row)) != NULL;
    else
        self->has_row = self->order == BY_TIME ? next_by_time(self) : next_by_lane(self);
    return SQLITE_OK;
}

static int begin_scan(sqlite3_vtab_cursor *base, int order, const char *plan, int argc,
                      sqlite3_value **argv)
{
    Cursor *self = (Cursor *)base;
    WlSqlScan *scan = &self->scan;
    const WlSqlColumn *columns = scan->table->columns;
    wl_wanted_reset(&scan->wanted, scan->context->range);
    for (int i = 0; i < argc; i++, plan += 2)
        wl_wanted_narrow(scan, columns[plan[0] - FIRST_COLUMN].key, plan[1], argv[i]);
    g_array_set_size(scan->lanes, 0);
    scan->table->list(scan);
    self->order = order;
    self->lane = 0;
    memset(self->key_of_column, 0, sizeof self->key_of_column);
    g_clear_pointer(&self->groups, wl_groups_free);
    if (order == BY_TIME) {
        begin_merge(self);
    } else if (order == BY_GROUP) {
        WlOrderTerm terms[WL_MAX_ORDER_TERMS];
        guint count = 0;
        for (; *plan; plan += 2) {
            terms[count++] = (WlOrderTerm){&columns[plan[0] - FIRST_COLUMN], plan[1] == '-'};
            self->key_of_column[plan[0] - FIRST_COLUMN] = count;
        }
        self->groups = wl_groups_new(scan, terms, count);
    }
    if (scan->context->file_changed)
        return SQLITE_ERROR;
    if (scan->is_out_of_memory)
        return SQLITE_NOMEM;
    return wl_job_check(scan->context->job, NULL) ? next_row(base) : SQLITE_INTERRUPT;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    return !((Cursor *)base)->has_row;
}

static int read_cell(sqlite3_vtab_cursor *base, sqlite3_context *call, int index)
{
    Cursor *self = (Cursor *)base;
    if (self->key_of_column[index]) {
        wl_sql_return(call, self->keys[self->key_of_column[index] - 1], FALSE);
        return SQLITE_OK;
    }
    if (self->is_unread)
        self->is_unread = !self->scan.table->read(&self->scan, &self->row);
    const WlSqlColumn *column = &self->scan.table->columns[index];
    wl_sql_return(call, column->get(&self->scan, &self->row),
                  (column->flags & WL_COLUMN_FLEETING) != 0);
    return self->scan.context->file_changed ? SQLITE_ERROR : SQLITE_OK;
}

static int read_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    *rowid = (gint64)wl_sql_row_place(&((Cursor *)base)->row);
    return SQLITE_OK;
}

gboolean wl_sql_add_tables(sqlite3 *database, WlSqlContext *context)
{
    /* With no xCreate, each module is a table of its own name. */
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xBestIndex = make_plan,
        .xDisconnect = disconnect_table,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = begin_scan,
        .xNext = next_row,
        .xEof = is_at_end,
        .xColumn = read_cell,
        .xRowid = read_rowid,
    };
    for (guint i = 0; wl_sql_table(i); i++)
        if (sqlite3_create_module(database, wl_sql_table(i)->name, &module, context))
            return FALSE;
    return TRUE;
}
