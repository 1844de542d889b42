#include <glib/gi18n.h>
#include <stdio.h>

#include "charts/chart-compare.h"
#include "commands.h"
#include "explanation.h"
#include "figures/output.h"
#include "incident-search.h"
#include "progress.h"
#include "report/account.h"
#include "report/change-words.h"
#include "report/problem-words.h"
#include "row-kinds.h"
#include "table.h"

static void add_side(WlJson *json, const char *key, const WlCompareSide *side)
{
    if (side->n_tasks == 0) {
        wl_json_null(json, key);
        return;
    }
    wl_json_begin_object(json, key);
    wl_json_number(json, "tasks", side->n_tasks);
    wl_json_number(json, "count", (gint64)side->waits.count);
    wl_json_number(json, "mean_ns", side->waits.mean);
    wl_json_number(json, "p50_ns", side->waits.p50);
    wl_json_number(json, "p99_ns", side->waits.p99);
    wl_json_number(json, "max_ns", side->waits.max);
    wl_json_number(json, "max_at_ns", side->waits.max_at);
    wl_json_number(json, "at_least_ns", side->at_least);
    wl_json_number(json, "still_waiting_ns", side->still_waiting);
    wl_json_number(json, "missed_periods", side->missed);
    wl_json_end(json);
}

static void add_rows(WlJson *json, const char *key, const GArray *rows)
{
    wl_json_begin_array(json, key);
    for (guint i = 0; i < rows->len; i++) {
        const WlCompareRow *row = &g_array_index(rows, WlCompareRow, i);
        wl_json_begin_object(json, NULL);
        wl_json_text(json, "name", row->name);
        add_side(json, "before", &row->before);
        add_side(json, "after", &row->after);
        wl_json_text(json, "p50_change", wl_trend_name(row->p50_trend));
        wl_json_text(json, "p99_change", wl_trend_name(row->p99_trend));
        wl_json_end(json);
    }
    wl_json_end(json);
}

static void add_occurrence(WlJson *json, const char *key, const WlOccurrence *side)
{
    if (!side->worst && side->watched == 0) {
        wl_json_null(json, key);
        return;
    }
    wl_json_begin_object(json, key);
    wl_json_number(json, "count", side->instances->len);
    wl_json_number(json, "missed", side->n_missed);
    wl_json_double(json, "per_second", wl_occurrence_rate(side));
    wl_json_number(json, "max_ns", side->worst ? side->worst->longest : 0);
    wl_json_end(json);
}

static void print_json(const WlComparison *comparison)
{
    g_autoptr(WlJson) json = wl_json_new();
    g_autofree char *title = wl_tell_comparison_title(comparison, NULL);
    wl_json_text(json, "verdict", title);
    wl_json_boolean(json, "worse", wl_comparison_is_worse(comparison));
    wl_json_begin_array(json, "problems");
    for (guint i = 0; i < comparison->changes->len; i++) {
        const WlProblemChange *change = &g_array_index(comparison->changes, WlProblemChange, i);
        wl_json_begin_object(json, NULL);
        wl_json_text(json, "task", change->problem->task);
        wl_json_text(json, "reason", change->problem->reason);
        wl_json_text(json, "culprit", change->problem->culprit);
        wl_json_text(json, "change", wl_trend_name(change->trend));
        wl_json_double(json, "chance", change->chance);
        add_occurrence(json, "before", &change->before);
        add_occurrence(json, "after", &change->after);
        wl_json_end(json);
    }
    wl_json_end(json);
    add_rows(json, "cycles", comparison->rows[WL_COMPARED_CYCLES]);
    add_rows(json, "spans", comparison->rows[WL_COMPARED_SPANS]);
    wl_json_text(json, "kind", wl_latency_kind_name(comparison->kind));
    add_rows(json, "tasks", comparison->rows[WL_COMPARED_WAITS]);
    wl_json_print(json);
}

static WlLabel longest(const WlOccurrence *side)
{
    return side->worst ? wl_problem_longest_label(side->worst) : (WlLabel){"–"};
}

static void print_changes(const GArray *changes)
{
    g_autoptr(WlTable) table = wl_table_new("lllrrrrrr");
    wl_table_add_row(table, _("Change"), _("Task"), _("Why"), _("Count"), _("after"), _("Rate"),
                     _("after"), _("Worst"), _("after"));
    for (guint i = 0; i < changes->len; i++) {
        const WlProblemChange *change = &g_array_index(changes, WlProblemChange, i);
        const WlOccurrence *before = &change->before, *after = &change->after;
        g_autofree char *why = wl_tell_common_headline(change->problem->worst, NULL);
        wl_table_add_row(table, wl_tell_trend(change), change->problem->task, why,
                         wl_format_count(before->instances->len).text,
                         wl_format_count(after->instances->len).text,
                         before->worst ? wl_format_rate(wl_occurrence_rate(before)).text : "–",
                         after->worst ? wl_format_rate(wl_occurrence_rate(after)).text : "–",
                         longest(before).text, longest(after).text);
    }
    wl_table_print(table);
}

