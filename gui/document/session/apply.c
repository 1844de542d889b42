#include <glib/gi18n-lib.h>

#include "arrange.h"
#include "base/error.h"
#include "base/text.h"
#include "readers/archive/path.h"
#include "readers/load.h"
#include "session/format.h"

static WlTrace *load_trace(const WlSessionTrace *stored, WlJob *job, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, stored->path);
    if (stored->overlays)
        g_strv_builder_addv(builder, (const char **)stored->overlays);
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    for (GStrv path = paths; *path; path++) {
        /* A pipe or a device that a session names could be read for ever. */
        if (wl_path_test(*path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
            continue;
        g_autofree char *shown = wl_printable(*path);
        wl_fail(error, WL_ERROR_NOT_FOUND,
                _("%s: There is no such trace file. Put it beside the session."), shown);
        return NULL;
    }
    return wl_trace_load_part((const char *const *)paths, stored->part, job, error);
}

WlScene *wl_session_load_traces(const WlSession *session, const WlRowKinds *kinds, WlJob *job,
                                GError **error)
{
    g_autoptr(WlScene) scene = NULL;
    for (guint i = 0; i < session->traces->len; i++) {
        const WlSessionTrace *stored = &g_array_index(session->traces, WlSessionTrace, i);
        g_autoptr(WlTrace) trace = load_trace(stored, job, error);
        if (!trace)
            return NULL;
        if (!scene) {
            scene = wl_scene_new(kinds, trace, stored->overlays);
        } else if (!wl_scene_shift_trace(scene, wl_scene_add_trace(scene, trace, stored->overlays),
                                         stored->offset)) {
            g_autofree char *shown = wl_printable(stored->path);
            wl_fail(error, WL_ERROR_INVALID, _("%s: The session shifts this trace too far"), shown);
            return NULL;
        }
    }
    return g_steal_pointer(&scene);
}

gboolean wl_session_fits(const WlSession *session, const WlTrace *trace)
{
    const WlSessionTrace *first = &g_array_index(session->traces, WlSessionTrace, 0);
    if (first->start == WL_NO_TIME)
        return session->view.from == WL_NO_TIME ||
               (session->view.from <= trace->end && session->view.to >= trace->start);
    return first->start == trace->start && (!first->n_events || first->n_events == trace->n_events);
}

/* From a name to the ids of the tasks that have it. */
static gpointer index_names(const WlTrace *trace, guint unused)
{
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        const char *name = wl_trace_task(trace, id)->name;
        if (!g_hash_table_contains(index, name))
            g_hash_table_insert(index, (char *)name, g_array_new(FALSE, FALSE, sizeof(guint32)));
        g_array_append_val(g_hash_table_lookup(index, name), id);
    }
    return index;
}

/* A thread that kept its id is the same one; otherwise the second of a name is the second. */
static guint32 find_task(const WlTrace *trace, const WlSessionTask *wanted)
{
    static const WlDerived derived = {index_names, (GDestroyNotify)g_hash_table_unref};
    const WlTask *holder =
        wanted->pid > 0 ? wl_trace_task_at(trace, wanted->pid, 0, trace->end) : NULL;
    if (!wanted->name)
        return holder ? holder->id : WL_NO_TASK;
    const GArray *ids =
        g_hash_table_lookup((GHashTable *)wl_trace_derive(trace, &derived, 0), wanted->name);
    if (!ids)
        return WL_NO_TASK;
    guint32 nth = g_array_index(ids, guint32, MIN(wanted->nth, ids->len - 1));
    gboolean kept_id = holder && g_str_equal(holder->name, wanted->name);
    return kept_id && wl_trace_task(trace, nth)->pid != wanted->pid ? holder->id : nth;
}

static const WlRowClass *find_kind(const WlRowKinds *kinds, const WlSessionRow *row)
{
    if (row->source > 0 && g_str_equal(row->kind, kinds->trace->name))
        return kinds->trace;
    const WlRowClass *kind;
    for (guint i = 0; (kind = kinds->all[i]); i++)
        if (g_str_equal(kind->name, row->kind))
            return kind;
    return NULL;
}

