#include "readers/ctf/decoder/graph.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/text.h"
#include "readers/ctf/decoder/merge.h"
#include "readers/ctf/folders.h"

typedef struct {
    const bt_component_class_source *source_class;
    GPtrArray *iterators;
    gboolean is_repaired;
    char *complaint; /* The last failure's root cause. */
    FILE *out;
} Decoding;

/* CTF 2 needs version 1, which came with babeltrace 2.1. */
static guint64 message_protocol(void)
{
    return MIN(bt_get_maximal_mip_version(), 1);
}

static void take_complaint(Decoding *decoding)
{
    const bt_error *error = bt_current_thread_take_error();
    if (error && bt_error_get_cause_count(error) > 0) {
        g_free(decoding->complaint);
        decoding->complaint =
            wl_printable(bt_error_cause_get_message(bt_error_borrow_cause_by_index(error, 0)));
    }
    if (error)
        bt_error_release(error);
}

static const bt_component_source *add_source(Decoding *decoding, bt_graph *graph,
                                             const GPtrArray *folders)
{
    bt_value *parameters = bt_value_map_create(), *inputs;
    bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
    for (guint i = 0; i < folders->len; i++)
        bt_value_array_append_string_element(inputs, folders->pdata[i]);
    const bt_component_source *source = NULL;
    if (bt_graph_add_source_component(graph, decoding->source_class, folders->pdata[0], parameters,
                                      BT_LOGGING_LEVEL_NONE, &source) != 0) {
        take_complaint(decoding);
        source = NULL;
    }
    bt_value_put_ref(parameters);
    wl_ctf_send_text(decoding->out, WL_CTF_PULSE, "");
    return source;
}

/* The chunks of a rotated recording share a UUID, and must go to one source. */
static char *group_of(Decoding *decoding, const char *folder)
{
    bt_value *parameters = bt_value_map_create();
    bt_value_map_insert_string_entry(parameters, "input", folder);
    bt_value_map_insert_string_entry(parameters, "type", "directory");
    bt_query_executor *query = bt_query_executor_create(
        bt_component_class_source_as_component_class_const(decoding->source_class),
        "babeltrace.support-info", parameters);
    const bt_value *answer = NULL, *group = NULL;
    if (bt_query_executor_query(query, &answer) == 0 && bt_value_is_map(answer))
        group = bt_value_map_borrow_entry_value_const(answer, "group");
    bt_current_thread_clear_error();
    wl_ctf_send_text(decoding->out, WL_CTF_PULSE, "");
    return g_strdup(group ? bt_value_string_get(group) : folder);
}

static GPtrArray *group_folders(Decoding *decoding, const GPtrArray *folders)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < folders->len; i++) {
        char *name = folders->len > 1 ? group_of(decoding, folders->pdata[i]) : g_strdup("");
        GPtrArray *group = g_hash_table_lookup(by_name, name);
        if (!group)
            g_ptr_array_add(groups, group = g_ptr_array_new());
        g_hash_table_insert(by_name, name, group);
        g_ptr_array_add(group, folders->pdata[i]);
    }
    return groups;
}

static bt_graph_simple_sink_component_initialize_func_status
keep_iterator(bt_message_iterator *iterator, void *data)
{
    g_ptr_array_add(((Decoding *)data)->iterators, iterator);
    return BT_GRAPH_SIMPLE_SINK_COMPONENT_INITIALIZE_FUNC_STATUS_OK;
}

/* The first sink to be called reads for all. */
static bt_graph_simple_sink_component_consume_func_status consume(bt_message_iterator *iterator,
                                                                  void *data)
{
    Decoding *decoding = data;
    wl_ctf_merge(decoding->iterators, decoding->is_repaired, decoding->out);
    return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
}

static gboolean add_sink(Decoding *decoding, bt_graph *graph, const bt_port_output *port, guint id)
{
    g_autofree char *name = g_strdup_printf("sink%u", id);
    const bt_component_sink *sink;
    return bt_graph_add_simple_sink_component(graph, name, keep_iterator, consume, NULL, decoding,
                                              &sink) == 0 &&
           bt_graph_connect_ports(
               graph, port, bt_component_sink_borrow_input_port_by_index_const(sink, 0), NULL) == 0;
}

static gboolean run(Decoding *decoding, const GPtrArray *folders)
{
    bt_graph *graph = bt_graph_create(message_protocol());
    g_autoptr(GPtrArray) groups = group_folders(decoding, folders);
    g_ptr_array_set_size(decoding->iterators, 0);
    guint n_sinks = 0;
    gboolean is_sound = groups->len > 0;
    for (guint i = 0; is_sound && i < groups->len; i++) {
        const bt_component_source *source = add_source(decoding, graph, groups->pdata[i]);
        is_sound = source != NULL;
        for (guint64 p = 0; is_sound && p < bt_component_source_get_output_port_count(source); p++)
            is_sound = add_sink(decoding, graph,
                                bt_component_source_borrow_output_port_by_index_const(source, p),
                                n_sinks++);
    }
    is_sound = is_sound && (n_sinks == 0 || bt_graph_run_once(graph) >= 0);
    take_complaint(decoding);
    return is_sound;
}