static WlLabel figure(const WlCompareSide *side, WlTime value)
{
    return side->waits.count ? wl_format_duration(value) : (WlLabel){"–"};
}

static WlLabel worst(const WlCompareSide *side)
{
    return side->at_least > side->waits.max ? wl_format_lower_bound(side->at_least, 3)
                                            : figure(side, side->waits.max);
}

static char *change(const WlCompareRow *row)
{
    switch (row->change_kind) {
    case WL_CHANGE_UNMATCHED:
        return g_strdup(row->after.n_tasks ? _("only after") : _("only before"));
    case WL_CHANGE_UNKNOWN:
        return g_strdup(_("unknown"));
    case WL_CHANGE_STILL_WAITING:
        return g_strdup_printf(_("still waiting after %s"),
                               wl_format_duration(row->after.still_waiting).text);
    default:
        return g_strconcat(row->change_kind == WL_CHANGE_AT_LEAST ? "≥ " : "",
                           row->change > 0 ? "+" : "", wl_format_duration(row->change).text, NULL);
    }
}

static char *with_trend(const WlCompareSide *side, WlTime value, WlTrend trend)
{
    return g_strconcat(trend == WL_TREND_WORSE    ? "▲ "
                       : trend == WL_TREND_BETTER ? "▼ "
                                                  : "",
                       figure(side, value).text, NULL);
}

static void print_rows(const WlComparison *comparison, WlCompared compared)
{
    const GArray *rows = comparison->rows[compared];
    gboolean of_cycles = compared == WL_COMPARED_CYCLES ||
                         (compared == WL_COMPARED_WAITS && comparison->kind == WL_LATENCY_CYCLE);
    printf(_("\n%s, before and after\n\n"), wl_tell_compared(comparison, compared));
    if (rows->len == 0) {
        puts(_("No waits of this kind."));
        return;
    }
    g_autoptr(WlTable) table = wl_table_new("lrrrrrrrrrrr");
    wl_table_add_row(table, compared == WL_COMPARED_SPANS ? _("Marker") : _("Task"), _("Count"),
                     _("after"), _("Median"), _("after"), _("p99"), _("after"), _("Worst"),
                     _("after"), _("Change"), of_cycles ? _("Missed") : "",
                     of_cycles ? _("after") : "");
    for (guint i = 0; i < rows->len; i++) {
        const WlCompareRow *row = &g_array_index(rows, WlCompareRow, i);
        const WlCompareSide *before = &row->before, *after = &row->after;
        /* The kernel's threads have waits worth comparing, but no jobs that anyone awaits. */
        if (compared == WL_COMPARED_CYCLES && row->tier == WL_TIER_SYSTEM &&
            !comparison->has_chosen_tasks)
            continue;
        g_autofree char *difference = change(row);
        g_autofree char *p50 = with_trend(after, after->waits.p50, row->p50_trend);
        g_autofree char *p99 = with_trend(after, after->waits.p99, row->p99_trend);
        wl_table_add_row(
            table, row->name, wl_format_count(before->waits.count).text,
            wl_format_count(after->waits.count).text, figure(before, before->waits.p50).text, p50,
            figure(before, before->waits.p99).text, p99, worst(before).text, worst(after).text,
            difference, of_cycles ? wl_format_count(before->missed).text : "",
            of_cycles ? wl_format_count(after->missed).text : "");
    }
    wl_table_print(table);
}

static void print_text(const WlComparison *comparison)
{
    g_autofree char *title = wl_tell_comparison_title(comparison, NULL);
    g_autofree char *lead = g_strdup_printf(_("%s."), title),
                    *rest = wl_tell_comparison(comparison);
    g_autofree char *verdict = g_strchomp(g_strjoin(" ", lead, rest, NULL));
    wl_print_wrapped("", verdict);
    if (comparison->changes->len > 0) {
        putchar('\n');
        print_changes(comparison->changes);
    }
    if (comparison->rows[WL_COMPARED_CYCLES]->len > 0 && comparison->kind != WL_LATENCY_CYCLE)
        print_rows(comparison, WL_COMPARED_CYCLES);
    if (comparison->rows[WL_COMPARED_SPANS]->len > 0)
        print_rows(comparison, WL_COMPARED_SPANS);
    print_rows(comparison, WL_COMPARED_WAITS);
    putchar('\n');
    wl_print_wrapped("", _("▲ and ▼ mark a median or p99 that has certainly doubled or halved. "
                           "“Change” is that of the one worst sample, which chance decides."));
}

static WlExit save_slide(const WlComparison *comparison, const char *path, WlFormat format,
                         WlReplace replace)
{
    g_autoptr(WlChart) chart = wl_chart_of_main_change(comparison);
    if (!chart)
        return wl_command_fail(_("%s: Neither trace has anything to plot"), path);
    g_autoptr(WlScene) scene = wl_scene_new(&wl_row_kinds, comparison->after->trace, NULL);
    g_autoptr(WlFigure) slide = wl_figure_new(scene);
    wl_figure_show_chart(slide, chart, (WlChartLook){.style = WL_CHART_TAIL});
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = wl_figure_encode(slide, format, &error);
    if (!bytes)
        return wl_command_fail("%s: %s", path, error->message);
    return wl_save_bytes(bytes, path, replace, &error) ? WL_EXIT_DONE
                                                       : wl_command_fail("%s", error->message);
}

