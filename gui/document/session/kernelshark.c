/* KernelShark 2's sessions. Its streams are a file's buffers, while our traces are whole files. */

#include "base/limits.h"
#include "session/format.h"

#define MOST_STREAMS 256
#define MASK_LIST 1
#define MASK_GRAPH 2
#define PLOT_OF_CPU 2

typedef struct {
    WlJsonInput *input;
    WlSession *session;
    GVariantBuilder filters;
    const char *target;          /* Of the filters; NULL if they were applied to nothing. */
    guint sources[MOST_STREAMS]; /* By stream id. */
} Import;

static void insert_row(Import *import, guint place, const char *kind, guint source, gint64 id)
{
    if (import->session->rows->len == WL_SESSION_MAX_ROWS)
        return;
    gboolean is_cpu = g_str_equal(kind, "cpu");
    WlSessionRow row = {.kind = g_strdup(kind),
                        .source = source,
                        .cpu = is_cpu ? (int)CLAMP(id, -1, G_MAXINT) : -1,
                        .task.pid = is_cpu ? 0 : (int)CLAMP(id, 0, G_MAXINT),
                        .pinned = g_str_equal(kind, "latency")};
    g_array_insert_val(import->session->rows, place, row);
}

static void add_row(Import *import, const char *kind, guint source, gint64 id)
{
    insert_row(import, import->session->rows->len, kind, source, id);
}

static void add_plots(Import *import, JsonObject *stream, guint source)
{
    g_autoptr(GPtrArray) cpus =
        wl_json_input_list(import->input, stream, "CPUPlots", G_TYPE_INT64, WL_MAX_CPUS);
    for (guint i = 0; i < cpus->len; i++)
        add_row(import, "cpu", source, json_node_get_int(cpus->pdata[i]));
    g_autoptr(GPtrArray) pids =
        wl_json_input_list(import->input, stream, "TaskPlots", G_TYPE_INT64, WL_SESSION_MAX_ROWS);
    for (guint i = 0; i < pids->len; i++)
        add_row(import, "task", source, json_node_get_int(pids->pdata[i]));
}

/* The place after the CPU's row, which is added to those of its trace if need be. */
static guint place_under_cpu(Import *import, guint source, gint64 cpu)
{
    const GArray *rows = import->session->rows;
    guint end = rows->len;
    for (guint i = 0; i < rows->len; i++) {
        const WlSessionRow *row = &g_array_index(rows, WlSessionRow, i);
        if (row->source == source && row->cpu == cpu)
            return i + 1;
        if (row->source == source && !g_str_equal(row->kind, "vcpu"))
            end = i + 1;
        else if (i == end && g_str_equal(row->kind, "vcpu"))
            end++;
    }
    insert_row(import, end, "cpu", source, cpu);
    return MIN(end + 1, rows->len);
}

/* [stream, type, id] */
static gboolean read_triple(JsonNode *node, gint64 numbers[3])
{
    JsonArray *array = node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
    if (!array || json_array_get_length(array) != 3)
        return FALSE;
    for (guint i = 0; i < 3; i++) {
        JsonNode *number = json_array_get_element(array, i);
        if (!number || json_node_get_value_type(number) != G_TYPE_INT64)
            return FALSE;
        numbers[i] = json_node_get_int(number);
    }
    return numbers[0] >= 0 && numbers[0] < MOST_STREAMS;
}

/* A guest's CPU, and then the host's thread that runs it. */
static void add_combined_plots(Import *import, JsonObject *root)
{
    static const char key[] = "ComboPlots";
    g_autoptr(GPtrArray) combos =
        wl_json_input_list(import->input, root, key, JSON_TYPE_ARRAY, WL_MAX_CPUS);
    for (guint i = 0; i < combos->len; i++) {
        JsonArray *pair = json_node_get_array(combos->pdata[i]);
        gint64 guest[3], host[3];
        if (json_array_get_length(pair) != 2 ||
            !read_triple(json_array_get_element(pair, 0), guest) ||
            !read_triple(json_array_get_element(pair, 1), host) || !(guest[1] & PLOT_OF_CPU)) {
            wl_json_input_reject(import->input, key);
            return;
        }
        insert_row(import, place_under_cpu(import, import->sources[guest[0]], guest[2]), "vcpu",
                   import->sources[host[0]], host[2]);
    }
}

static void add_markers(Import *import, JsonObject *root)
{
    static const char *const keys[WL_N_MARKS] = {"markA", "markB"};
    JsonObject *markers = wl_json_input_object(import->input, root, "Markers");
    for (guint i = 0; i < WL_N_MARKS; i++) {
        JsonObject *marker = wl_json_input_object(import->input, markers, keys[i]);
        if (wl_json_input_flag(import->input, marker, "isSet"))
            import->session->mark_rows[i] =
                wl_json_input_number(import->input, marker, "row", -1, G_MAXINT64, -1);
    }
}

static void add_filter(Import *import, const GString *expression)
{
    if (expression->len > 0 && import->target)
        g_variant_builder_add(&import->filters, "(ss)", import->target, expression->str);
}

