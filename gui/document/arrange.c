#include "arrange.h"

#include "base/compare.h"
#include "kernel/processes.h"
#include "row-data.h"

/* Of one kind. The rest can be added from the menu. */
#define MOST_AUTOMATIC_ROWS 8

char *wl_row_key_title(const WlScene *scene, WlRowKey key)
{
    return key.kind->title(wl_scene_trace_of(scene, key.source), key.id);
}

static WlRow *row_at(const WlScene *scene, guint index)
{
    return scene->rows->pdata[index];
}

static guint index_of(const WlScene *scene, const WlRow *row)
{
    guint index = scene->rows->len;
    g_ptr_array_find(scene->rows, row, &index);
    return index;
}

static gboolean belongs_under(const WlScene *scene, WlRowKey head, WlRowKey row)
{
    if (row.source != head.source)
        return row.kind == scene->kinds->vcpu &&
               (head.kind == scene->kinds->cpu || head.kind == scene->kinds->trace);
    if (row.kind == head.kind)
        return FALSE;
    if (head.kind == scene->kinds->trace)
        return TRUE;
    if (row.kind->scope != head.kind->scope || row.kind == scene->kinds->process)
        return FALSE;
    if (head.kind == scene->kinds->process)
        return wl_process_of(wl_scene_trace_of(scene, row.source), row.id) == head.id;
    return (head.kind == scene->kinds->cpu || head.kind == scene->kinds->task) && row.id == head.id;
}

static guint family_end(const WlScene *scene, guint index)
{
    const WlRow *head = row_at(scene, index);
    guint end = index + 1;
    while (end < scene->rows->len && row_at(scene, end)->pinned == head->pinned &&
           belongs_under(scene, wl_row_key(head), wl_row_key(row_at(scene, end))))
        end++;
    return end;
}

guint wl_scene_next_shown(const WlScene *scene, guint index)
{
    return row_at(scene, index)->collapsed ? family_end(scene, index) : index + 1;
}

const WlRow *wl_scene_find_key(const WlScene *scene, WlRowKey key)
{
    for (guint i = 0; i < scene->rows->len; i++) {
        WlRow *row = row_at(scene, i);
        if (row->id == key.id && row->source == key.source && row->kind == key.kind)
            return row;
    }
    return NULL;
}

static WlRow *insert(WlScene *scene, WlRowKey key, guint index)
{
    WlRow *row = g_new(WlRow, 1);
    *row = (WlRow){.source = key.source,
                   .kind = key.kind,
                   .id = key.id,
                   .height = wl_scene_natural_height(scene, key)};
    g_ptr_array_insert(scene->rows, (int)index, row);
    return row;
}

WlRow *wl_scene_append_key(WlScene *scene, WlRowKey key)
{
    WlRow *row = (WlRow *)wl_scene_find_key(scene, key);
    return row ? row : insert(scene, key, scene->rows->len);
}

const WlRow *wl_scene_find_row(const WlScene *scene, const WlRowClass *kind, guint32 id)
{
    return wl_scene_find_key(scene, (WlRowKey){0, kind, id});
}

WlRow *wl_scene_add_row(WlScene *scene, const WlRowClass *kind, guint32 id)
{
    return wl_scene_append_key(scene, (WlRowKey){0, kind, id});
}

static void add_automatic_rows(WlScene *scene, WlRowScope scope, guint32 id)
{
    const WlRowClass *kind;
    for (guint i = 0; (kind = scene->kinds->all[i]); i++)
        if (kind->automatic && kind->scope == scope &&
            !(kind->yields_to_switches && scene->trace->contents & WL_HAS_SWITCH) &&
            wl_row_exists(kind, scene->trace, id))
            wl_scene_add_row(scene, kind, id);
}

static void add_trace_wide_rows(WlScene *scene, gboolean leading)
{
    const WlRowClass *kind;
    for (guint i = 0; (kind = scene->kinds->all[i]); i++) {
        if (!kind->automatic || kind->leads != leading)
            continue;
        if (kind->scope == WL_SCOPE_TRACE && wl_row_exists(kind, scene->trace, 0))
            wl_scene_add_row(scene, kind, 0);
        g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint32));
        if (kind->list)
            kind->list(scene->trace, ids);
        for (guint n = 0; n < MIN(ids->len, MOST_AUTOMATIC_ROWS); n++)
            wl_scene_add_row(scene, kind, g_array_index(ids, guint32, n));
    }
}