static gboolean find_key(const WlScene *scene, const WlSessionRow *row, WlRowKey *key)
{
    *key = (WlRowKey){row->source, find_kind(scene->kinds, row), 0};
    if (!key->kind)
        return FALSE;
    const WlTrace *trace = wl_scene_trace_of(scene, row->source);
    gboolean found = TRUE;
    if (key->kind->scope == WL_SCOPE_CPU) {
        key->id = row->cpu;
        found = key->id < trace->n_cpus;
    } else if (key->kind->scope == WL_SCOPE_TASK) {
        key->id = find_task(trace, &row->task);
        found = key->id != WL_NO_TASK;
    } else if (key->kind->scope == WL_SCOPE_NAMED) {
        key->id = g_quark_from_string(row->name);
        found = row->name != NULL;
    }
    return found && wl_row_exists(key->kind, trace, key->id);
}

static guint apply_rows(const WlSession *session, WlScene *scene, gboolean with_transient)
{
    guint missing = 0;
    g_ptr_array_set_size(scene->rows, 0);
    for (guint i = 0; i < session->rows->len; i++) {
        const WlSessionRow *stored = &g_array_index(session->rows, WlSessionRow, i);
        WlRowKey key;
        if (stored->source >= scene->traces->len || (stored->transient && !with_transient))
            continue;
        if (!find_key(scene, stored, &key)) {
            missing++;
            continue;
        }
        WlRow *row = wl_scene_append_key(scene, key);
        if (stored->height > 0)
            row->height = CLAMP(stored->height, WL_LEAST_ROW_HEIGHT, WL_MOST_ROW_HEIGHT);
        row->pinned = stored->pinned;
        row->collapsed = stored->collapsed;
        row->transient = stored->transient;
    }
    wl_scene_set_filters(scene, session->filters);
    scene->kind = session->kind;
    scene->linear_axis = session->linear_axis;
    scene->plots_chosen_only = session->plots_chosen_only;
    if (scene->rows->len == 0)
        wl_scene_add_default_rows(scene, NULL);
    for (guint source = MAX(session->traces->len, 1); source < scene->traces->len; source++)
        wl_scene_add_rows_of_trace(scene, source);
    return missing;
}

void wl_session_apply_notes(const WlSession *session, WlScene *scene)
{
    for (guint i = 0; i < session->notes->len; i++) {
        const WlNote *note = &g_array_index(session->notes, WlNote, i);
        if (!wl_notes_have(scene->notes, note))
            wl_notes_add(scene->notes, note->range, note->text);
    }
}

static gboolean holds(WlRange outer, WlRange range)
{
    return range.from >= outer.from && range.to <= outer.to;
}

static WlExplanation *explain_focus(const WlSession *session, const WlTrace *trace)
{
    WlRange range = session->focus;
    guint32 id = find_task(trace, &session->focus_task);
    if (id == WL_NO_TASK || !holds((WlRange){trace->start, trace->end}, range) || trace->timeless ||
        !(trace->contents & WL_HAS_SWITCH))
        return NULL;
    const WlTask *task = wl_trace_task(trace, id);
    WlWait wait;
    if (session->focus_kind < WL_N_LATENCY_KINDS &&
        wl_wait_at_time(trace, task, range.from, session->focus_kind, &wait))
        return wl_explain_wait(trace, &wait, session->focus_kind);
    WlSubject subject;
    if (wl_subject_at(trace, task, range.from, &subject) && subject.start == range.from &&
        subject.end == range.to)
        return wl_explain(trace, &subject);
    return wl_explain_span(trace, id, range.from, range.to);
}

guint wl_session_apply(const WlSession *session, WlScene *scene)
{
    if (!wl_session_fits(session, scene->trace))
        return apply_rows(session, scene, FALSE);
    guint missing = apply_rows(session, scene, TRUE);
    wl_session_apply_notes(session, scene);

    WlRange whole = wl_scene_whole(scene), own = {scene->trace->start, scene->trace->end};
    scene->view =
        session->view.from == WL_NO_TIME ? whole : wl_view_clamp_within(whole, session->view);
    scene->selection = holds(own, session->selection) ? session->selection : WL_NO_RANGE;
    for (guint i = 0; i < WL_N_MARKS; i++) {
        WlTime mark = session->mark_rows[i] < 0
                          ? session->marks[i]
                          : wl_time_of_imported_row(scene, session->mark_rows[i]);
        scene->marks[i] = holds(wl_scene_extent(scene), (WlRange){mark, mark}) ? mark : WL_NO_TIME;
    }
    scene->counts_from_mark = session->counts_from_mark;
    g_autoptr(WlExplanation) focus = explain_focus(session, scene->trace);
    wl_scene_set_focus(scene, focus);
    return missing;
}
