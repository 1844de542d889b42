/* The table events, and the function field(). A lane is a stream. */
#include <glib/gi18n-lib.h>

#include "query/groups.h"
#include "query/module.h"
#include "report/excerpt/event-lines.h"

/* Where the last row of a stream lay, which spares the next a search. */
typedef struct {
    guint32 block, run;
} Bookmark;

/* The scan's own block: a Bookmark for each stream, then a byte for each type that is wanted. */
static Bookmark *bookmarks_of(const WlSqlScan *scan)
{
    return scan->own;
}

static guint8 *wanted_types(const WlSqlScan *scan)
{
    return (guint8 *)(bookmarks_of(scan) + scan->trace->streams->len);
}

static void list_events(WlSqlScan *scan)
{
    const WlTrace *trace = scan->trace;
    if (!scan->own)
        scan->own = g_malloc0(trace->streams->len * sizeof(Bookmark) + trace->types->len + 1);
    for (guint id = 0; scan->wanted.labels && id < trace->types->len; id++) {
        const WlEventType *type = wl_trace_type(trace, id);
        wanted_types(scan)[id] = type->count > 0 && wl_wanted_label(&scan->wanted, type->name);
    }
    WlRange time = wl_wanted_time(&scan->wanted);
    for (guint id = 0; id < trace->streams->len && time.from <= time.to; id++) {
        const WlStream *stream = wl_trace_stream(trace, id);
        if (!wl_list_allows(scan->wanted.cpus, stream->cpu))
            continue;
        guint32 first = wl_stream_count_before(stream, time.from);
        wl_sql_add_lane(scan, id, first, wl_stream_count_before(stream, time.to + 1));
    }
}

static int pid_at(const WlSqlScan *scan, const WlStream *stream, guint32 index)
{
    guint32 *run = &bookmarks_of(scan)[stream->id].run;
    *run = wl_stream_find_holder_near(stream->runs, sizeof(WlRun), index, *run);
    return g_array_index(stream->runs, WlRun, *run).pid;
}

static void skip_events(WlSqlScan *scan, WlSqlLane *lane)
{
    if (!scan->wanted.pids && !scan->wanted.labels)
        return;
    const WlStream *stream = wl_trace_stream(scan->trace, lane->lane);
    const guint8 *types = scan->wanted.labels ? wanted_types(scan) : NULL;
    guint32 index = lane->next;
    while (index < lane->end) {
        if (scan->wanted.pids && !wl_list_allows(scan->wanted.pids, pid_at(scan, stream, index)))
            index = wl_stream_run_end(stream, bookmarks_of(scan)[stream->id].run);
        else if (types && !types[stream->types[index]])
            index++;
        else
            break;
    }
    lane->next = index;
}

/* Leaves the task out, since most queries do not ask for it. */
static gboolean read_event(WlSqlScan *scan, WlSqlRow *row)
{
    const WlStream *stream = row->item = wl_trace_stream(scan->trace, row->lane);
    guint32 *block = &bookmarks_of(scan)[row->lane].block;
    *block = wl_stream_find_holder_near(stream->blocks, sizeof(WlBlock), row->index, *block);
    row->start = g_array_index(stream->blocks, WlBlock, *block).time + stream->times[row->index];
    row->cpu = stream->cpu;
    row->task = NULL;
    return TRUE;
}

static WlEventRef ref_of(const WlSqlRow *row)
{
    return (WlEventRef){row->item, row->index};
}

static const WlTask *task_of(const WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_trace_task_at(scan->trace, pid_at(scan, row->item, row->index), row->cpu, row->start);
}

static WlValue pid(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(pid_at(scan, row->item, row->index));
}

static WlValue task_name(WlSqlScan *scan, const WlSqlRow *row)
{
    const WlTask *task = task_of(scan, row);
    return wl_text_value(task ? wl_trace_task_name_at(scan->trace, task, row->start) : NULL);
}

static WlValue task_id(WlSqlScan *scan, const WlSqlRow *row)
{
    const WlTask *task = task_of(scan, row);
    return task ? wl_integer_value(task->id) : WL_NULL_VALUE;
}

static WlValue event_name(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_text_value(wl_type_of_event(scan->trace, ref_of(row))->name);
}

static WlValue system_name(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_text_value(wl_type_of_event(scan->trace, ref_of(row))->system);
}

static WlValue buffer(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_text_value(ref_of(row).stream->buffer);
}

static WlValue id(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value((gint64)wl_sql_row_place(row));
}