/* Without switches, the CPUs' rows show little, and the threads' spans are what there is to see. */
static void add_tasks_with_markers(WlScene *scene)
{
    const WlTrace *trace = scene->trace;
    for (guint32 id = trace->n_cpus, count = 0;
         id < trace->tasks->len && count < MOST_AUTOMATIC_ROWS; id++) {
        if (wl_trace_task(trace, id)->markers.n_levels > 0) {
            wl_scene_add_task(scene, id);
            count++;
        }
    }
}

void wl_scene_add_default_rows(WlScene *scene, const GArray *cpus)
{
    const WlTrace *trace = scene->trace;
    guint kept = scene->rows->len;
    if (!wl_latency_advice(trace, scene->kind))
        wl_scene_add_row(scene, scene->kinds->latency, 0)->pinned = TRUE;
    add_trace_wide_rows(scene, TRUE);
    if (!(trace->contents & WL_HAS_SWITCH))
        add_tasks_with_markers(scene);
    for (guint i = 0; cpus && i < cpus->len; i++)
        if (g_array_index(cpus, guint32, i) < trace->n_cpus)
            wl_scene_add_cpu(scene, g_array_index(cpus, guint32, i));
    for (guint cpu = 0; (!cpus || cpus->len == 0) && cpu < trace->n_cpus; cpu++)
        if (trace->cpus[cpu].n_events > 0 || trace->cpus[cpu].blind.length > 0 ||
            trace->cpus[cpu].was_in_use)
            wl_scene_add_cpu(scene, cpu);
    add_trace_wide_rows(scene, FALSE);
    for (guint i = kept; (!cpus || cpus->len == 0) && i < scene->rows->len; i++)
        row_at(scene, i)->is_default = TRUE;
}

void wl_scene_add_cpu(WlScene *scene, guint32 cpu)
{
    wl_scene_add_row(scene, scene->kinds->cpu, cpu);
    add_automatic_rows(scene, WL_SCOPE_CPU, cpu);
}

void wl_scene_add_task(WlScene *scene, guint32 task)
{
    if (wl_scene_find_row(scene, scene->kinds->task, task))
        return;
    wl_scene_add_row(scene, scene->kinds->task, task);
    add_automatic_rows(scene, WL_SCOPE_TASK, task);
}

void wl_scene_remove_task(WlScene *scene, guint32 task)
{
    for (guint i = scene->rows->len; i-- > 0;) {
        const WlRow *row = scene->rows->pdata[i];
        if (wl_row_primary_task(row) == task)
            g_ptr_array_remove_index(scene->rows, i);
    }
}

/* The closest relative: a task's own row rather than its process's, or its trace's. */
static const WlRow *find_head(const WlScene *scene, WlRowKey key)
{
    const WlRowClass *own =
        key.kind->scope == WL_SCOPE_CPU ? scene->kinds->cpu : scene->kinds->task;
    const WlRowClass *const kinds[] = {own, scene->kinds->process, scene->kinds->trace};
    for (gsize k = 0; k < G_N_ELEMENTS(kinds); k++) {
        for (guint i = 0; i < scene->rows->len; i++) {
            WlRowKey head = wl_row_key(row_at(scene, i));
            if (head.kind == kinds[k] && head.source == key.source &&
                belongs_under(scene, head, key))
                return row_at(scene, i);
        }
    }
    return NULL;
}

static guint end_of_primary_trace(const WlScene *scene)
{
    guint index = 0;
    while (index < scene->rows->len && row_at(scene, index)->kind != scene->kinds->trace)
        index++;
    return index;
}

WlRow *wl_scene_place_key(WlScene *scene, WlRowKey key)
{
    WlRow *row = (WlRow *)wl_scene_find_key(scene, key);
    if (!row) {
        const WlRow *head = find_head(scene, key);
        guint end = key.source ? scene->rows->len : end_of_primary_trace(scene);
        row = insert(scene, key, head ? family_end(scene, index_of(scene, head)) : end);
        row->pinned = head ? head->pinned : wl_row_is_primary(row, scene->kinds->latency);
    }
    wl_scene_unfold_to(scene, row);
    return row;
}

void wl_scene_unfold_to(WlScene *scene, const WlRow *row)
{
    for (guint i = 0, index = index_of(scene, row); i < index; i++)
        if (wl_scene_next_shown(scene, i) > index)
            row_at(scene, i)->collapsed = FALSE;
}

const WlRow *wl_scene_selected_row(const WlScene *scene)
{
    for (guint i = 0; i < scene->rows->len; i++)
        if (row_at(scene, i)->selected)
            return row_at(scene, i);
    return NULL;
}

