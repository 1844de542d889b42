#include "command.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <stdio.h>

#include "base/cpu-list.h"
#include "base/out-of-memory.h"
#include "base/text.h"
#include "events/later-symbols.h"
#include "progress.h"
#include "readers/load.h"

G_GNUC_PRINTF(2, 0) static void say(const char *prefix, const char *format, va_list arguments)
{
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    g_autofree char *message = wl_printable(raw);
    fprintf(stderr, "wakeline: %s%s\n", prefix, message);
}

WlExit wl_command_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("", format, arguments);
    va_end(arguments);
    return WL_EXIT_FAILED;
}

WlExit wl_command_misuse(const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("", format, arguments);
    va_end(arguments);
    fprintf(stderr, _("Try “wakeline %s%s--help”.\n"), command, *command ? " " : "");
    return WL_EXIT_USAGE;
}

void wl_command_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(_("warning: "), format, arguments);
    va_end(arguments);
}

void wl_command_speak_plainly(void)
{
    setlocale(LC_MESSAGES, "C");
    setlocale(LC_NUMERIC, "C");
}

void wl_request_clear(WlRequest *request)
{
    g_strfreev(request->files);
    g_strfreev(request->overlays);
    g_strfreev(request->task_names);
    g_clear_pointer(&request->cpus, g_array_unref);
    g_clear_pointer(&request->tasks, g_array_unref);
    g_clear_pointer(&request->selection, wl_selection_free);
    g_clear_pointer(&request->trace, wl_trace_unref);
}

typedef struct {
    char *from, *to, *kind, *cpus;
    GStrv symbols;
    gboolean debuginfod, version;
} Texts;

static void clear_texts(Texts *texts)
{
    g_free(texts->from);
    g_free(texts->to);
    g_free(texts->kind);
    g_free(texts->cpus);
    g_strfreev(texts->symbols);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Texts, clear_texts)

/* Task names are taken as file names are: as bytes, whatever the locale. */
static void add_common_options(GOptionContext *context, WlTakes takes, WlRequest *request,
                               Texts *texts)
{
    const struct {
        WlTakes needs;
        GOptionEntry entry;
    } options[] = {
        {WL_TAKES_TASK,
         {"task", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->task_names,
          N_("A thread’s or process’s name, a thread id, or process:ID; may be repeated"), "T"}},
        {WL_TAKES_CPU,
         {"cpu", 0, 0, G_OPTION_ARG_STRING, &texts->cpus, N_("CPUs, such as 1,4-7"), N_("LIST")}},
        {WL_TAKES_KIND,
         {"kind", 0, 0, G_OPTION_ARG_STRING, &texts->kind,
          N_("Latency: wakeup, runqueue, preempt, timer or cycle"), N_("KIND")}},
        {0,
         {"from", 0, 0, G_OPTION_ARG_STRING, &texts->from, N_("Leave out what is earlier"),
          N_("SECONDS")}},
        {0,
         {"to", 0, 0, G_OPTION_ARG_STRING, &texts->to, N_("Leave out what is later"),
          N_("SECONDS")}},
        {0,
         {"symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &texts->symbols,
          N_("Look for programs and debug files here; may be repeated"), N_("DIR")}},
        {0,
         {"debuginfod", 0, 0, G_OPTION_ARG_NONE, &texts->debuginfod,
          N_("Ask the servers in $DEBUGINFOD_URLS for debug files"), NULL}},
        {WL_TAKES_JSON, {"json", 0, 0, G_OPTION_ARG_NONE, &request->json, N_("Print JSON"), NULL}},
        {WL_TAKES_FORCE,
         {"force", 0, 0, G_OPTION_ARG_NONE, &request->force,
          N_("Replace any file of the output’s name"), NULL}},
        {0, {"version", 0, 0, G_OPTION_ARG_NONE, &texts->version, N_("Print the version"), NULL}},
        {0, {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->files, NULL, NULL}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++)
        if ((takes & options[i].needs) == options[i].needs)
            g_option_context_add_main_entries(
                context, (GOptionEntry[]){options[i].entry, G_OPTION_ENTRY_NULL}, GETTEXT_PACKAGE);
}

static WlExit interpret(WlRequest *request, const Texts *texts)
{
    const char *command = request->command;
    if (texts->from && !wl_parse_seconds(texts->from, &request->range.from))
        return wl_command_misuse(command, _("“%s” is not a time in seconds"), texts->from);
    if (texts->to && !wl_parse_seconds(texts->to, &request->range.to))
        return wl_command_misuse(command, _("“%s” is not a time in seconds"), texts->to);
    if (request->range.from > request->range.to)
        return wl_command_misuse(command, _("--from is later than --to"));
    for (GStrv folder = texts->symbols; folder && *folder; folder++)
        if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
            return wl_command_misuse(command, _("“%s” is not a folder"), *folder);
    wl_choose_symbols(texts->symbols, texts->debuginfod);
    request->has_kind = texts->kind != NULL;
    if (texts->kind && !wl_latency_kind_parse(texts->kind, &request->kind))
        return wl_command_misuse(
            command, _("“%s” is not a kind of latency: wakeup, runqueue, preempt, timer or cycle"),
            texts->kind);
    if (texts->cpus && !wl_parse_cpu_list(texts->cpus, request->cpus))
        return wl_command_misuse(command, _("“%s” is not a list of CPUs, such as 1,4-7"),
                                 texts->cpus);
    return WL_EXIT_DONE;
}

WlExit wl_request_parse(WlRequest *request, const WlSyntax *syntax, char **argv)
{
    wl_exit_when_out_of_memory();
    request->command = syntax->name;
    request->range = WL_ALL_TIME;
    request->cpus = g_array_new(FALSE, FALSE, sizeof(guint32));
    request->tasks = g_array_new(FALSE, FALSE, sizeof(guint32));

    g_autofree char *program = g_strconcat("wakeline ", syntax->name, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(syntax->operands);
    g_option_context_set_summary(context, syntax->summary);
    g_auto(Texts) texts = {0};
    const GOptionEntry overlay[] = {
        {"overlay", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->overlays,
         N_("Lay a script’s lines or Chrome JSON over the trace; may be repeated"), N_("FILE")},
        G_OPTION_ENTRY_NULL};
    if (syntax->n_files == 1 || syntax->takes & WL_TAKES_OVERLAY)
        g_option_context_add_main_entries(context, overlay, GETTEXT_PACKAGE);
    if (syntax->entries)
        g_option_context_add_main_entries(context, syntax->entries, GETTEXT_PACKAGE);
    add_common_options(context, syntax->takes, request, &texts);

    g_auto(GStrv) arguments = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &arguments, &error))
        return wl_command_misuse(syntax->name, "%s", error->message);
    if (texts.version) {
        puts("wakeline " WL_VERSION);
        exit(WL_EXIT_DONE);
    }
    if (!request->files && syntax->takes & WL_TAKES_NO_FILE)
        request->files = g_strdupv((char *[]){"", NULL});
    if (!request->files || (g_strv_length(request->files) != syntax->n_files &&
                            !(syntax->takes & WL_TAKES_MORE_FILES)))
        return wl_command_misuse(syntax->name, _("Expected: wakeline %s %s"), syntax->name,
                                 syntax->operands);
    if (request->json)
        wl_command_speak_plainly();
    return interpret(request, &texts);
}

