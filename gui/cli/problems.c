#include <glib/gi18n.h>
#include <stdio.h>

#include "base/text.h"
#include "commands.h"
#include "explanation.h"
#include "incident-search.h"
#include "incidents/recurrence.h"
#include "progress.h"
#include "report/pool.h"
#include "table.h"

#define EXPLAINED_IN_TEXT 3
/* The report, its list and a problem. */
#define DEPTH_OF_WORST 3

/* Made while its trace is in memory, and printed later. */
static char *worst_as_json(const WlExplanation *worst)
{
    WlJson json = {g_string_new(NULL), WL_JSON_INDENT_ALL, .depth = DEPTH_OF_WORST};
    g_autofree char *file = g_filename_display_name(worst->trace->path);
    wl_json_begin_object(&json, NULL);
    wl_json_text(&json, "file", file);
    wl_json_explanation_members(&json, worst->trace, worst);
    wl_json_end(&json);
    return g_strchug(g_string_free(json.out, FALSE));
}

static void add_instances(WlJson *json, const WlProblems *problems, const WlProblem *problem)
{
    wl_json_begin_array(json, "instances");
    json->indented_depth = json->depth;
    for (guint i = 0; i < problem->instances->len; i++) {
        const WlInstance *instance = wl_instance(problem, i);
        g_autofree char *file = g_filename_display_name(problems->files->pdata[instance->file]);
        wl_json_begin_object(json, NULL);
        wl_json_text(json, "file", file);
        wl_json_number(json, "pid", instance->pid);
        if (instance->cpu < 0)
            wl_json_null(json, "cpu");
        else
            wl_json_number(json, "cpu", instance->cpu);
        wl_json_text(json, "kind", wl_subject_kind_name(&instance->subject));
        wl_json_number(json, "start_ns", instance->subject.start);
        wl_json_number(json, "duration_ns", wl_instance_length(instance));
        wl_json_end(json);
    }
    wl_json_end(json);
}

static void print_json(const WlProblems *problems)
{
    g_autoptr(WlJson) json = wl_json_new();
    g_autofree char *verdict = wl_tell_problems(problems, NULL);
    wl_json_text(json, "verdict", verdict);
    wl_json_boolean(json, "healthy", problems->healthy);
    wl_json_boolean(json, "more", problems->has_more);
    wl_json_number(json, "incidents", problems->n_incidents);
    wl_json_begin_array(json, "problems");
    for (guint i = 0; i < problems->list->len; i++) {
        const WlProblem *problem = wl_problem(problems, i);
        g_autofree char *recurrence = wl_tell_recurrence(problems, problem);
        WlTime period = problems->trace ? wl_recurrence_of(problems, problem).period : 0;
        wl_json_begin_object(json, NULL);
        wl_json_text(json, "task", problem->task);
        wl_json_text(json, "reason", problem->reason);
        wl_json_text(json, "culprit", problem->culprit);
        wl_json_text(json, "site", problem->site);
        wl_json_number(json, "count", problem->instances->len);
        wl_json_number(json, "missed", problem->n_missed);
        wl_json_double(json, "per_second", wl_problem_rate(problems, problem));
        wl_json_number(json, "max_ns", problem->longest);
        wl_json_number(json, "total_ns", problem->total);
        wl_json_text(json, "recurs", recurrence);
        if (period)
            wl_json_number(json, "every_ns", period);
        wl_json_text(json, "remedy", problem->portrait.remedy);
        wl_json_literal(json, "worst", problem->portrait.extra);
        add_instances(json, problems, problem);
        wl_json_end(json);
    }
    wl_json_end(json);
    wl_json_print(json);
}

static void print_table(const WlProblems *problems)
{
    g_autoptr(WlTable) table = wl_table_new("rllrrrrl");
    wl_table_add_row(table, "#", _("Task"), _("Why"), _("Count"),
                     problems->duration ? _("Rate") : "", _("Worst"), _("Total"), _("Recurs"));
    for (guint i = 0; i < problems->list->len; i++) {
        const WlProblem *problem = wl_problem(problems, i);
        g_autofree char *recurrence = wl_tell_recurrence(problems, problem);
        g_autofree char *why = wl_tell_problem(problem, problem->portrait.headline);
        wl_table_add_row(table, wl_format_count(i + 1).text, problem->task, why,
                         wl_format_count(problem->instances->len).text,
                         wl_format_rate(wl_problem_rate(problems, problem)).text,
                         wl_problem_longest_label(problem).text,
                         wl_format_duration(problem->total).text, recurrence);
    }
    wl_table_print(table);
}