void wl_scene_select_row(WlScene *scene, const WlRow *row)
{
    for (guint i = 0; i < scene->rows->len; i++)
        row_at(scene, i)->selected = row_at(scene, i) == row;
}

void wl_scene_remove_family(WlScene *scene, const WlRow *row)
{
    guint index = index_of(scene, row);
    g_ptr_array_remove_range(scene->rows, index, family_end(scene, index) - index);
}

void wl_scene_pin_family(WlScene *scene, const WlRow *row, gboolean pinned)
{
    guint index = index_of(scene, row);
    for (guint end = family_end(scene, index); index < end; index++) {
        row_at(scene, index)->pinned = pinned;
        row_at(scene, index)->transient = FALSE;
    }
}

static void reverse(WlScene *scene, guint from, guint to)
{
    for (gpointer *rows = scene->rows->pdata; from + 1 < to; from++, to--) {
        gpointer first = rows[from];
        rows[from] = rows[to - 1];
        rows[to - 1] = first;
    }
}

static void swap_runs(WlScene *scene, guint from, guint middle, guint to)
{
    reverse(scene, from, middle);
    reverse(scene, middle, to);
    reverse(scene, from, to);
}

void wl_scene_move_family(WlScene *scene, const WlRow *row, const WlRow *before)
{
    guint first = index_of(scene, row), end = family_end(scene, first);
    guint place = index_of(scene, before);
    wl_scene_pin_family(scene, row, row->pinned);
    if (place < first)
        swap_runs(scene, place, first, end);
    else if (place > end)
        swap_runs(scene, first, end, place);
}

void wl_scene_place_new_rows(WlScene *scene, guint first)
{
    guint end = scene->rows->len;
    if (first == end)
        return;
    const WlRow *head = find_head(scene, wl_row_key(row_at(scene, first)));
    guint place = head ? family_end(scene, index_of(scene, head)) : end_of_primary_trace(scene);
    for (guint i = first; head && i < end; i++)
        row_at(scene, i)->pinned = head->pinned;
    swap_runs(scene, MIN(place, first), first, end);
}

void wl_scene_nudge_family(WlScene *scene, const WlRow *row, int direction)
{
    guint first = index_of(scene, row), count = scene->rows->len;
    const WlRow *before = row;
    if (direction < 0) {
        for (guint i = 0; i < first;) {
            if (row_at(scene, i)->pinned == row->pinned)
                before = row_at(scene, i);
            i = family_end(scene, i) <= first ? family_end(scene, i) : i + 1;
        }
    } else {
        guint next = family_end(scene, first);
        while (next < count && row_at(scene, next)->pinned != row->pinned)
            next++;
        next = next < count ? family_end(scene, next) : count;
        before = next < count ? row_at(scene, next) : NULL;
    }
    wl_scene_move_family(scene, row, before);
}

/* A flag for each task of the primary trace. */
static guint8 *tasks_with_rows(const WlScene *scene)
{
    guint8 *has_row = g_malloc0(scene->trace->tasks->len);
    for (guint i = 0; i < scene->rows->len; i++)
        if (wl_row_is_primary(row_at(scene, i), scene->kinds->task))
            has_row[row_at(scene, i)->id] = TRUE;
    return has_row;
}

void wl_scene_add_bare_tasks(WlScene *scene, const GArray *tasks)
{
    g_autofree guint8 *has_row = tasks_with_rows(scene);
    for (guint i = 0; i < tasks->len; i++) {
        guint32 task = g_array_index(tasks, guint32, i);
        if (!has_row[task])
            insert(scene, (WlRowKey){0, scene->kinds->task, task}, scene->rows->len);
        has_row[task] = TRUE;
    }
}

guint wl_scene_add_tasks(WlScene *scene, const GArray *tasks)
{
    g_autofree guint8 *has_row = tasks_with_rows(scene);
    guint left_out = 0;
    for (guint i = 0; i < tasks->len; i++) {
        guint32 task = g_array_index(tasks, guint32, i);
        if (has_row[task])
            continue;
        if (scene->rows->len >= WL_MOST_ROWS) {
            left_out++;
            continue;
        }
        has_row[task] = TRUE;
        insert(scene, (WlRowKey){0, scene->kinds->task, task}, scene->rows->len);
        add_automatic_rows(scene, WL_SCOPE_TASK, task);
    }
    return left_out;
}

guint wl_scene_place_tasks(WlScene *scene, const GArray *tasks)
{
    guint kept = scene->rows->len, left_out = wl_scene_add_tasks(scene, tasks);
    swap_runs(scene, MIN(end_of_primary_trace(scene), kept), kept, scene->rows->len);
    return left_out;
}