static WlEvent decode(WlSqlContext *context, WlEventRef ref)
{
    if (!context->decoder)
        context->decoder = wl_decoder_new(context->trace);
    WlEvent event;
    context->file_changed |= !wl_decoder_read(context->decoder, ref, &event);
    return event;
}

static WlValue text(WlSqlScan *scan, const WlSqlRow *row)
{
    WlEvent event = decode(scan->context, ref_of(row));
    return wl_text_value(wl_decoder_text(scan->context->decoder, &event));
}

static WlValue flags(WlSqlScan *scan, const WlSqlRow *row)
{
    WlEvent event = decode(scan->context, ref_of(row));
    return wl_sql_keep(scan, wl_event_flags_text(&event).text);
}

static WlValue fields(WlSqlScan *scan, const WlSqlRow *row)
{
    WlEvent event = decode(scan->context, ref_of(row));
    WlJson json = {.out = g_string_truncate(scan->context->scratch, 0)};
    wl_json_event_fields(&json, NULL, &event);
    return wl_text_value(json.out->str);
}

static const WlSqlColumn columns[] = {
    WL_START_COLUMN("time_ns"),
    WL_CPU_COLUMN,
    WL_INTEGER_COLUMN("pid", pid, WL_KEY_PID, WL_COLUMN_FEW),
    WL_TEXT_COLUMN("task", task_name, WL_KEY_TASK_NAME, WL_COLUMN_FEW),
    WL_TEXT_COLUMN("event", event_name, WL_KEY_LABEL, WL_COLUMN_FEW),
    WL_TEXT_COLUMN("text", text, 0, WL_COLUMN_FLEETING),
    WL_INTEGER_COLUMN("id", id, 0, 0),
    WL_INTEGER_COLUMN("task_id", task_id, WL_KEY_TASK_ID, WL_COLUMN_FEW),
    WL_TEXT_COLUMN("system", system_name, 0, WL_COLUMN_FEW | WL_COLUMN_HIDDEN),
    WL_TEXT_COLUMN("buffer", buffer, 0, WL_COLUMN_FEW | WL_COLUMN_HIDDEN),
    WL_TEXT_COLUMN("flags", flags, 0, WL_COLUMN_FEW | WL_COLUMN_HIDDEN),
    WL_TEXT_COLUMN("fields", fields, 0, WL_COLUMN_FLEETING | WL_COLUMN_HIDDEN),
    {0},
};

const WlSqlTable wl_events_table = {
    .name = "events",
    .description = N_("Every event. field(id, 'next_pid') reads one of its fields"),
    .columns = columns,
    .rows_per_event = 1,
    .has_sorted_lanes = TRUE,
    .prefers_time_order = TRUE,
    .list = list_events,
    .read = read_event,
    .skip = skip_events,
};

/* As in the events' JSON, a pointer is text. So is a number that SQLite's integers cannot hold. */
static WlValue value_of_field(const WlEvent *event, const WlField *field, GString *scratch)
{
    gsize size;
    gint64 number;
    if (!wl_event_bytes(event, field, &size))
        return WL_NULL_VALUE;
    if (wl_field_is_number(field) && field->kind != WL_FIELD_POINTER &&
        wl_event_number(event, field, &number) && (number >= 0 || field->kind == WL_FIELD_SIGNED))
        return wl_integer_value(number);
    wl_event_append_field(event, field, g_string_truncate(scratch, 0));
    return wl_text_value(scratch->str);
}

static void read_field(sqlite3_context *call, int argc, sqlite3_value **argv)
{
    WlSqlContext *context = sqlite3_user_data(call);
    const WlTrace *trace = context->trace;
    const char *name = (const char *)sqlite3_value_text(argv[1]);
    if (!name || sqlite3_value_type(argv[0]) != SQLITE_INTEGER)
        return;
    WlSqlRow row;
    wl_sql_row_set_place(&row, sqlite3_value_int64(argv[0]));
    if (row.lane >= trace->streams->len || row.index >= wl_trace_stream(trace, row.lane)->length)
        return;
    WlEventRef ref = {wl_trace_stream(trace, row.lane), row.index};
    const WlField *field = wl_event_type_find_field(wl_type_of_event(trace, ref), name);
    if (!field)
        return;
    WlEvent event = decode(context, ref);
    if (context->file_changed)
        sqlite3_result_error_code(call, SQLITE_ERROR);
    else
        wl_sql_return(call, value_of_field(&event, field, context->scratch), TRUE);
}

gboolean wl_sql_add_field(sqlite3 *database, WlSqlContext *context)
{
    return !sqlite3_create_function(database, "field", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                    context, read_field, NULL, NULL);
}
