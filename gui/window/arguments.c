#include "arguments.h"

#include <glib/gi18n.h>

#include "base/cpu-list.h"
#include "base/error.h"
#include "base/limits.h"
#include "report/pool.h"
#include "session/places.h"

/* What trace-cmd writes, and KernelShark opens, when no file is named. */
#define USUAL_FILE "trace.dat"

typedef struct {
    GStrv files, inputs, appended, tasks, pid_lists, cpu_lists, plugins;
    char *session, *at_text, *from_text, *to_text;
    gboolean last_session, version;
    GArray *cpus, *pids;
    WlTime at;
    WlRange part;
} Arguments;

static void clear_arguments(Arguments *arguments)
{
    GStrv lists[] = {arguments->files,  arguments->inputs,    arguments->appended,
                     arguments->tasks,  arguments->pid_lists, arguments->cpu_lists,
                     arguments->plugins};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    g_free(arguments->session);
    g_free(arguments->at_text);
    g_free(arguments->from_text);
    g_free(arguments->to_text);
    g_array_unref(arguments->cpus);
    g_array_unref(arguments->pids);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, clear_arguments)

static gboolean parse_pid_list(const char *text, GArray *pids)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    for (GStrv part = parts; *part; part++) {
        g_auto(GStrv) ends = g_strsplit(*part, "-", 2);
        guint64 first, last;
        if (!ends[0] || !g_ascii_string_to_unsigned(ends[0], 10, 0, WL_MAX_PID, &first, NULL) ||
            !g_ascii_string_to_unsigned(ends[ends[1] != NULL], 10, first, WL_MAX_PID, &last, NULL))
            return FALSE;
        g_array_append_vals(pids, &(WlPidRange){(int)first, (int)last}, 1);
    }
    return *parts != NULL;
}

static gboolean read_options(char **argv, Arguments *to, GError **error)
{
    g_auto(GStrv) unloaded = NULL;
    const GOptionEntry entries[] = {
        {"task", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &to->tasks,
         N_("Add rows for these names or thread ids, such as audio,logger"), N_("LIST")},
        {"pid", 0, 0, G_OPTION_ARG_STRING_ARRAY, &to->pid_lists,
         N_("Add rows for these thread ids, such as 11,200-210"), N_("LIST")},
        {"cpu", 0, 0, G_OPTION_ARG_STRING_ARRAY, &to->cpu_lists,
         N_("Show only these CPUs, such as 1,4-7"), N_("LIST")},
        {"at", 0, 0, G_OPTION_ARG_STRING, &to->at_text, N_("Start at this time"), N_("SECONDS")},
        {"from", 0, 0, G_OPTION_ARG_STRING, &to->from_text,
         N_("Show the trace from this time; of a large file, read no more"), N_("SECONDS")},
        {"to", 0, 0, G_OPTION_ARG_STRING, &to->to_text, N_("Likewise, up to this time"),
         N_("SECONDS")},
        {"input", 'i', 0, G_OPTION_ARG_FILENAME_ARRAY, &to->inputs, N_("Open this trace"),
         N_("FILE")},
        {"append", 'a', 0, G_OPTION_ARG_FILENAME_ARRAY, &to->appended,
         N_("Add this trace to the same time axis"), N_("FILE")},
        {"session", 's', 0, G_OPTION_ARG_FILENAME, &to->session,
         N_("Open this session; with a trace, apply its layout to that"), N_("FILE")},
        {"last-session", 'l', 0, G_OPTION_ARG_NONE, &to->last_session,
         N_("Likewise, with the last session"), NULL},
        {"version", 'v', 0, G_OPTION_ARG_NONE, &to->version, N_("Print the version"), NULL},
        {"plugin", 'p', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME_ARRAY, &to->plugins, "", NULL},
        {"no-plugin", 'u', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME_ARRAY, &unloaded, "", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &to->files, NULL, NULL},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) context = g_option_context_new(_("[FILE…]"));
    g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
    g_auto(GStrv) copy = g_strdupv(argv);
    if (!g_option_context_parse_strv(context, &copy, error))
        return FALSE;
    if (to->plugins || unloaded)
        g_printerr(
            _("wakeline: -p and -u are ignored: what KernelShark’s plugins do is built in\n"));
    return TRUE;
}

static gboolean read_time(const char *text, WlTime *time, GError **error)
{
    return !text || wl_parse_seconds(text, time) ||
           wl_fail(error, WL_ERROR_INVALID, _("“%s” is not a time in seconds"), text);
}

