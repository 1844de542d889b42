#include "incidents/incidents.h"

#include <glib/gi18n.h>
#include <stdio.h>

#include "commands.h"
#include "explanation.h"
#include "incident-search.h"
#include "report/account.h"
#include "report/verdict.h"
#include "table.h"

#define BOOSTS_IN_TEXT 3

static void print_json(const WlTrace *trace, const WlIncidents *incidents)
{
    g_autoptr(WlJson) json = wl_json_new();
    g_autofree char *verdict = wl_tell_verdict(incidents, NULL);
    wl_json_text(json, "verdict", verdict);
    wl_json_boolean(json, "healthy", incidents->healthy);
    wl_json_boolean(json, "more", incidents->has_more);
    wl_json_number(json, "uncertain", (gint64)incidents->n_uncertain);
    wl_json_begin_array(json, "incidents");
    for (guint i = 0; i < incidents->list->len; i++) {
        const WlIncident *incident = wl_incident(incidents, i);
        wl_json_begin_object(json, NULL);
        g_autoptr(WlExplanation) explanation = wl_explain_incident(incidents, i);
        wl_json_explanation_members(json, trace, explanation);
        wl_json_number(json, "lost_ns", incident->lost);
        wl_json_begin_array(json, "others");
        for (guint other = 0; other < incident->n_others; other++) {
            wl_json_begin_object(json, NULL);
            wl_json_subject_members(json, trace, incident->others[other]);
            wl_json_end(json);
        }
        wl_json_end(json);
        wl_json_end(json);
    }
    wl_json_end(json);
    wl_json_boosts(json, trace, incidents->boosts);
    wl_json_print(json);
}

static char *name_others(const WlTrace *trace, const WlIncident *incident)
{
    if (incident->n_others == 0)
        return g_strdup("");
    const char *first = wl_trace_task(trace, incident->others[0]->task)->name;
    return incident->n_others == 1
               ? g_strdup(first)
               : g_strdup_printf(_("%s and %u more"), first, incident->n_others - 1);
}

static void print_table(const WlTrace *trace, const WlIncidents *incidents)
{
    gboolean any_others = FALSE;
    for (guint i = 0; i < incidents->list->len; i++)
        any_others |= wl_incident(incidents, i)->n_others > 0;
    g_autoptr(WlTable) table = wl_table_new("rrllrlll");
    wl_table_add_row(table, "#", _("Took"), _("Task"), _("Priority"), _("From (s)"), _("What"),
                     _("Why"), any_others ? _("Also late") : "");
    for (guint i = 0; i < incidents->list->len; i++) {
        g_autoptr(WlExplanation) explanation = wl_explain_incident(incidents, i);
        g_autofree char *title = wl_task_title(wl_trace_task(trace, explanation->subject.task));
        g_autofree char *others = name_others(trace, wl_incident(incidents, i));
        g_autofree char *what = wl_tell_what(explanation, NULL),
                        *headline = wl_tell_headline(explanation, NULL);
        wl_table_add_row(
            table, wl_format_count(i + 1).text, wl_explanation_length_label(explanation, 3).text,
            title, wl_format_priority(explanation->priority).text,
            wl_format_seconds(explanation->subject.start, 6).text, what, headline, others);
    }
    wl_table_print(table);
}

static void print_text(const WlTrace *trace, const WlIncidents *incidents)
{
    g_autofree char *verdict = wl_tell_verdict(incidents, NULL);
    wl_print_wrapped("", verdict);
    if (incidents->list->len > 0) {
        putchar('\n');
        print_table(trace, incidents);
        putchar('\n');
        g_autofree char *summary = wl_tell_summary(incidents->worst, NULL);
        wl_print_wrapped("1: ", summary);
        wl_print_remedy(incidents->worst);
        printf("\n%s\n", _("“wakeline explain FILE --incident N” tells more of each."));
        if (incidents->has_more)
            puts(_("There are more. “wakeline problems FILE” counts and folds them all."));
    }
    for (guint i = 0; i < MIN(incidents->boosts->len, BOOSTS_IN_TEXT); i++) {
        const WlBoost *boost = &g_array_index(incidents->boosts, WlBoost, i);
        g_autofree char *text = wl_tell_boost(trace, boost, NULL);
        if (i == 0)
            printf("\n%s\n", _("The longest priority boosts:"));
        printf(_("%s s  %s\n"), wl_format_seconds(boost->start, 6).text, text);
    }
}

WlExit wl_incidents_command(char **argv)
{
    g_autofree char *deadline_text = NULL;
    WlTime deadline = 0;
    int limit = (int)WL_DEFAULT_INCIDENT_OPTIONS.limit;
    const GOptionEntry entries[] = {
        wl_deadline_option(&deadline_text),
        {"limit", 0, 0, G_OPTION_ARG_INT, &limit, N_("List at most this many; 50 by default"), "N"},
        G_OPTION_ENTRY_NULL};
    const WlSyntax syntax = {"incidents",
                             _("FILE"),
                             1,
                             _("List the times when a thread was late, worst first."),
                             WL_TAKES_JSON | WL_TAKES_TASK,
                             entries};
    g_auto(WlRequest) request = {0};
    WlExit status = wl_request_parse(&request, &syntax, argv);
    if (status || (status = wl_parse_deadline(syntax.name, deadline_text, &deadline)))
        return status;
    if (limit < 1 || limit > WL_MAX_INCIDENTS)
        return wl_command_misuse(syntax.name, _("--limit is from 1 to %d"), WL_MAX_INCIDENTS);
    if ((status = wl_request_load(&request)))
        return status;

    g_autoptr(WlIncidents) incidents = wl_request_incidents(&request, deadline, limit);
    if (request.json)
        print_json(request.trace, incidents);
    else
        print_text(request.trace, incidents);
    return WL_EXIT_DONE;
}
