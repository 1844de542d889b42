#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "readers/archive/path.h"
#include "session/format.h"

#define MOST_OVERLAYS 64

/* By its name, or that of the archive that it was in. `path` is canonical. */
static char *find_beside(const char *folder, const char *path)
{
    g_autofree char *start = g_strdup(path);
    GFileTest test = G_FILE_TEST_EXISTS;
    for (char *slash; (slash = strrchr(start, '/')) && slash[1]; *slash = '\0') {
        g_autofree char *place = g_canonicalize_filename(slash + 1, folder);
        if (g_file_test(place, test))
            return g_strconcat(place, path + strlen(start), NULL);
        test = G_FILE_TEST_IS_REGULAR;
    }
    return NULL;
}

char *wl_session_locate(const char *folder, const char *relative, const char *absolute)
{
    const char *choices[] = {relative, absolute};
    for (gsize i = 0; i < G_N_ELEMENTS(choices); i++) {
        g_autofree char *path = choices[i] ? g_canonicalize_filename(choices[i], folder) : NULL;
        if (path && wl_path_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    g_autofree char *whole = g_canonicalize_filename(absolute, folder);
    char *beside = find_beside(folder, whole);
    return beside ? beside : g_steal_pointer(&whole);
}

static char *read_path(WlJsonInput *input, JsonObject *object, const char *folder)
{
    g_autofree char *relative =
        g_uri_unescape_string(wl_json_input_text(input, object, "path"), NULL);
    g_autofree char *absolute =
        g_uri_unescape_string(wl_json_input_text(input, object, "absolute_path"), NULL);
    if (relative)
        return wl_session_locate(folder, relative, absolute ? absolute : relative);
    wl_json_input_reject(input, "path");
    return g_strdup("");
}

static void read_traces(WlJsonInput *input, JsonObject *root, const char *folder,
                        WlSession *session)
{
    g_autoptr(GPtrArray) traces =
        wl_json_input_list(input, root, "traces", JSON_TYPE_OBJECT, WL_MAX_LISTED_TRACES);
    for (guint i = 0; i < traces->len; i++) {
        JsonObject *object = json_node_get_object(traces->pdata[i]);
        g_autoptr(GPtrArray) layers =
            wl_json_input_list(input, object, "layers", JSON_TYPE_OBJECT, MOST_OVERLAYS);
        WlSessionTrace trace = {
            .path = read_path(input, object, folder),
            .overlays = g_new0(char *, layers->len + 1),
            .offset =
                wl_json_input_number(input, object, "offset_ns", -WL_TIME_MAX, WL_TIME_MAX, 0),
            .part = wl_json_input_range(input, object, "part_ns"),
            .start = wl_json_input_number(input, object, "start_ns", 0, WL_TIME_MAX, WL_NO_TIME),
            .n_events = wl_json_input_number(input, object, "events", 0, G_MAXINT64, 0),
        };
        if (trace.part.from == WL_NO_TIME)
            trace.part = WL_ALL_TIME;
        for (guint n = 0; n < layers->len; n++)
            trace.overlays[n] = read_path(input, json_node_get_object(layers->pdata[n]), folder);
        g_array_append_val(session->traces, trace);
    }
}

static WlSessionTask read_task(WlJsonInput *input, JsonObject *object)
{
    return (WlSessionTask){g_strdup(wl_json_input_text(input, object, "task")),
                           (int)wl_json_input_number(input, object, "pid", 0, G_MAXINT, 0),
                           wl_json_input_number(input, object, "nth", 0, WL_MAX_TASKS, 0)};
}

static void read_rows(WlJsonInput *input, JsonObject *root, WlSession *session)
{
    g_autoptr(GPtrArray) rows =
        wl_json_input_list(input, root, "rows", JSON_TYPE_OBJECT, WL_SESSION_MAX_ROWS);
    for (guint i = 0; i < rows->len; i++) {
        JsonObject *object = json_node_get_object(rows->pdata[i]);
        WlSessionRow row = {
            .kind = g_strdup(wl_json_input_text(input, object, "kind")),
            .source = wl_json_input_number(input, object, "trace", 0, WL_MAX_LISTED_TRACES - 1, 0),
            .cpu = (int)wl_json_input_number(input, object, "cpu", 0, WL_MAX_CPUS, -1),
            .task = read_task(input, object),
            .name = g_strdup(wl_json_input_text(input, object, "name")),
            .height = (double)wl_json_input_number(input, object, "height", 0, G_MAXINT, 0),
            .pinned = wl_json_input_flag(input, object, "pinned"),
            .collapsed = wl_json_input_flag(input, object, "collapsed"),
            .transient = wl_json_input_flag(input, object, "transient"),
        };
        if (!row.kind)
            wl_json_input_reject(input, "kind");
        g_array_append_val(session->rows, row);
    }
}

static void read_notes(WlJsonInput *input, JsonObject *root, WlSession *session)
{
    g_autoptr(GPtrArray) notes =
        wl_json_input_list(input, root, "notes", JSON_TYPE_OBJECT, WL_SESSION_MAX_NOTES);
    for (guint i = 0; i < notes->len; i++) {
        JsonObject *object = json_node_get_object(notes->pdata[i]);
        const char *text = wl_json_input_text(input, object, "text");
        g_autofree char *printable = wl_printable(text ? text : "");
        WlRange range = wl_json_input_range(input, object, "range_ns");
        if (range.from == WL_NO_TIME)
            wl_json_input_reject(input, "range_ns");
        wl_notes_add(session->notes, range, printable);
    }
}

static void read_filters(WlJsonInput *input, JsonObject *root, WlSession *session)
{
    static const char *const targets[] = {"timeline", "list", "both", NULL};
    g_autoptr(GPtrArray) filters =
        wl_json_input_list(input, root, "filters", JSON_TYPE_OBJECT, WL_SESSION_MAX_FILTERS);
    GVariantBuilder builder;
    g_variant_builder_init(&builder, G_VARIANT_TYPE("a(ss)"));
    for (guint i = 0; i < filters->len; i++) {
        JsonObject *object = json_node_get_object(filters->pdata[i]);
        const char *target = wl_json_input_text(input, object, "target");
        const char *expression = wl_json_input_text(input, object, "expression");
        if (target && expression && g_strv_contains(targets, target))
            g_variant_builder_add(&builder, "(ss)", target, expression);
        else
            wl_json_input_reject(input, "filters");
    }
    g_variant_unref(session->filters);
    session->filters = g_variant_ref_sink(g_variant_builder_end(&builder));
}

static void read_kind(WlJsonInput *input, JsonObject *object, WlLatencyKind *kind)
{
    const char *name = wl_json_input_text(input, object, "latency");
    if (name && !wl_latency_kind_parse(name, kind))
        wl_json_input_reject(input, "latency");
}

static WlTime read_time(WlJsonInput *input, JsonObject *object, const char *key)
{
    return wl_json_input_number(input, object, key, -WL_TIME_MAX / 2, WL_TIME_MAX, WL_NO_TIME);
}

static void read_own(WlJsonInput *input, JsonObject *root, const char *folder, WlSession *session)
{
    read_traces(input, root, folder, session);
    read_rows(input, root, session);
    read_notes(input, root, session);
    read_filters(input, root, session);
    read_kind(input, root, &session->kind);
    session->linear_axis = wl_json_input_flag(input, root, "linear_axis");
    session->plots_chosen_only = wl_json_input_flag(input, root, "chosen_tasks_only");
    session->counts_from_mark = wl_json_input_flag(input, root, "time_from_marker");
    session->view = wl_json_input_range(input, root, "view_ns");
    session->selection = wl_json_input_range(input, root, "selection_ns");
    session->marks[0] = read_time(input, root, "marker_a_ns");
    session->marks[1] = read_time(input, root, "marker_b_ns");
    session->cursor = read_time(input, root, "cursor_ns");
    JsonObject *focus = wl_json_input_object(input, root, "focus");
    session->focus_task = read_task(input, focus);
    session->focus = wl_json_input_range(input, focus, "range_ns");
    read_kind(input, focus, &session->focus_kind);
}

static gboolean read_file(const char *path, gboolean may_import, WlSession *session, GError **error)
{
    g_autoptr(JsonNode) node = wl_json_load_object(path, error);
    if (!node)
        return FALSE;
    JsonObject *root = json_node_get_object(node);
    g_autofree char *folder = g_path_get_dirname(path);
    WlJsonInput input = {0};
    if (g_strcmp0(wl_json_input_text(&input, root, "format"), WL_SESSION_FORMAT) == 0) {
        gint64 version = wl_json_input_number(&input, root, "version", 1, G_MAXINT64, 0);
        if (version > WL_SESSION_VERSION)
            return wl_fail(error, WL_ERROR_UNSUPPORTED,
                           _("This session was saved by a newer version of Wakeline"));
        if (version == 0)
            wl_json_input_reject(&input, "version");
        read_own(&input, root, folder, session);
    } else if (may_import &&
               g_strcmp0(wl_json_input_text(&input, root, "type"), "kshark.config.session") == 0) {
        wl_session_import(&input, root, folder, session);
    } else {
        return wl_fail(error, WL_ERROR_UNSUPPORTED,
                       _("This is not a session of Wakeline or of KernelShark"));
    }
    if (input.bad_key)
        return wl_fail(error, WL_ERROR_DAMAGED,
                       _("The session is damaged: “%s” is missing or has a wrong value"),
                       input.bad_key);
    return session->traces->len > 0 ||
           wl_fail(error, WL_ERROR_DAMAGED, _("The session is damaged: it names no trace"));
}

WlSession *wl_session_read(const char *path, GError **error)
{
    g_autoptr(WlSession) session = wl_session_new();
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    if (read_file(absolute, TRUE, session, error))
        return g_steal_pointer(&session);
    g_autofree char *shown = wl_printable(path);
    g_prefix_error(error, "%s: ", shown);
    return NULL;
}

gboolean wl_session_is_sound(const char *path)
{
    g_autoptr(WlSession) session = wl_session_new();
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return read_file(absolute, FALSE, session, NULL);
}

gboolean wl_session_is_file(const char *path)
{
    if (g_str_has_suffix(path, WL_SESSION_SUFFIX))
        return TRUE;
    g_autoptr(WlFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? wl_file_open(path, NULL) : NULL;
    char start[512] = "";
    if (file)
        wl_file_read(file, 0, start, sizeof start - 1);
    return start[strspn(start, "\xef\xbb\xbf \t\r\n")] == '{' &&
           (strstr(start, "\"" WL_SESSION_FORMAT "\"") || strstr(start, "\"kshark.config."));
}