/* WL_NO_TASK for a row that is not to be gathered. */
static guint32 process_of_row(const WlScene *scene, const WlRow *row)
{
    return !row->pinned && wl_row_primary_task(row) != WL_NO_TASK &&
                   row->kind != scene->kinds->process
               ? wl_process_of(scene->trace, row->id)
               : WL_NO_TASK;
}

static int compare_places(gconstpointer a, gconstpointer b, gpointer places)
{
    gsize left = GPOINTER_TO_SIZE(g_hash_table_lookup(places, *(gpointer const *)a));
    gsize right = GPOINTER_TO_SIZE(g_hash_table_lookup(places, *(gpointer const *)b));
    return WL_COMPARE(left, right);
}

/* Sorts the rows of threads under those of their processes, which `heads` has by id. */
static void gather(WlScene *scene, GHashTable *heads)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < scene->rows->len; i++)
        g_hash_table_insert(places, row_at(scene, i), GSIZE_TO_POINTER(2 * (gsize)i));
    for (guint i = 0; i < scene->rows->len; i++) {
        WlRow *row = row_at(scene, i);
        const WlRow *head =
            g_hash_table_lookup(heads, GUINT_TO_POINTER(process_of_row(scene, row)));
        if (!head)
            continue;
        row->transient = FALSE;
        g_hash_table_insert(
            places, row, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(places, head)) + 1));
    }
    g_ptr_array_sort_with_data(scene->rows, compare_places, places);
}

void wl_scene_gather_threads(WlScene *scene, const WlRow *process)
{
    g_autoptr(GHashTable) heads = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(heads, GUINT_TO_POINTER(process->id), (WlRow *)process);
    gather(scene, heads);
}

guint wl_scene_group_by_process(WlScene *scene)
{
    for (guint i = scene->rows->len; i-- > 0;)
        if (wl_row_is_primary(row_at(scene, i), scene->kinds->process))
            g_ptr_array_remove_index(scene->rows, i);
    g_autoptr(GHashTable) heads = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < scene->rows->len; i++) {
        guint32 process = process_of_row(scene, row_at(scene, i));
        if (process != WL_NO_TASK && !g_hash_table_contains(heads, GUINT_TO_POINTER(process)))
            g_hash_table_insert(heads, GUINT_TO_POINTER(process),
                                insert(scene, (WlRowKey){0, scene->kinds->process, process}, i));
    }
    gather(scene, heads);
    return g_hash_table_size(heads);
}

static int compare_run_times(gconstpointer a, gconstpointer b, gpointer times)
{
    return WL_COMPARE(((WlTime *)times)[*(const guint32 *)b],
                      ((WlTime *)times)[*(const guint32 *)a]);
}

guint wl_scene_add_tasks_of_cpu(WlScene *scene, guint source, guint cpu, WlRange range)
{
    const WlTrace *trace = wl_scene_trace_of(scene, source);
    const WlSteps *steps = &trace->cpus[cpu].tasks;
    range = wl_range_shift(range, -wl_scene_offset_of(scene, source));
    g_autofree WlTime *times = g_new0(WlTime, trace->tasks->len);
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(guint32));
    guint32 step = wl_steps_find(steps, range.from);
    for (step = step == WL_NO_STEP ? 0 : step;
         step < steps->length && steps->times[step] < range.to; step++) {
        guint32 task = wl_span_payload(steps->values[step]);
        if (wl_span_class(steps->values[step]) != WL_CPU_BUSY)
            continue;
        if (times[task] == 0)
            g_array_append_val(tasks, task);
        WlTime from = MAX(steps->times[step], range.from);
        times[task] += MAX(MIN(wl_steps_end(steps, step), range.to) - from, 1);
    }
    g_array_sort_with_data(tasks, compare_run_times, times);

    const WlRow *head = wl_scene_find_key(scene, (WlRowKey){source, scene->kinds->cpu, cpu});
    guint kept = scene->rows->len, place = head ? family_end(scene, index_of(scene, head)) : kept;
    if (source == 0)
        wl_scene_add_tasks(scene, tasks);
    for (guint i = 0; source > 0 && i < tasks->len && scene->rows->len < WL_MOST_ROWS; i++)
        wl_scene_append_key(
            scene, (WlRowKey){source, scene->kinds->task, g_array_index(tasks, guint32, i)});
    swap_runs(scene, place, kept, scene->rows->len);
    return tasks->len;
}
