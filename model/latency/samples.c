#include "latency/samples.h"

#include "base/compare.h"
#include "latency/cycles.h"

gboolean wl_next_whole_span(const WlTask *task, const WlNest *nest, WlNestPlace *place,
                            WlPoint *span)
{
    for (; place->level < nest->n_levels; place->level++, place->step = 0) {
        const WlSteps *track = &nest->levels[place->level];
        while (place->step + 1 < track->length) {
            guint32 step = place->step++;
            if (wl_span_class(track->values[step]) != WL_SPAN_WHOLE)
                continue;
            *span = (WlPoint){track->times[step], track->times[step + 1] - track->times[step],
                              task->id, wl_span_payload(track->values[step])};
            return TRUE;
        }
    }
    return FALSE;
}

static void add_spans(const WlTask *task, const WlNest *nest, WlName name, WlSeries *series)
{
    WlPoint span;
    for (WlNestPlace place = {0}; wl_next_whole_span(task, nest, &place, &span);) {
        if (name && span.tag != name)
            continue;
        span.tag = wl_steps_at(&task->cpus, span.time, G_MAXUINT32);
        wl_series_append(series, span);
    }
}

void wl_marker_durations(const WlTrace *trace, WlName name, guint32 task, WlSeries *series)
{
    guint32 end = task == WL_NO_TASK ? trace->tasks->len : task + 1;
    for (guint32 id = task == WL_NO_TASK ? 0 : task; id < end; id++) {
        const WlTask *writer = wl_trace_task(trace, id);
        add_spans(writer, &writer->markers, name, series);
        add_spans(writer, &writer->async_markers, name, series);
    }
    wl_series_sort(series);
}

static int compare_tags(gconstpointer a, gconstpointer b, gpointer unused)
{
    guint32 left = ((const WlPoint *)a)->tag, right = ((const WlPoint *)b)->tag;
    return (left > right) - (left < right);
}

static void sort_by_tag(WlSeries *series)
{
    if (series->length > 1)
        g_qsort_with_data(series->points, (int)series->length, sizeof(WlPoint), compare_tags, NULL);
}

static WlName without_final_number(const WlTrace *trace, WlName name)
{
    const char *text = wl_names_get(trace->names, name);
    gsize length = strlen(text);
    while (length > 1 && g_ascii_isdigit(text[length - 1]))
        length--;
    return text[length] ? wl_names_add(trace->names, text, length) : name;
}

void wl_spans_by_family(const WlTrace *trace, const WlTask *task, const WlNest *nest,
                        WlSeries *series)
{
    WlPoint span;
    for (WlNestPlace place = {0}; wl_next_whole_span(task, nest, &place, &span);) {
        span.task = span.tag;
        wl_series_append(series, span);
    }
    sort_by_tag(series);
    WlPoint *all = series->points;
    for (guint32 first = 0, end; first < series->length; first = end) {
        for (end = first; end < series->length && all[end].task == all[first].task;)
            end++;
        if (end - first <= 2)
            all[first].tag = all[end - 1].tag = without_final_number(trace, all[first].task);
    }
    sort_by_tag(series);
}

/* `seen` maps a name to its place in `kinds`, plus one. */
static void count_spans(const WlTask *task, const WlNest *nest, GHashTable *seen, GArray *kinds)
{
    WlPoint span;
    for (WlNestPlace at = {0}; wl_next_whole_span(task, nest, &at, &span);) {
        WlName name = span.tag;
        if (name == WL_NO_NAME)
            continue;
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(seen, GUINT_TO_POINTER(name)));
        if (place == 0) {
            place = g_array_append_vals(kinds, &(WlMarkerKind){name, task->id, 0}, 1)->len;
            g_hash_table_insert(seen, GUINT_TO_POINTER(name), GUINT_TO_POINTER(place));
        }
        g_array_index(kinds, WlMarkerKind, place - 1).count++;
    }
}

static int compare_kinds(gconstpointer a, gconstpointer b, gpointer names)
{
    const WlMarkerKind *left = a, *right = b;
    if (left->task != right->task)
        return left->task < right->task ? -1 : 1;
    return strcmp(wl_names_get(names, left->name), wl_names_get(names, right->name));
}

