#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "base/error.h"
#include "base/json.h"
#include "base/output.h"
#include "base/text.h"
#include "session/format.h"

/* All of these leave out what the reader takes for granted. */

static void put_text(WlJson *json, const char *key, const char *text)
{
    if (text)
        wl_json_text(json, key, text);
}

static void put_number(WlJson *json, const char *key, gint64 number, gint64 usual)
{
    if (number != usual)
        wl_json_number(json, key, number);
}

static void put_flag(WlJson *json, const char *key, gboolean flag)
{
    if (flag)
        wl_json_boolean(json, key, TRUE);
}

static void put_range(WlJson *json, const char *key, WlRange range)
{
    if (range.from == WL_NO_TIME)
        return;
    wl_json_begin_array(json, key);
    wl_json_number(json, NULL, range.from);
    wl_json_number(json, NULL, range.to);
    wl_json_end(json);
}

static void put_task(WlJson *json, const WlSessionTask *task)
{
    put_text(json, "task", task->name);
    put_number(json, "pid", MAX(task->pid, 0), 0);
    put_number(json, "nth", task->nth, 0);
}

static char *relative_path(const char *folder, const char *path)
{
    g_autoptr(GFile) base = g_file_new_for_path(folder), target = g_file_new_for_path(path);
    g_autoptr(GString) relative = g_string_new(NULL);
    while (!g_file_has_prefix(target, base) && g_file_has_parent(base, NULL)) {
        g_autoptr(GFile) child = base;
        base = g_file_get_parent(child);
        g_string_append(relative, "../");
    }
    g_autofree char *rest = g_file_get_relative_path(base, target);
    return rest ? g_strconcat(relative->str, rest, NULL) : g_strdup(path);
}

/* A file's name need not be UTF-8, so stray bytes are written as in a URI. */
static void put_path(WlJson *json, const char *path, const char *folder)
{
    static const char plain[] = G_URI_RESERVED_CHARS_ALLOWED_IN_PATH " ";
    g_autofree char *relative = relative_path(folder, path);
    g_autofree char *near = g_uri_escape_string(relative, plain, TRUE);
    g_autofree char *far = g_uri_escape_string(path, plain, TRUE);
    put_text(json, "path", near);
    put_text(json, "absolute_path", far);
}

static void put_traces(WlJson *json, const WlSession *session, const char *folder)
{
    wl_json_begin_array(json, "traces");
    for (guint i = 0; i < session->traces->len; i++) {
        const WlSessionTrace *trace = &g_array_index(session->traces, WlSessionTrace, i);
        wl_json_begin_object(json, NULL);
        put_path(json, trace->path, folder);
        put_number(json, "start_ns", trace->start, WL_NO_TIME);
        put_number(json, "events", (gint64)trace->n_events, 0);
        put_number(json, "offset_ns", trace->offset, 0);
        if (trace->part.from != WL_NO_TIME || trace->part.to != WL_TIME_MAX)
            put_range(json, "part_ns", (WlRange){MAX(trace->part.from, 0), trace->part.to});
        if (trace->overlays && *trace->overlays) {
            wl_json_begin_array(json, "layers");
            for (GStrv layer = trace->overlays; *layer; layer++) {
                wl_json_begin_object(json, NULL);
                put_path(json, *layer, folder);
                wl_json_end(json);
            }
            wl_json_end(json);
        }
        wl_json_end(json);
    }
    wl_json_end(json);
}

static void put_rows(WlJson *json, const WlSession *session)
{
    wl_json_begin_array(json, "rows");
    for (guint i = 0; i < session->rows->len; i++) {
        const WlSessionRow *row = &g_array_index(session->rows, WlSessionRow, i);
        wl_json_begin_object(json, NULL);
        put_text(json, "kind", row->kind);
        put_number(json, "trace", row->source, 0);
        put_number(json, "cpu", row->cpu, -1);
        put_task(json, &row->task);
        put_text(json, "name", row->name);
        put_number(json, "height", (gint64)row->height, 0);
        put_flag(json, "pinned", row->pinned);
        put_flag(json, "collapsed", row->collapsed);
        put_flag(json, "transient", row->transient);
        wl_json_end(json);
    }
    wl_json_end(json);
}

static void put_notes_and_filters(WlJson *json, const WlSession *session)
{
    wl_json_begin_array(json, "notes");
    for (guint i = 0; i < session->notes->len; i++) {
        wl_json_begin_object(json, NULL);
        put_range(json, "range_ns", g_array_index(session->notes, WlNote, i).range);
        put_text(json, "text", g_array_index(session->notes, WlNote, i).text);
        wl_json_end(json);
    }
    wl_json_end(json);
    wl_json_begin_array(json, "filters");
    for (gsize i = 0; i < g_variant_n_children(session->filters); i++) {
        const char *target, *expression;
        g_variant_get_child(session->filters, i, "(&s&s)", &target, &expression);
        wl_json_begin_object(json, NULL);
        put_text(json, "target", target);
        put_text(json, "expression", expression);
        wl_json_end(json);
    }
    wl_json_end(json);
}

static char *to_json(const WlSession *session, const char *folder)
{
    WlJson *json = &(WlJson){g_string_new(NULL), .indented_depth = WL_JSON_INDENT_ALL};
    wl_json_begin_object(json, NULL);
    put_text(json, "format", WL_SESSION_FORMAT);
    put_number(json, "version", WL_SESSION_VERSION, 0);
    put_traces(json, session, folder);
    put_range(json, "view_ns", session->view);
    put_range(json, "selection_ns", session->selection);
    put_number(json, "marker_a_ns", session->marks[0], WL_NO_TIME);
    put_number(json, "marker_b_ns", session->marks[1], WL_NO_TIME);
    put_number(json, "cursor_ns", session->cursor, WL_NO_TIME);
    put_flag(json, "time_from_marker", session->counts_from_mark);
    put_text(json, "latency", wl_latency_kind_name(session->kind));
    put_flag(json, "linear_axis", session->linear_axis);
    put_flag(json, "chosen_tasks_only", session->plots_chosen_only);
    if (session->focus.from != WL_NO_TIME) {
        wl_json_begin_object(json, "focus");
        put_task(json, &session->focus_task);
        put_range(json, "range_ns", session->focus);
        if (session->focus_kind < WL_N_LATENCY_KINDS)
            put_text(json, "latency", wl_latency_kind_name(session->focus_kind));
        wl_json_end(json);
    }
    put_rows(json, session);
    put_notes_and_filters(json, session);
    wl_json_end(json);
    return g_string_free(g_string_append(json->out, "\n"), FALSE);
}

/* A file chooser may have made it, empty. */
static gboolean may_replace(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_size == 0) ||
           wl_session_is_sound(path);
}

gboolean wl_session_write(const WlSession *session, const char *path, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute), *shown = wl_printable(path);
    if (!may_replace(path))
        return wl_fail(error, WL_ERROR_INVALID,
                       _("%s was left as it is: it is damaged, or not a Wakeline session"), shown);
    g_autofree char *text = to_json(session, folder);
    if (strlen(text) > WL_JSON_MAX_SIZE)
        return wl_fail(error, WL_ERROR_LIMIT, _("%s: The session is too large to save"), shown);
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    if (wl_output_write_bytes((WlDestination){path, WL_REPLACE_ALL_BUT_INPUT, NULL}, bytes, error))
        return TRUE;
    g_prefix_error(error, "%s: ", shown);
    return FALSE;
}