static void print_text(const WlProblems *problems)
{
    g_autofree char *verdict = wl_tell_problems(problems, NULL);
    wl_print_wrapped("", verdict);
    if (problems->list->len == 0)
        return;
    putchar('\n');
    print_table(problems);
    for (guint i = 0; i < MIN(problems->list->len, EXPLAINED_IN_TEXT); i++) {
        const WlProblem *problem = wl_problem(problems, i);
        const WlInstance *worst = wl_instance(problem, 0);
        g_autofree char *number = g_strdup_printf("%u: ", i + 1);
        g_autofree char *raw = g_filename_display_name(problems->files->pdata[worst->file]);
        g_autofree char *file = wl_printable(raw);
        g_autofree char *remedy = g_strconcat(_("Remedy: "), problem->portrait.remedy, NULL);
        putchar('\n');
        wl_print_wrapped(number, problem->portrait.summary);
        if (problem->portrait.remedy)
            wl_print_wrapped("   ", remedy);
        printf(_("   The worst is at %s s in %s, of thread %d.\n"),
               wl_format_seconds(worst->subject.start, 6).text, file, worst->pid);
    }
}

static WlProblems *find_in_one(WlRequest *request, WlTime deadline, WlExit *status)
{
    if ((*status = wl_request_load(request)))
        return NULL;
    WlIncidentOptions options = wl_request_incident_options(request, deadline);
    options.limit = WL_MAX_INCIDENTS;
    g_autoptr(WlProgress) progress = wl_progress_begin(_("Looking for incidents"));
    WlProblems *problems =
        wl_find_problems(request->trace, &options, wl_progress_job(progress), NULL);
    wl_portray_problems(problems, request->json ? worst_as_json : NULL, NULL);
    return problems;
}

static WlProblems *find_in_many(const WlRequest *request, WlTime deadline, WlExit *status)
{
    const WlPoolOptions options = {request->range, request->task_names, deadline,
                                   request->json ? worst_as_json : NULL};
    g_autoptr(GError) error = NULL;
    guint n_unread = 0;
    WlProgress *progress = wl_progress_begin(_("Looking for incidents"));
    WlProblems *pool = wl_pool_problems((const char *const *)request->files, &options, &n_unread,
                                        wl_progress_job(progress), &error);
    wl_progress_end(progress);
    for (guint i = 0; pool && i < pool->warnings->len; i++)
        wl_command_warn("%s", (const char *)pool->warnings->pdata[i]);
    if (!pool)
        *status = wl_command_fail("%s", error->message);
    else if (n_unread > 0)
        *status = wl_command_fail(
            ngettext("%u file could not be read", "%u files could not be read", n_unread),
            n_unread);
    return pool;
}

WlExit wl_problems_command(char **argv)
{
    g_autofree char *deadline_text = NULL;
    WlTime deadline = 0;
    const GOptionEntry entries[] = {wl_deadline_option(&deadline_text), G_OPTION_ENTRY_NULL};
    const WlSyntax syntax = {"problems",
                             _("FILE…"),
                             1,
                             _("Fold all incidents into problems, worst first. Several traces, or "
                               "a folder of them, are pooled."),
                             WL_TAKES_JSON | WL_TAKES_TASK | WL_TAKES_MORE_FILES,
                             entries};
    g_auto(WlRequest) request = {0};
    WlExit status = wl_request_parse(&request, &syntax, argv);
    if (status || (status = wl_parse_deadline(syntax.name, deadline_text, &deadline)))
        return status;
    gboolean pools = request.files[1] || wl_is_folder_of_traces(request.files[0]);
    if (pools && request.overlays)
        return wl_command_misuse(syntax.name, _("--overlay is for one trace"));
    g_autoptr(WlProblems) problems = pools ? find_in_many(&request, deadline, &status)
                                           : find_in_one(&request, deadline, &status);
    if (problems)
        (request.json ? print_json : print_text)(problems);
    return status;
}
