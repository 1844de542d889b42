#include <glib/gi18n.h>
#include <stdio.h>

#include "commands.h"
#include "explanation.h"
#include "incident-search.h"
#include "incidents/incidents.h"
#include "report/verdict.h"

/* Times are often copied from text that gives only microseconds. */
#define ROUNDING WL_MICROSECOND

typedef struct {
    char *at, *deadline;
    int incident;
    gboolean span;
} Options;

static void clear_options(Options *options)
{
    g_free(options->at);
    g_free(options->deadline);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

/* Chosen tasks count alike; otherwise the application's real-time threads come first. */
static WlTier tier_of(const WlRequest *request, const WlTask *task, WlTime time)
{
    return request->tasks->len
               ? WL_TIER_REAL_TIME
               : wl_task_tier(request->trace, task, wl_task_priority_at(task, time));
}

static WlExplanation *explain_worst_wait(const WlRequest *request)
{
    const WlTrace *trace = request->trace;
    g_autoptr(GArray) rows = wl_latency_table(trace, request->kind, request->range);
    const WlLatencyRow *worst = NULL;
    WlTier best = WL_TIER_SYSTEM;
    for (guint i = 0; i < rows->len; i++) {
        const WlLatencyRow *row = &g_array_index(rows, WlLatencyRow, i);
        WlTier tier = tier_of(request, wl_trace_task(trace, row->task), row->waits.max_at);
        if (row->waits.count && wl_request_wants_task(request, row->task) &&
            (!worst || tier < best)) {
            worst = row;
            best = tier;
        }
    }
    WlWait wait;
    if (!worst || !wl_wait_at_time(trace, wl_trace_task(trace, worst->task), worst->waits.max_at,
                                   request->kind, &wait))
        return NULL;
    return wl_explain_wait(trace, &wait, request->kind);
}

static gboolean find_subject(const WlRequest *request, const WlTask *task, WlTime time,
                             WlSubject *subject)
{
    WlWait wait;
    WlLatencyKind kind = request->kind;
    if (wl_wait_at_time(request->trace, task, time, kind, &wait) ||
        wl_wait_at_time(request->trace, task, time + ROUNDING, kind, &wait)) {
        *subject = wl_subject_of_wait(&wait, kind);
        return TRUE;
    }
    if (request->has_kind || !wl_subject_at(request->trace, task, time, subject))
        return FALSE;
    WlSubject next;
    if (subject->end <= time + ROUNDING &&
        wl_subject_at(request->trace, task, time + ROUNDING, &next))
        *subject = next;
    return request->tasks->len > 0 || wl_subject_is_latency(subject) ||
           subject->kind == WL_SUBJECT_MARKER;
}

/* Of several tasks: one that waits, then the one that matters most, then the longest. */
static WlExplanation *explain_at(const WlRequest *request, WlTime time)
{
    const WlTrace *trace = request->trace;
    WlSubject best = {.task = WL_NO_TASK};
    guint best_rank = G_MAXUINT;
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        WlSubject subject;
        if (!wl_request_wants_task(request, id) || !find_subject(request, task, time, &subject))
            continue;
        guint rank = 2 * tier_of(request, task, time) +
                     (!wl_subject_is_latency(&subject) && subject.kind != WL_SUBJECT_MARKER);
        if (rank < best_rank ||
            (rank == best_rank && subject.end - subject.start > best.end - best.start)) {
            best = subject;
            best_rank = rank;
        }
    }
    return best.task == WL_NO_TASK ? NULL : wl_explain(trace, &best);
}

static WlExplanation *explain_incident(const WlRequest *request, int number, WlTime deadline)
{
    g_autoptr(WlIncidents) incidents = wl_request_incidents_up_to(request, deadline, number);
    if (number > 0)
        return (guint)number > incidents->list->len ? NULL
                                                    : wl_explain_incident(incidents, number - 1);
    if (incidents->healthy && !request->json) {
        g_autofree char *verdict = wl_tell_verdict(incidents, NULL);
        wl_print_wrapped("", verdict);
        putchar('\n');
    }
    return incidents->worst ? wl_explanation_ref(incidents->worst) : explain_worst_wait(request);
}