static gboolean opens(Decoding *decoding, const char *folder)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_ptr_array_add(folders, (char *)folder);
    bt_graph *graph = bt_graph_create(message_protocol());
    gboolean opened = add_source(decoding, graph, folders) != NULL;
    bt_graph_put_ref(graph);
    return opened;
}

static gboolean link_file(const char *from_folder, const char *to_folder, const char *name)
{
    g_autofree char *from = g_build_filename(from_folder, name, NULL);
    g_autofree char *to = g_build_filename(to_folder, name, NULL);
    return g_mkdir_with_parents(to_folder, 0700) == 0 && symlink(from, to) == 0;
}

/* Tries the stream by itself in `trial`, and moves what is good of it to `copy`. */
static gboolean is_whole_stream(Decoding *decoding, const char *folder, const char *name,
                                const char *trial, const char *copy)
{
    g_autofree char *original = g_build_filename(folder, name, NULL);
    g_autofree char *tried = g_build_filename(trial, name, NULL);
    g_autofree char *kept = g_build_filename(copy, name, NULL);
    gboolean is_whole = link_file(folder, trial, name) && opens(decoding, trial);
    if (!is_whole)
        g_remove(tried);
    if (is_whole || (wl_ctf_copy_whole_packets(original, tried) && opens(decoding, trial)))
        g_rename(tried, kept);
    g_remove(tried);
    return is_whole;
}

/* babeltrace refuses a whole trace for one bad file, so a copy is linked together without. */
static gboolean repair(Decoding *decoding, const char *folder, const char *copy, GString *damaged)
{
    g_autofree char *trial = g_strconcat(copy, "-trial", NULL);
    if (!link_file(folder, copy, "metadata") || !link_file(folder, trial, "metadata"))
        return FALSE;
    g_autoptr(GPtrArray) names = wl_ctf_list_streams(folder);
    for (guint i = 0; i < names->len; i++)
        if (!is_whole_stream(decoding, folder, names->pdata[i], trial, copy) && damaged->len < 200)
            g_string_append_printf(damaged, "%s%s", damaged->len ? ", " : "",
                                   (const char *)names->pdata[i]);
    g_autoptr(GPtrArray) kept = wl_ctf_list_streams(copy);
    return kept->len > 0;
}

static gboolean run_repaired(Decoding *decoding, const GPtrArray *folders, const char *scratch)
{
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) damaged = g_string_new(NULL);
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *copy = g_strdup_printf("%s/%u", scratch, i);
        if (repair(decoding, folders->pdata[i], copy, damaged))
            g_ptr_array_add(copies, g_steal_pointer(&copy));
    }
    decoding->is_repaired = damaged->len > 0;
    if (!run(decoding, copies))
        return FALSE;
    g_autofree char *names = wl_printable(damaged->str);
    g_autofree char *warning = g_strdup_printf(
        _("Only whole packets were read from files that are cut off, damaged or no streams: %s."),
        names);
    if (decoding->is_repaired)
        wl_ctf_send_text(decoding->out, WL_CTF_WARNING, warning);
    return TRUE;
}

static gboolean check_versions(const GPtrArray *folders, FILE *out)
{
    for (guint i = 0; message_protocol() == 0 && i < folders->len; i++) {
        if (!wl_ctf_is_version_2(folders->pdata[i]))
            continue;
        g_autofree char *failure =
            g_strdup_printf(_("This trace is in CTF 2, which needs babeltrace 2.1 or later, and "
                              "this machine has %u.%u. "
                              "Install a newer libbabeltrace2, or record with “lttng create "
                              "--trace-format=ctf-1.8”"),
                            bt_version_get_major(), bt_version_get_minor());
        wl_ctf_send_text(out, WL_CTF_FAILURE, failure);
        return FALSE;
    }
    return TRUE;
}

void wl_ctf_decode(const GPtrArray *folders, const char *scratch, FILE *out)
{
    if (!check_versions(folders, out))
        return;
    bt_logging_set_global_level(BT_LOGGING_LEVEL_NONE);
    g_setenv("LIBBABELTRACE2_DISABLE_PYTHON_PLUGINS", "1", TRUE);
    const bt_plugin *plugin = NULL;
    Decoding decoding = {.iterators = g_ptr_array_new(), .out = out};
    if (bt_plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin) == 0)
        decoding.source_class = bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs");
    if (!decoding.source_class) {
        wl_ctf_send_text(out, WL_CTF_FAILURE, _("babeltrace2’s “ctf” plugin is not installed"));
        return;
    }
    if (run(&decoding, folders)) {
        wl_ctf_send_text(out, WL_CTF_END, "");
        return;
    }
    g_autofree char *failure = g_strdup_printf(_("This CTF trace cannot be read: %s"),
                                               decoding.complaint ? decoding.complaint : "?");
    if (scratch && run_repaired(&decoding, folders, scratch))
        wl_ctf_send_text(out, WL_CTF_END, "");
    else
        wl_ctf_send_text(out, WL_CTF_FAILURE, failure);
}
