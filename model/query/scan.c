#include "query/scan.h"

void wl_sql_context_init(WlSqlContext *context, const WlTrace *trace, WlRange range, WlJob *job)
{
    *context = (WlSqlContext){trace, range, job, .texts = g_string_chunk_new(1024),
                              .scratch = g_string_new(NULL)};
}

void wl_sql_context_clear(WlSqlContext *context)
{
    g_string_chunk_free(context->texts);
    g_string_free(context->scratch, TRUE);
    g_clear_pointer(&context->tasks_by_pid, g_hash_table_unref);
    g_clear_pointer(&context->pids_by_name, g_hash_table_unref);
    g_free(context->interrupt_names);
    g_clear_pointer(&context->decoder, wl_decoder_free);
    g_clear_pointer(&context->incidents, wl_incidents_free);
    for (gsize i = 0; i < G_N_ELEMENTS(context->spans); i++)
        g_clear_pointer(&context->spans[i], wl_array_free);
    for (guint i = 0; i < WL_N_RECENT_PATHS; i++)
        if (context->paths[i].incident)
            wl_path_clear(&context->paths[i].path);
}

void wl_sql_add_lane(WlSqlScan *scan, guint32 lane, guint32 first, guint32 end)
{
    if (first < end)
        g_array_append_vals(scan->lanes, &(WlSqlLane){lane, first, end}, 1);
}

void wl_sql_add_steps(WlSqlScan *scan, guint32 lane, const WlSteps *steps, guint32 count)
{
    WlRange time = wl_wanted_time(&scan->wanted);
    guint32 first = WL_BISECT(i, 0, count, wl_steps_end(steps, i) < time.from);
    wl_sql_add_lane(scan, lane, first, WL_BISECT(i, first, count, steps->times[i] <= time.to));
}

void wl_sql_each_task(WlSqlScan *scan, void (*add)(WlSqlScan *scan, const WlTask *task))
{
    const GArray *pids = scan->wanted.pids;
    for (guint i = 0; i < (pids ? pids->len : 1) && wl_job_check(scan->context->job, NULL); i++) {
        const GPtrArray *tasks =
            pids ? wl_tasks_of_pid(scan->context, g_array_index(pids, gint64, i))
                 : scan->trace->tasks;
        for (guint task = 0; tasks && task < tasks->len; task++)
            add(scan, tasks->pdata[task]);
    }
}

gboolean wl_sql_next_in_lane(WlSqlScan *scan, WlSqlLane *lane, WlSqlRow *row)
{
    const WlWanted *wanted = &scan->wanted;
    while (TRUE) {
        if (scan->table->skip)
            scan->table->skip(scan, lane);
        if (lane->next >= lane->end)
            return FALSE;
        row->lane = lane->lane;
        row->index = lane->next++;
        if (scan->table->read(scan, row) && wl_list_allows(wanted->cpus, row->cpu) &&
            (!row->task || wl_list_allows(wanted->pids, row->task->pid)))
            return TRUE;
    }
}

WlValue wl_sql_keep(WlSqlScan *scan, const char *text)
{
    return wl_text_value(g_string_chunk_insert_const(scan->context->texts, text));
}

WlValue wl_sql_take(WlSqlScan *scan, char *text)
{
    g_autofree char *taken = text;
    return wl_text_value(taken ? g_string_assign(scan->context->scratch, taken)->str : NULL);
}

WlValue wl_sql_interrupt_name(WlSqlScan *scan, guint32 id)
{
    WlSqlContext *context = scan->context;
    if (!context->interrupt_names)
        context->interrupt_names = g_new0(const char *, scan->trace->interrupts->len);
    if (!context->interrupt_names[id]) {
        g_autofree char *name = wl_trace_interrupt_name(scan->trace, id);
        context->interrupt_names[id] = wl_sql_keep(scan, name).text;
    }
    return wl_text_value(context->interrupt_names[id]);
}

WlValue wl_sql_priority(WlSqlScan *scan, int priority)
{
    return priority == WL_NO_PRIORITY ? WL_NULL_VALUE
                                      : wl_sql_keep(scan, wl_format_priority(priority).text);
}

WlValue wl_sql_duration(const WlSqlScan *scan, WlTime duration)
{
    return scan->trace->timeless ? WL_NULL_VALUE : wl_integer_value(duration);
}

WlValue wl_sql_row_start(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(row->start);
}

WlValue wl_sql_row_end(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(row->end);
}

WlValue wl_sql_row_duration(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_sql_duration(scan, row->end - row->start);
}

WlValue wl_sql_row_cpu(WlSqlScan *scan, const WlSqlRow *row)
{
    return row->cpu < 0 ? WL_NULL_VALUE : wl_integer_value(row->cpu);
}

WlValue wl_sql_row_pid(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_pid_value(row->task);
}

WlValue wl_sql_row_task_name(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_name_value(row->task);
}

WlValue wl_sql_row_task_id(WlSqlScan *scan, const WlSqlRow *row)
{
    return row->task ? wl_integer_value(row->task->id) : WL_NULL_VALUE;
}

WlValue wl_sql_row_priority(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_sql_priority(scan,
                           row->task ? wl_task_priority_at(row->task, row->start) : WL_NO_PRIORITY);
}