static gboolean read_values(Arguments *arguments, GError **error)
{
    g_autofree char *cpus = arguments->cpu_lists ? g_strjoinv(",", arguments->cpu_lists) : NULL;
    if (cpus && !wl_parse_cpu_list(cpus, arguments->cpus))
        return wl_fail(error, WL_ERROR_INVALID, _("“%s” is not a list of CPUs, such as 1,4-7"),
                       cpus);
    for (GStrv list = arguments->pid_lists; list && *list; list++)
        if (!parse_pid_list(*list, arguments->pids))
            return wl_fail(error, WL_ERROR_INVALID,
                           _("“%s” is not a list of thread ids, such as 11,200-210"), *list);
    if (!read_time(arguments->at_text, &arguments->at, error) ||
        !read_time(arguments->from_text, &arguments->part.from, error) ||
        !read_time(arguments->to_text, &arguments->part.to, error))
        return FALSE;
    if (arguments->part.from > arguments->part.to)
        return wl_fail(error, WL_ERROR_INVALID, _("--from is later than --to"));
    if (arguments->last_session && arguments->session)
        return wl_fail(error, WL_ERROR_INVALID, _("-s and -l cannot be used together"));
    if (arguments->last_session)
        arguments->session = wl_place_of_last_session();
    return TRUE;
}

static WlOpening *add_opening(GPtrArray *openings, const Arguments *arguments, const char *path)
{
    WlOpening *opening = wl_opening_new(path);
    opening->tasks = g_strdupv(arguments->tasks);
    opening->cpus = g_array_ref(arguments->cpus);
    opening->pids = g_array_ref(arguments->pids);
    opening->at = arguments->at;
    opening->part = arguments->part;
    opening->session_path = g_strdup(arguments->session);
    opening->may_resume = !arguments->tasks && !arguments->pid_lists && !arguments->cpu_lists &&
                          !arguments->at_text && !arguments->from_text && !arguments->to_text &&
                          !arguments->appended;
    g_ptr_array_add(openings, opening);
    return opening;
}

static void add_beside(WlOpening *opening, const char *path)
{
    g_ptr_array_add(opening->appended, g_strdup(path));
    opening->chooses_primary = TRUE;
    opening->may_resume = FALSE;
}

/* The traces share one axis, and overlays go over the first. A pool gets its own window. */
static GPtrArray *make_openings(const Arguments *arguments)
{
    GPtrArray *openings = g_ptr_array_new_with_free_func((GDestroyNotify)wl_opening_free);
    g_autoptr(GPtrArray) scripts = g_ptr_array_new();
    WlOpening *first = NULL;
    const GStrv lists[] = {arguments->inputs, arguments->files};
    guint count =
        (lists[0] ? g_strv_length(lists[0]) : 0) + (lists[1] ? g_strv_length(lists[1]) : 0);
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (GStrv path = lists[i]; path && *path; path++) {
            if (count > 1 && wl_is_overlay_file(*path))
                g_ptr_array_add(scripts, *path);
            else if (wl_is_folder_of_traces(*path) || wl_session_is_file(*path))
                add_opening(openings, arguments, *path);
            else if (!first)
                first = add_opening(openings, arguments, *path);
            else
                add_beside(first, *path);
        }
    }
    if (openings->len == 0 && scripts->len > 0) {
        add_opening(openings, arguments, g_ptr_array_steal_index(scripts, 0));
    } else if (openings->len == 0 && arguments->session) {
        add_opening(openings, arguments, arguments->session)->hides_path = arguments->last_session;
    } else if (openings->len == 0 && (arguments->tasks || arguments->pid_lists ||
                                      arguments->cpu_lists || arguments->appended)) {
        add_opening(openings, arguments, USUAL_FILE);
    }
    for (guint i = 0; i < scripts->len; i++)
        wl_opening_append(openings->pdata[0], scripts->pdata[i]);
    for (GStrv path = arguments->appended; path && *path; path++)
        wl_opening_append(openings->pdata[0], *path);
    return openings;
}

GPtrArray *wl_arguments_parse(char **argv, GError **error)
{
    g_auto(Arguments) arguments = {.cpus = g_array_new(FALSE, FALSE, sizeof(guint32)),
                                   .pids = g_array_new(FALSE, FALSE, sizeof(WlPidRange)),
                                   .at = WL_NO_TIME,
                                   .part = WL_ALL_TIME};
    if (!read_options(argv, &arguments, error) || !read_values(&arguments, error))
        return NULL;
    /* As GOption itself does for --help. */
    if (arguments.version) {
        g_print("wakeline " WL_VERSION "\n");
        exit(EXIT_SUCCESS);
    }
    return make_openings(&arguments);
}