/* Passes only what could have failed. */
static WlExit gate(const WlComparison *comparison, const char *path, GStrv chosen)
{
    if (wl_comparison_is_worse(comparison)) {
        g_autofree char *title = wl_tell_comparison_title(comparison, NULL);
        wl_command_fail("%s: %s", path, title);
        return WL_EXIT_OVER_LIMIT;
    }
    const WlIncidents *after = comparison->after->incidents;
    if (after->n_waits == 0 || wl_trace_advice(after->trace) ||
        wl_trace_advice(comparison->before->trace))
        return wl_command_fail(_("%s: These traces cannot show whether it is worse"), path);
    if (after->n_uncertain > 0)
        return wl_command_fail(_("%s: Missing events may hide that it is worse"), path);
    const GArray *rows = comparison->rows[WL_COMPARED_WAITS];
    for (guint i = 0; i < rows->len; i++) {
        const WlCompareRow *row = &g_array_index(rows, WlCompareRow, i);
        if (row->after.n_tasks == 0 && (chosen || row->tier == WL_TIER_REAL_TIME))
            return wl_command_fail(_("%s: %s was never measured"), path, row->name);
    }
    return WL_EXIT_DONE;
}

/* A thread id stands for its task's name, since the other trace has other ids. */
static gboolean add_names(GStrvBuilder *names, const WlTrace *trace, const char *wanted)
{
    g_autoptr(WlSelection) found = wl_selection_new(trace, (const char *[]){wanted, NULL});
    for (guint i = 0; i < found->ids->len; i++) {
        const WlTask *task = wl_trace_task(trace, g_array_index(found->ids, guint32, i));
        g_strv_builder_add(names,
                           found->extents[task->id] == WL_CHOSEN_WHOLE ? task->name : wanted);
    }

    return found->ids->len > 0;
}

WlExit wl_compare_command(char **argv)
{
    g_autofree char *output = NULL, *deadline_text = NULL;
    gboolean fails_if_worse = FALSE;
    const GOptionEntry entries[] = {{"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
                                     N_("Also draw a before-and-after slide: PNG, SVG or PDF"),
                                     N_("OUT")},
                                    {"fail-if-worse", 0, 0, G_OPTION_ARG_NONE, &fails_if_worse,
                                     N_("Exit with 3 if a problem is new or worse"), NULL},
                                    wl_deadline_option(&deadline_text),
                                    G_OPTION_ENTRY_NULL};
    const WlSyntax syntax = {"compare",
                             _("BEFORE AFTER"),
                             2,
                             _("Say which problems are gone, new, better or worse, and compare "
                               "cycles, marker spans and latencies. Tasks are matched by name."),
                             WL_TAKES_JSON | WL_TAKES_TASK | WL_TAKES_KIND | WL_TAKES_FORCE,
                             entries};
    g_auto(WlRequest) request = {0};
    WlTime deadline = 0;
    WlFormat format = WL_FORMAT_PNG;
    WlExit status = wl_request_parse(&request, &syntax, argv);
    if (status || (status = wl_parse_deadline(syntax.name, deadline_text, &deadline)))
        return status;
    if (output && !wl_format_of_path(output, &format))
        return wl_command_misuse(syntax.name,
                                 _("Name the file with -o OUT.png, OUT.svg or OUT.pdf"));
    g_autoptr(WlTrace) before = wl_command_load(request.files[0], NULL, request.range);
    g_autoptr(WlTrace) after =
        before ? wl_command_load(request.files[1], NULL, request.range) : NULL;
    if (!after)
        return WL_EXIT_FAILED;
    for (guint side = 0; side < 2; side++) {
        const char *advice = wl_latency_advice(side ? after : before, request.kind);
        if (advice)
            wl_command_warn("%s: %s", request.files[side], advice);
    }

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (GStrv name = request.task_names; name && *name; name++)
        if (!add_names(builder, before, *name) && !add_names(builder, after, *name))
            return wl_command_fail(_("No task has the name or id “%s”"), *name);

    g_auto(GStrv) names = g_strv_builder_end(builder);
    const WlComparisonOptions options = {request.task_names ? (const char *const *)names : NULL,
                                         request.kind, request.range, deadline};
    WlProgress *progress = wl_progress_begin(_("Looking for incidents"));
    g_autoptr(WlComparison) comparison =
        wl_comparison_new(before, after, &options, wl_progress_job(progress), NULL);
    wl_progress_end(progress);
    (request.json ? print_json : print_text)(comparison);
    if (output && (status = save_slide(comparison, output, format, wl_request_replace(&request))))
        return status;
    return fails_if_worse ? gate(comparison, request.files[1], request.task_names) : WL_EXIT_DONE;
}
