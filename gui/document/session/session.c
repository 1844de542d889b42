#include "session/session.h"

#include "row-data.h"

static void clear_trace(gpointer data)
{
    WlSessionTrace *trace = data;
    g_free(trace->path);
    g_strfreev(trace->overlays);
}

static void clear_row(gpointer data)
{
    WlSessionRow *row = data;
    g_free(row->kind);
    g_free(row->task.name);
    g_free(row->name);
}

static GArray *new_array(guint size, GDestroyNotify clear)
{
    GArray *array = g_array_new(FALSE, FALSE, size);
    g_array_set_clear_func(array, clear);
    return array;
}

WlSession *wl_session_new(void)
{
    WlSession *session = g_new(WlSession, 1);
    *session = (WlSession){
        .traces = new_array(sizeof(WlSessionTrace), clear_trace),
        .rows = new_array(sizeof(WlSessionRow), clear_row),
        .notes = wl_notes_copy(NULL),
        .filters = g_variant_ref_sink(g_variant_new("a(ss)", NULL)),
        .view = WL_NO_RANGE,
        .selection = WL_NO_RANGE,
        .marks = {WL_NO_TIME, WL_NO_TIME},
        .mark_rows = {-1, -1},
        .cursor = WL_NO_TIME,
        .focus = WL_NO_RANGE,
        .focus_kind = WL_N_LATENCY_KINDS,
    };
    return session;
}

void wl_session_free(WlSession *session)
{
    g_array_unref(session->traces);
    g_array_unref(session->rows);
    g_array_unref(session->notes);
    g_variant_unref(session->filters);
    g_free(session->focus_task.name);
    g_free(session);
}

/* For each task, how many before it have its name. */
static gpointer count_namesakes(const WlTrace *trace, guint unused)
{
    guint *ranks = g_new0(guint, trace->tasks->len + 1);
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint id = trace->n_cpus; id < trace->tasks->len; id++) {
        const char *name = wl_trace_task(trace, id)->name;
        ranks[id] = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
        g_hash_table_insert(counts, (char *)name, GUINT_TO_POINTER(ranks[id] + 1));
    }
    return ranks;
}

static WlSessionTask name_task(const WlTrace *trace, guint32 id)
{
    static const WlDerived derived = {count_namesakes, g_free};
    const guint *ranks = wl_trace_derive(trace, &derived, 0);
    const WlTask *task = wl_trace_task(trace, id);
    return (WlSessionTask){g_strdup(task->name), task->pid, ranks[id]};
}

static void add_trace(WlSession *session, const WlScene *scene, guint source)
{
    const WlTrace *trace = wl_scene_trace_of(scene, source);
    WlSessionTrace stored = {
        .path = g_canonicalize_filename(trace->path, NULL),
        .overlays = g_strdupv(wl_scene_source(scene, source)->overlays),
        .offset = wl_scene_offset_of(scene, source),
        .part = trace->part,
        .start = trace->start,
        .n_events = trace->n_events,
    };
    g_array_append_val(session->traces, stored);
}

static void add_row(WlSession *session, const WlScene *scene, const WlRow *row)
{
    WlRowKey key = wl_row_key(row);
    const WlTrace *trace = wl_scene_trace_of(scene, key.source);
    WlSessionRow stored = {
        .kind = g_strdup(key.kind->name),
        .source = key.source,
        .cpu = key.kind->scope == WL_SCOPE_CPU ? (int)key.id : -1,
        .name = key.kind->scope == WL_SCOPE_NAMED ? g_strdup(g_quark_to_string(key.id)) : NULL,
        .height = row->height == wl_scene_natural_height(scene, key) ? 0 : row->height,
        .pinned = row->pinned,
        .collapsed = row->collapsed,
        .transient = row->transient,
    };
    if (key.kind->scope == WL_SCOPE_TASK)
        stored.task = name_task(trace, key.id);
    g_array_append_val(session->rows, stored);
}

WlSession *wl_session_of_scene(const WlScene *scene)
{
    WlSession *session = wl_session_new();
    for (guint source = 0; source < scene->traces->len; source++)
        add_trace(session, scene, source);
    for (guint i = 0; i < MIN(scene->rows->len, WL_SESSION_MAX_ROWS); i++)
        add_row(session, scene, scene->rows->pdata[i]);
    for (guint i = 0; i < MIN(scene->notes->len, WL_SESSION_MAX_NOTES); i++) {
        const WlNote *note = &g_array_index(scene->notes, WlNote, i);
        wl_notes_add(session->notes, note->range, note->text);
    }
    g_variant_unref(session->filters);
    session->filters = g_variant_ref(scene->filters);
    session->kind = scene->kind;
    session->linear_axis = scene->linear_axis;
    session->plots_chosen_only = scene->plots_chosen_only;
    session->counts_from_mark = scene->counts_from_mark;
    session->view = scene->view;
    session->selection = scene->selection;
    memcpy(session->marks, scene->marks, sizeof session->marks);
    session->cursor = scene->cursor;
    if (scene->focus) {
        const WlSubject *subject = &scene->focus->subject;
        session->focus_task = name_task(scene->trace, subject->task);
        session->focus = (WlRange){subject->start, subject->end};
        if (wl_subject_is_latency(subject))
            session->focus_kind = subject->latency;
    }
    return session;
}