void wl_command_warn_of(const WlTrace *trace)
{
    for (guint i = 0; i < trace->warnings->len; i++)
        wl_command_warn("%s: %s", trace->path, (const char *)trace->warnings->pdata[i]);
}

WlTrace *wl_command_load(const char *path, GStrv overlays, WlRange part)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, path);
    if (overlays)
        g_strv_builder_addv(builder, (const char **)overlays);
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    g_autoptr(GError) error = NULL;
    WlProgress *progress = wl_progress_begin(_("Reading"));
    WlTrace *trace =
        wl_trace_load_part((const char *const *)paths, part, wl_progress_job(progress), &error);
    wl_progress_end(progress);
    if (!trace)
        wl_command_fail("%s", error->message);
    else
        wl_command_warn_of(trace);
    return trace;
}

gboolean wl_request_find_tasks(WlRequest *request, GError **error)
{
    for (GStrv name = request->task_names; name && *name; name++)
        if (!wl_trace_find_tasks(request->trace, *name, request->tasks, error))
            return FALSE;
    request->selection = wl_selection_new(request->trace, (const char *const *)request->task_names);
    return TRUE;
}

WlExit wl_request_load(WlRequest *request)
{
    const char *path = request->files[0];
    const WlTrace *trace = request->trace =
        wl_command_load(path, request->overlays, request->range);
    if (!trace)
        return WL_EXIT_FAILED;
    g_autoptr(GError) error = NULL;
    if (!wl_request_find_tasks(request, &error))
        return wl_command_fail("%s: %s", path, error->message);
    if (request->cpus->len > 0 && g_array_index(request->cpus, guint32, 0) >= trace->n_cpus)
        return wl_command_fail(_("%s: There is no CPU %u"), path,
                               g_array_index(request->cpus, guint32, 0));
    if (trace->n_events > 0 && !wl_trace_is_part(trace) &&
        (request->range.from > trace->end || request->range.to < trace->start))
        wl_command_warn(_("%s: --from and --to leave nothing: the trace runs from %s to %s s."),
                        path, wl_format_seconds(trace->start, 6).text,
                        wl_format_seconds(trace->end, 6).text);
    return WL_EXIT_DONE;
}

gboolean wl_request_wants_task(const WlRequest *request, guint32 task)
{
    return wl_selection_has(request->selection, task);
}

gboolean wl_request_wants_cpu(const WlRequest *request, guint32 cpu)
{
    for (guint i = 0; i < request->cpus->len; i++)
        if (g_array_index(request->cpus, guint32, i) == cpu)
            return TRUE;
    return request->cpus->len == 0;
}