/* "sched/sched_switch" gives "sched_switch". */
static char *event_name(Import *import, const char *key, const char *full)
{
    const char *name = strchr(full, '/') ? strchr(full, '/') + 1 : full;
    g_autofree char *safe =
        g_strcanon(g_strdup(name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '?');
    if (strchr(safe, '?'))
        wl_json_input_reject(import->input, key);
    return g_steal_pointer(&safe);
}

static void add_list_filter(Import *import, JsonObject *filters, const char *key,
                            const char *column)
{
    gboolean hides = g_str_has_prefix(key, "hide"), of_events = g_str_equal(column, "EVENT");
    g_autoptr(GPtrArray) items = wl_json_input_list(
        import->input, filters, key, of_events ? G_TYPE_STRING : G_TYPE_INT64, WL_MAX_EVENT_TYPES);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < items->len; i++) {
        if (i > 0)
            g_string_append(text, hides ? " && " : " || ");
        g_string_append_printf(text, "%s %s ", column, hides ? "!=" : "==");
        g_autofree char *name =
            of_events ? event_name(import, key, json_node_get_string(items->pdata[i])) : NULL;
        if (name)
            g_string_append_printf(text, "\"%s\"", name);
        else
            g_string_append_printf(text, "%" G_GINT64_FORMAT, json_node_get_int(items->pdata[i]));
    }
    add_filter(import, text);
}

/* As in KernelShark, an event that has no condition does not pass. */
static void add_conditions(Import *import, JsonObject *filters)
{
    static const char key[] = "adv event filter";
    g_autoptr(GPtrArray) items =
        wl_json_input_list(import->input, filters, key, JSON_TYPE_OBJECT, WL_MAX_EVENT_TYPES);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < items->len; i++) {
        JsonObject *item = json_node_get_object(items->pdata[i]);
        const char *name = wl_json_input_text(import->input, item, "name");
        const char *condition = wl_json_input_text(import->input, item, "condition");
        if (!name || !condition) {
            wl_json_input_reject(import->input, key);
        } else if (g_str_equal(condition, "TRUE")) {
            g_string_append_printf(text, "%s%s", text->len ? "; " : "", name);
        } else {
            g_string_append_printf(text, "%s%s: %s", text->len ? "; " : "", name,
                                   g_str_equal(condition, "FALSE") ? "CPU < 0" : condition);
        }
    }
    add_filter(import, text);
}

static void add_filters(Import *import, JsonObject *stream)
{
    static const char *const targets[] = {NULL, "list", "timeline", "both"};
    static const char *const lists[][2] = {
        {"show event filter", "EVENT"}, {"hide event filter", "EVENT"}, {"show task filter", "PID"},
        {"hide task filter", "PID"},    {"show cpu filter", "CPU"},     {"hide cpu filter", "CPU"},
    };
    JsonObject *filters = wl_json_input_object(import->input, stream, "filters");
    gint64 mask = wl_json_input_number(import->input, filters, "filter mask", 0, G_MAXINT,
                                       MASK_LIST | MASK_GRAPH);
    import->target = targets[mask & (MASK_LIST | MASK_GRAPH)];
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        add_list_filter(import, filters, lists[i][0], lists[i][1]);
    add_conditions(import, filters);
}

static void add_stream(Import *import, JsonObject *stream, const char *folder)
{
    GArray *traces = import->session->traces;
    const char *file = wl_json_input_text(
        import->input, wl_json_input_object(import->input, stream, "data"), "file");
    if (!file || traces->len >= WL_MAX_LISTED_TRACES) {
        wl_json_input_reject(import->input, "file");
        return;
    }
    g_autofree char *path = wl_session_locate(folder, NULL, file);
    guint source = 0;
    while (source < traces->len &&
           !g_str_equal(g_array_index(traces, WlSessionTrace, source).path, path))
        source++;
    if (source == traces->len) {
        g_autoptr(GPtrArray) shift =
            wl_json_input_list(import->input, stream, "calib. array", G_TYPE_INT64, MOST_STREAMS);
        WlTime offset = shift->len ? json_node_get_int(shift->pdata[0]) : 0;
        WlSessionTrace trace = {.path = g_steal_pointer(&path),
                                .offset = CLAMP(offset, -WL_TIME_MAX / 2, WL_TIME_MAX / 2),
                                .part = WL_ALL_TIME,
                                .start = WL_NO_TIME};
        g_array_append_val(traces, trace);
        add_row(import, source ? "trace" : "latency", source, 0);
        if (source == 0)
            add_filters(import, stream);
    }
    import->sources[wl_json_input_number(import->input, stream, "stream id", 0, MOST_STREAMS - 1,
                                         0)] = source;
    add_plots(import, stream, source);
}

void wl_session_import(WlJsonInput *input, JsonObject *root, const char *folder, WlSession *session)
{
    Import import = {.input = input, .session = session};
    g_variant_builder_init(&import.filters, G_VARIANT_TYPE("a(ss)"));
    g_autoptr(GPtrArray) streams =
        wl_json_input_list(input, root, "data streams", JSON_TYPE_OBJECT, MOST_STREAMS);
    for (guint i = 0; i < streams->len; i++)
        add_stream(&import, json_node_get_object(streams->pdata[i]), folder);
    add_combined_plots(&import, root);
    add_markers(&import, root);
    g_variant_unref(session->filters);
    session->filters = g_variant_ref_sink(g_variant_builder_end(&import.filters));
    session->view = wl_json_input_range(input, wl_json_input_object(input, root, "Model"), "range");

    /* Our axis is the first trace's clock, while KernelShark may shift that one too. */
    WlSessionTrace *traces = (WlSessionTrace *)session->traces->data;
    if (session->traces->len > 0 && session->view.from != WL_NO_TIME)
        session->view = wl_range_shift(session->view, -traces[0].offset);
    for (guint i = session->traces->len; i-- > 0;)
        traces[i].offset -= traces[0].offset;
}
