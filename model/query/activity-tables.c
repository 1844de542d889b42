/* The tables interrupts, spans and counters. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "latency/samples.h"
#include "query/scan.h"

static const char *const level_names[WL_N_INTERRUPT_LEVELS] = {
    [WL_INTERRUPT_SOFT] = "soft", [WL_INTERRUPT_HARD] = "hard", [WL_INTERRUPT_TIMER] = "timer"};

static void list_interrupts(WlSqlScan *scan)
{
    for (guint lane = 0; lane < scan->trace->n_cpus * WL_N_INTERRUPT_LEVELS; lane++) {
        guint cpu = lane / WL_N_INTERRUPT_LEVELS, level = lane % WL_N_INTERRUPT_LEVELS;
        const WlSteps *track = &scan->trace->cpus[cpu].interrupts[level];
        /* The last step has no end. */
        if (track->length > 0 && wl_list_allows(scan->wanted.cpus, cpu) &&
            wl_wanted_label(&scan->wanted, level_names[level]))
            wl_sql_add_steps(scan, lane, track, track->length - 1);
    }
}

static gboolean read_interrupt(WlSqlScan *scan, WlSqlRow *row)
{
    row->cpu = (int)(row->lane / WL_N_INTERRUPT_LEVELS);
    const WlSteps *track =
        &scan->trace->cpus[row->cpu].interrupts[row->lane % WL_N_INTERRUPT_LEVELS];
    row->item = &track->values[row->index];
    row->start = track->times[row->index];
    row->end = track->times[row->index + 1];
    if (wl_span_class(track->values[row->index]) == WL_INTERRUPT_NONE)
        return FALSE;
    row->task = wl_cpu_task_at(scan->trace, row->cpu, row->start);
    return wl_sql_starts_in_range(scan, row);
}

static WlValue interrupt_name(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_sql_interrupt_name(scan, wl_span_payload(*(const guint32 *)row->item));
}

static WlValue interrupt_level(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_text_value(level_names[row->lane % WL_N_INTERRUPT_LEVELS]);
}

static WlValue is_resumed(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(wl_span_class(*(const guint32 *)row->item) == WL_INTERRUPT_RESUMED);
}

static WlValue own_time(WlSqlScan *scan, const WlSqlRow *row)
{
    WlDigest hard = {0};
    if (row->lane % WL_N_INTERRUPT_LEVELS == WL_INTERRUPT_SOFT)
        wl_steps_digest(&scan->trace->cpus[row->cpu].interrupts[WL_INTERRUPT_HARD], row->start,
                        row->end, NULL, &hard);
    return wl_sql_duration(scan, row->end - row->start - hard.time[WL_INTERRUPT_ENTERED] -
                                     hard.time[WL_INTERRUPT_RESUMED]);
}

static const WlSqlColumn interrupt_columns[] = {
    WL_TEXT_COLUMN("name", interrupt_name, 0, WL_COLUMN_FEW),
    WL_TEXT_COLUMN("kind", interrupt_level, WL_KEY_LABEL, WL_COLUMN_FEW),
    WL_TIME_COLUMNS,
    WL_INTEGER_COLUMN("own_ns", own_time, 0, 0),
    WL_CPU_COLUMN,
    WL_INTEGER_COLUMN("resumed", is_resumed, 0, WL_COLUMN_FEW),
    WL_TASK_COLUMNS("task"),
    WL_TASK_ID_COLUMN,
    {0},
};

const WlSqlTable wl_interrupts_table = {
    .name = "interrupts",
    .description = N_("Hard interrupts, softirqs and timer handlers, and the task that each hit"),
    .columns = interrupt_columns,
    .rows_per_event = 0.15,
    .has_sorted_lanes = TRUE,
    .list = list_interrupts,
    .read = read_interrupt,
};

/* Spans come from a walk that cannot be entered midway, so a query lists the kinds that it reads.
 */

#define MARKERS WL_N_SPAN_SOURCES

static const char *const span_kinds[MARKERS + 1] = {
    [WL_SPANS_CALL] = "function", [WL_SPANS_SYSCALL] = "syscall", [WL_SPANS_PROBE] = "probe",
    [WL_SPANS_WORK] = "work",     [WL_SPANS_TIMER] = "timer",     [WL_SPANS_OFF_CPU] = "off-cpu",
    [MARKERS] = "marker",
};

typedef struct {
    WlTime start, end, length;
    WlName name;
    guint32 task;
    gint16 cpu;
    guint16 depth;
} Span;

typedef struct {
    WlSqlScan *scan;
    WlArray *spans;
    WlTime longest;
} Listing;

static void keep_span(Listing *listing, Span span)
{
    listing->longest = MAX(listing->longest, span.end - span.start);
    WL_APPEND(listing->spans, span);
}

static void keep_kernel_span(const WlSpan *span, const WlSpan *outer, WlPass *pass,
                             gpointer listing)
{
    if (span->seen == WL_SEEN_WHOLE)
        keep_span(listing, (Span){span->start, span->end, span->length, span->name, span->task,
                                  (gint16)span->cpu, span->level});
}

static void keep_markers(Listing *listing, const WlTask *task, const WlNest *nest)
{
    WlRange range = listing->scan->context->range;
    WlPoint span;
    for (WlNestPlace place = {0}; wl_next_whole_span(task, nest, &place, &span);)
        if (span.time >= range.from && span.time <= range.to)
            keep_span(listing, (Span){span.time, span.time + span.value,
                                      listing->scan->trace->timeless ? 0 : span.value, span.tag,
                                      task->id, (gint16)wl_steps_at(&task->cpus, span.time, -1),
                                      nest == &task->markers ? place.level : 0});
}