static WlExit fail_to_find(const WlRequest *request, const Options *options)
{
    const char *path = request->files[0];
    const char *advice = wl_latency_advice(request->trace, request->kind);
    /* A chosen task is explained at any time of its life, whatever the trace lacks. */
    gboolean is_outside_life =
        options->at && request->tasks->len && !request->has_kind && !request->trace->timeless;
    if (advice && !is_outside_life)
        return wl_command_fail("%s: %s", path, advice);
    if (options->incident)
        return wl_command_fail(_("%s: There is no incident %d"), path, options->incident);
    if (options->at)
        return wl_command_fail(_("%s: There is nothing to explain at %s s"), path, options->at);
    return wl_command_fail(_("%s: There is no certain wait to explain"), path);
}

static WlExit check_options(const WlRequest *request, const Options *options, WlTime *at,
                            WlTime *deadline)
{
    const char *command = request->command;
    if (options->at && !wl_parse_seconds(options->at, at))
        return wl_command_misuse(command, _("“%s” is not a time in seconds"), options->at);
    if (wl_parse_deadline(command, options->deadline, deadline))
        return WL_EXIT_USAGE;
    if (options->incident < 0 || options->incident > WL_MAX_INCIDENTS)
        return wl_command_misuse(command, _("Incidents are numbered from 1 to %d"),
                                 WL_MAX_INCIDENTS);
    if ((options->incident || options->deadline) + options->span +
            (options->at || request->has_kind) >
        1)
        return wl_command_misuse(command, _("Choose an incident (--incident, --deadline), a wait "
                                            "(--at, --kind) or a span (--span), but only one"));
    if (options->span && !request->task_names)
        return wl_command_misuse(command, _("--span needs --task"));
    return WL_EXIT_DONE;
}

WlExit wl_explain_command(char **argv)
{
    g_auto(Options) options = {0};
    const GOptionEntry entries[] = {
        {"at", 0, 0, G_OPTION_ARG_FILENAME, &options.at,
         N_("Explain the wait, marker span or sleep at this time"), N_("SECONDS")},
        {"incident", 0, 0, G_OPTION_ARG_INT, &options.incident,
         N_("Explain this entry of “wakeline incidents”"), "N"},
        {"deadline", 0, 0, G_OPTION_ARG_FILENAME, &options.deadline,
         N_("Count what takes longer than this as an incident"), N_("DURATION")},
        {"span", 0, 0, G_OPTION_ARG_NONE, &options.span,
         N_("Explain all of one task’s time between --from and --to"), NULL},
        G_OPTION_ENTRY_NULL};
    const WlSyntax syntax = {"explain",
                             _("FILE"),
                             1,
                             _("Say why a thread was late. With no options, explain the worst "
                               "incident; with --kind, the worst wait of that kind."),
                             WL_TAKES_JSON | WL_TAKES_TASK | WL_TAKES_KIND,
                             entries};
    g_auto(WlRequest) request = {0};
    WlTime at = 0, deadline = 0;
    WlExit status = wl_request_parse(&request, &syntax, argv);
    if (status || (status = check_options(&request, &options, &at, &deadline)) ||
        (status = wl_request_load(&request)))
        return status;
    if (request.trace->timeless)
        return fail_to_find(&request, &options);
    if (options.span && request.tasks->len > 1)
        return wl_command_fail(_("%s: --span needs one task, and %u match; give a thread id"),
                               request.files[0], request.tasks->len);

    g_autoptr(WlExplanation) explanation =
        options.span ? wl_explain_span(request.trace, g_array_index(request.tasks, guint32, 0),
                                       request.range.from, request.range.to)
        : options.at ? explain_at(&request, at)
        : request.has_kind ? explain_worst_wait(&request)
                           : explain_incident(&request, options.incident, deadline);
    if (!explanation)
        return fail_to_find(&request, &options);
    if (request.json) {
        g_autoptr(WlJson) json = wl_json_new();
        wl_json_explanation_members(json, request.trace, explanation);
        wl_json_print(json);
    } else {
        wl_print_explanation(request.trace, explanation);
    }
    return WL_EXIT_DONE;
}