static gpointer make_kinds(const WlTrace *trace, guint key)
{
    GArray *kinds = g_array_new(FALSE, FALSE, sizeof(WlMarkerKind));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint32 id = 0; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        g_hash_table_remove_all(seen);
        count_spans(task, &task->markers, seen, kinds);
        count_spans(task, &task->async_markers, seen, kinds);
    }
    g_array_sort_with_data(kinds, compare_kinds, trace->names);
    return kinds;
}

const GArray *wl_marker_kinds(const WlTrace *trace)
{
    static const WlDerived derived = {make_kinds, (GDestroyNotify)g_array_unref};
    return wl_trace_derive(trace, &derived, 0);
}

void wl_task_periods(const WlTrace *trace, const WlTask *task, WlSeries *series)
{
    const WlCycles *cycles = wl_cycles_of(trace, task);
    WlPoint point = {.time = WL_NO_TIME, .task = task->id};
    for (const WlCycle *cycle = cycles->all; cycle < WL_END(cycles->all, cycles->count); cycle++) {
        /* One that began with no wake-up follows at once on the last. */
        WlTime start = wl_task_wake_of(task, cycle->step) ? wl_steps_end(&task->states, cycle->step)
                       : cycle == cycles->all             ? cycle->start
                                                          : MAX(cycle[-1].end, cycle->start);
        if (cycle > cycles->all && start != WL_TIME_MAX &&
            !wl_task_is_in_doubt(trace, task, point.time, start)) {
            point.value = start - point.time;
            wl_series_append(series, point);
        }
        point.time = start;
        point.tag = cycle->cpu;
    }
}

const WlPoint *wl_series_slice(const WlSeries *series, WlRange range, guint32 *count)
{
    guint32 first = wl_series_count_before(series, range.from);
    *count = MAX(wl_series_count_before(series, range.to + 1), first) - first;
    return *count ? series->points + first : NULL;
}

static void clear_series(gpointer series)
{
    wl_series_clear(series);
}

GArray *wl_split_by_cpu(const WlTrace *trace, const WlPoint *points, guint32 count)
{
    GArray *split = g_array_new(FALSE, TRUE, sizeof(WlSeries));
    g_array_set_clear_func(split, clear_series);
    g_array_set_size(split, trace->n_cpus);
    for (guint32 i = 0; i < count; i++)
        if (points[i].tag < trace->n_cpus)
            wl_series_append(&g_array_index(split, WlSeries, points[i].tag), points[i]);
    return split;
}

gboolean wl_trace_has_marker_spans(const WlTrace *trace)
{
    for (guint32 id = 0; id < trace->tasks->len; id++)
        if (wl_trace_task(trace, id)->markers.n_levels +
                wl_trace_task(trace, id)->async_markers.n_levels >
            0)
            return TRUE;
    return FALSE;
}

const WlNest *wl_device_spans(const WlTrace *trace)
{
    const WlNest *nest = trace->n_cpus > 0 ? &wl_trace_task(trace, 0)->async_markers : NULL;
    return nest && nest->n_levels > 0 ? nest : NULL;
}

gboolean wl_marker_is_frame(const WlTrace *trace, WlName name)
{
    const char *text = wl_names_get(trace->names, name);
    return g_str_has_prefix(text, "Choreographer#doFrame") || g_str_has_prefix(text, "DrawFrame") ||
           g_str_equal(text, "performTraversals");
}

/* A thread that draws does so among its first spans. */
static gpointer find_frames(const WlTrace *trace, guint key)
{
    gboolean *found = g_new0(gboolean, 1);
    for (guint32 id = trace->n_cpus; id < trace->tasks->len && !*found; id++) {
        const WlNest *nest = &wl_trace_task(trace, id)->markers;
        for (guint32 step = 0; nest->n_levels > 0 && step < MIN(nest->levels[0].length, 256);
             step++)
            *found |= wl_span_class(nest->levels[0].values[step]) == WL_SPAN_WHOLE &&
                      wl_marker_is_frame(trace, wl_span_payload(nest->levels[0].values[step]));
    }
    return found;
}

gboolean wl_trace_has_frames(const WlTrace *trace)
{
    static const WlDerived derived = {find_frames, g_free};
    return *(const gboolean *)wl_trace_derive(trace, &derived, 0);
}