WL_DEFINE_ASCENDING(compare_spans, Span, start)

static void list_spans_of_kind(WlSqlScan *scan, guint kind)
{
    const WlTrace *trace = scan->trace;
    Listing listing = {scan, wl_array_new(sizeof(Span)), 0};
    for (guint id = 0; kind == MARKERS && id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        keep_markers(&listing, task, &task->markers);
        keep_markers(&listing, task, &task->async_markers);
    }
    WlSpanQuery query = {.source = kind, .range = scan->context->range, .job = scan->context->job};
    if (kind != MARKERS && wl_trace_has_spans(trace, kind))
        wl_each_span(trace, &query, keep_kernel_span, &listing);
    wl_array_sort(listing.spans, compare_spans);
    scan->context->spans[kind] = listing.spans;
    scan->context->longest_spans[kind] = listing.longest;
}

static void list_spans(WlSqlScan *scan)
{
    WlRange time = wl_wanted_time(&scan->wanted);
    for (guint kind = 0; kind <= MARKERS; kind++) {
        if (!span_kinds[kind] || !wl_wanted_label(&scan->wanted, span_kinds[kind]))
            continue;
        if (!scan->context->spans[kind])
            list_spans_of_kind(scan, kind);
        const Span *spans = (const Span *)scan->context->spans[kind]->data;
        guint32 count = scan->context->spans[kind]->len;
        WlTime from = MAX(scan->wanted.starts.from, time.from - scan->context->longest_spans[kind]);
        guint32 first = WL_BISECT(i, 0, count, spans[i].start < from);
        wl_sql_add_lane(scan, kind, first, WL_BISECT(i, first, count, spans[i].start <= time.to));
    }
}

static gboolean read_span(WlSqlScan *scan, WlSqlRow *row)
{
    const Span *span = row->item =
        &g_array_index(scan->context->spans[row->lane], Span, row->index);
    row->start = span->start;
    row->end = span->end;
    row->task = wl_sql_task(scan, span->task);
    row->cpu = span->cpu;
    return TRUE;
}

static WlValue span_name(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_text_value(wl_names_get(scan->trace->names, ((const Span *)row->item)->name));
}

static WlValue span_kind(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_text_value(span_kinds[row->lane]);
}

static WlValue span_length(WlSqlScan *scan, const WlSqlRow *row)
{
    WlTime length = ((const Span *)row->item)->length;
    return length ? wl_integer_value(length) : wl_sql_duration(scan, 0);
}

static WlValue span_depth(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(((const Span *)row->item)->depth);
}

static const WlSqlColumn span_columns[] = {
    WL_TEXT_COLUMN("name", span_name, 0, WL_COLUMN_FEW),
    WL_TEXT_COLUMN("kind", span_kind, WL_KEY_LABEL, WL_COLUMN_FEW),
    WL_START_COLUMN("start_ns"),
    WL_INTEGER_COLUMN("end_ns", wl_sql_row_end, WL_KEY_END, 0),
    WL_INTEGER_COLUMN("duration_ns", span_length, 0, 0),
    WL_INTEGER_COLUMN("depth", span_depth, 0, WL_COLUMN_FEW),
    WL_CPU_COLUMN,
    WL_TASK_COLUMNS("task"),
    WL_TASK_ID_COLUMN,
    {0},
};

const WlSqlTable wl_spans_table = {
    .name = "spans",
    .description = N_("Marker spans, system calls, traced functions and their like"),
    .columns = span_columns,
    .rows_per_event = 0.1,
    .has_sorted_lanes = TRUE,
    .list = list_spans,
    .read = read_span,
};

static const WlCounter *counter_of(const WlSqlScan *scan, guint32 lane)
{
    return &g_array_index(scan->trace->counters, WlCounter, lane);
}

static void list_counters(WlSqlScan *scan)
{
    WlRange time = wl_wanted_time(&scan->wanted);
    for (guint lane = 0; lane < scan->trace->counters->len; lane++) {
        const WlCounter *counter = counter_of(scan, lane);
        if (wl_wanted_label(&scan->wanted, counter->name))
            wl_sql_add_lane(scan, lane, wl_series_count_before(&counter->readings, time.from),
                            wl_series_count_before(&counter->readings, time.to + 1));
    }
}

static gboolean read_counter(WlSqlScan *scan, WlSqlRow *row)
{
    row->start = row->end = counter_of(scan, row->lane)->readings.points[row->index].time;
    row->task = NULL;
    row->cpu = -1;
    return TRUE;
}

static WlValue counter_name(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_text_value(counter_of(scan, row->lane)->name);
}

static WlValue counter_pid(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(counter_of(scan, row->lane)->pid);
}

static WlValue reading(WlSqlScan *scan, const WlSqlRow *row)
{
    const WlCounter *counter = counter_of(scan, row->lane);
    gint64 value = counter->readings.points[row->index].value;
    return counter->decimals
               ? (WlValue){WL_VALUE_REAL, .real = (double)value / pow(10, counter->decimals)}
               : wl_integer_value(value);
}

static const WlSqlColumn counter_columns[] = {
    WL_TEXT_COLUMN("name", counter_name, WL_KEY_LABEL, WL_COLUMN_FEW),
    WL_START_COLUMN("time_ns"),
    {"value", "NUMERIC", reading, 0, 0},
    WL_INTEGER_COLUMN("pid", counter_pid, 0, WL_COLUMN_FEW),
    {0},
};

const WlSqlTable wl_counters_table = {
    .name = "counters",
    .description = N_("The readings of counter markers"),
    .columns = counter_columns,
    .rows_per_event = 0.01,
    .has_sorted_lanes = TRUE,
    .list = list_counters,
    .read = read_counter,
};
