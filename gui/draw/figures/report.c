#include "figures/report.h"

#include <glib/gi18n-lib.h>

#include "base/decimals.h"
#include "figures/output.h"
#include "figures/paragraph.h"
#include "figures/sheet.h"
#include "figures/wording.h"
#include "report/account.h"
#include "report/problem-words.h"
#include "report/settings-words.h"

#define MOST_PAGES_OF_PROBLEMS 8
#define MOST_REMEDIES 5
#define MOST_LESSER_PROBLEMS 40
#define MOST_INSTANCES 6
#define MOST_TASKS 20
#define MOST_ROWS 16
/* A4, in logical pixels. */
#define PAGE_WIDTH 794
#define PAGE_HEIGHT 1123
#define SCALE 2
#define DPI (96 * SCALE)
#define MARGIN 56.0
#define TEXT_WIDTH (PAGE_WIDTH - 2 * MARGIN)
#define TEXT_SIZE 13.0
#define CELL_SIZE 12.0
#define GAP 22.0

typedef struct {
    const WlFigure *style; /* With no more than MOST_ROWS, */
    guint n_rows;          /* of this many. */
    WlSheet sheet;
    WlNamer *namer; /* The sheet's. */
    cairo_surface_t *surface;
    int page;
    double y;
} Report;

static void end_page(Report *report)
{
    WlCanvas *canvas = report->sheet.canvas;
    g_autofree char *number = g_strdup_printf(_("Page %d"), report->page);
    wl_canvas_text(canvas, (WlBox){MARGIN, PAGE_HEIGHT - MARGIN + 14, TEXT_WIDTH, 16}, number,
                   WL_TEXT_TINY | WL_TEXT_RIGHT, canvas->theme->dim_text);
    wl_canvas_end(canvas);
    cairo_surface_show_page(report->surface);
}

static void start_page(Report *report)
{
    if (report->page > 0)
        end_page(report);
    report->page++;
    wl_sheet_begin(&report->sheet, report->surface, PAGE_WIDTH * SCALE, PAGE_HEIGHT * SCALE, SCALE);
    report->y = MARGIN;
}

static void make_room(Report *report, double height)
{
    if (report->y > MARGIN && report->y + height > PAGE_HEIGHT - MARGIN)
        start_page(report);
}

static void add_text(Report *report, const char *text, WlType type, double gap)
{
    g_autoptr(PangoLayout) paragraph =
        wl_paragraph_new(report->sheet.canvas, text, type, TEXT_WIDTH);
    /* A heading stays with what follows. */
    make_room(report, wl_paragraph_height(paragraph) + (type.bold ? 4 * GAP : 0));
    wl_canvas_show(report->sheet.canvas, paragraph, MARGIN, report->y, report->sheet.theme.text);
    report->y += wl_paragraph_height(paragraph) + gap;
}

static void add_sentence(Report *report, const char *text)
{
    add_text(report, text, (WlType){.size = TEXT_SIZE}, 6);
}

static void add_heading(Report *report, const char *text)
{
    report->y += report->y > MARGIN ? GAP : 0;
    add_text(report, text, (WlType){.size = 17, .bold = TRUE}, 8);
}

/* `widths` are shares of the page, negative for a column of numbers; the cells end with NULL. */
static void add_cells(Report *report, const double *widths, gboolean is_head,
                      const char *const *cells)
{
    WlCanvas *canvas = report->sheet.canvas;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_object_unref);
    double height = 0, x = MARGIN;
    for (guint i = 0; cells[i]; i++) {
        PangoLayout *text = wl_paragraph_new(canvas, cells[i], (WlType){CELL_SIZE, is_head, FALSE},
                                             ABS(widths[i]) * TEXT_WIDTH - 10);
        pango_layout_set_alignment(text, widths[i] < 0 ? PANGO_ALIGN_RIGHT : PANGO_ALIGN_LEFT);
        height = MAX(height, wl_paragraph_height(text) + 6);
        g_ptr_array_add(texts, text);
    }
    make_room(report, height);
    for (guint i = 0; cells[i]; i++) {
        wl_canvas_show(canvas, texts->pdata[i], x, report->y + 3, canvas->theme->text);
        x += ABS(widths[i]) * TEXT_WIDTH;
    }
    report->y += height;
    wl_canvas_fill(canvas, (WlBox){MARGIN, report->y, TEXT_WIDTH, 0.5},
                   is_head ? canvas->theme->dim_text : canvas->theme->rule);
}

#define ADD_ROW(report, widths, is_head, ...) \
    add_cells(report, widths, is_head, (const char *const[]){__VA_ARGS__, NULL})

static WlFigure *new_figure(const Report *report, const char *title, const char *caption)
{
    WlFigure *figure = wl_figure_copy(report->style);
    figure->medium = wl_medium_of_preset(WL_PRESET_PAGE);
    figure->has_source = FALSE;
    g_free(figure->title);
    g_free(figure->caption);
    figure->title = g_strdup(title);
    figure->caption = g_strdup(caption);
    return figure;
}

static void add_figure(Report *report, const WlFigure *figure)
{
    wl_sheet_turn_to(&report->sheet, figure);
    double height = wl_sheet_height(&report->sheet, TEXT_WIDTH);
    make_room(report, height);
    wl_sheet_paint(&report->sheet, (WlBox){MARGIN, report->y, TEXT_WIDTH, height});
    report->y += height;
    wl_sheet_turn_to(&report->sheet, report->style);
}

static void add_timeline(Report *report)
{
    g_autoptr(WlFigure) figure = new_figure(report, "", "");
    if (report->n_rows == 0)
        return;
    add_heading(report, _("Timeline"));
    add_figure(report, figure);
    if (report->n_rows > MOST_ROWS) {
        g_autofree char *text =
            g_strdup_printf(_("The first %d of %u rows."), MOST_ROWS, report->n_rows);
        add_sentence(report, text);
    }
}

static char *name_problem(const Report *report, const WlProblem *problem, guint number)
{
    g_autofree char *why =
        wl_mark_if_inferred(problem->worst, wl_tell_common_headline(problem->worst, report->namer));
    return g_strdup_printf(_("%u. %s: %s"), number,
                           wl_shown_name(report->namer, WL_NAME_TASK, problem->task), why);
}

static char *count_problem(const WlProblems *problems, const WlProblem *problem)
{
    g_autofree char *frequency = wl_tell_frequency(problems, problem);
    return problem->instances->len == 1
               ? g_strdup_printf(_("%s, for %s."), frequency,
                                 wl_problem_longest_label(problem).text)
               : g_strdup_printf(_("%s; up to %s, and %s in all."), frequency,
                                 wl_problem_longest_label(problem).text,
                                 wl_format_duration(problem->total).text);
}

static void add_conclusion(Report *report, const WlProblems *problems)
{
    add_heading(report, _("Conclusion"));
    g_autofree char *verdict = wl_tell_problems(problems, report->namer);
    add_sentence(report, verdict);
    for (guint i = 0; i < MIN(problems->list->len, MOST_REMEDIES); i++) {
        const WlProblem *problem = wl_problem(problems, i);
        g_autofree char *name = name_problem(report, problem, i + 1);
        g_autofree char *count = count_problem(problems, problem);
        g_autofree char *remedy = wl_tell_remedy(problem->worst, report->namer);
        g_autofree char *advice = g_strconcat(_("Remedy: "), remedy, NULL);
        report->y += 6;
        add_text(report, name, (WlType){.size = TEXT_SIZE + 1, .bold = TRUE}, 2);
        add_text(report, count, (WlType){.size = TEXT_SIZE}, 2);
        if (remedy)
            add_sentence(report, advice);
    }
    const WlTrace *trace = problems->trace;
    for (guint i = 0; i < trace->warnings->len; i++)
        add_sentence(report, wl_shown_name(report->namer, WL_NAME_TEXT, trace->warnings->pdata[i]));
}

static void add_machine(Report *report)
{
    const WlSettings *settings = report->style->scene->trace->settings;
    if (wl_settings_count(settings, WL_ABOUT_MACHINE) == 0)
        return;
    add_heading(report, _("The machine"));
    const char *const *pairs;
    wl_settings_nth(settings, WL_ABOUT_MACHINE, 0, &pairs);
    g_autofree char *machine = wl_tell_settings(pairs);
    add_sentence(report, machine);
    if (wl_settings_count(settings, WL_ABOUT_CPU) == 0)
        return;
    const char *number = wl_settings_nth(settings, WL_ABOUT_CPU, 0, &pairs);
    g_autofree char *cpu = wl_tell_settings(pairs);
    g_autofree char *line = g_strdup_printf(_("CPU %s: %s"), number, cpu);
    if (*cpu)
        add_sentence(report, line);
}

static void add_lesser_problems(Report *report, const WlProblems *problems)
{
    static const double widths[] = {0.64, -0.1, -0.13, -0.13};
    guint count = problems->list->len, end = MIN(count, MOST_REMEDIES + MOST_LESSER_PROBLEMS);
    if (count <= MOST_REMEDIES)
        return;
    add_heading(report, _("Lesser problems"));
    ADD_ROW(report, widths, TRUE, _("Problem"), _("Count"), _("Worst"), _("Total"));
    for (guint i = MOST_REMEDIES; i < end; i++) {
        const WlProblem *problem = wl_problem(problems, i);
        g_autofree char *name = name_problem(report, problem, i + 1);
        ADD_ROW(report, widths, FALSE, name, wl_format_count(problem->instances->len).text,
                wl_problem_longest_label(problem).text, wl_format_duration(problem->total).text);
    }
    g_autofree char *text = g_strdup_printf(_("The worst %u of %u problems."), end, count);
    report->y += 6;
    if (end < count)
        add_sentence(report, text);
}

static void add_head(Report *report)
{
    const WlFigure *style = report->style;
    const WlTrace *trace = style->scene->trace;
    add_text(report, style->title ? style->title : _("Scheduling latency report"),
             (WlType){26, TRUE, style->title != NULL}, 4);
    g_autofree char *source = wl_figure_source(style, report->namer);
    g_autofree char *events = g_strdup_printf(ngettext("%s event", "%s events", trace->n_events),
                                              wl_format_count(trace->n_events).text);
    WlLabel length = wl_duration_label(trace, trace->end - trace->start, 3);
    g_autofree char *facts = g_strjoin(" · ", source, events,
                                       *length.text && trace->n_events ? length.text : NULL, NULL);
    add_sentence(report, facts);
    if (style->caption)
        add_text(report, style->caption, (WlType){TEXT_SIZE, FALSE, TRUE}, 6);
}

static WlLabel figure_of(const WlLatencyRow *row, WlTime value)
{
    return row->waits.count ? wl_format_duration(value) : (WlLabel){"–"};
}

static void add_latency_table(Report *report, const WlIncidentOptions *options)
{
    const WlScene *scene = report->style->scene;
    static const double widths[] = {0.3, 0.12, -0.11, -0.11, -0.12, -0.12, -0.12};
    ADD_ROW(report, widths, TRUE, _("Task"), _("Priority"),
            scene->kind == WL_LATENCY_CYCLE ? _("Cycles") : _("Waits"), _("Mean"), _("Median"),
            _("99th"), _("Worst"));
    g_autoptr(WlSelection) tasks = wl_selection_of_ids(scene->trace, options->tasks);
    g_autoptr(GArray) table = wl_latency_table_of(scene->trace, tasks, scene->kind, options->range);
    guint count = 0;
    for (guint i = 0; i < table->len; i++) {
        const WlLatencyRow *row = &g_array_index(table, WlLatencyRow, i);
        if ((row->waits.count == 0 && row->at_least.value == 0) || ++count > MOST_TASKS)
            continue;
        const WlTask *task = wl_trace_task(scene->trace, row->task);
        g_autofree char *title = wl_shown_task_title(report->namer, task);
        ADD_ROW(report, widths, FALSE, title, wl_format_priority(task->priority).text,
                wl_format_count(row->waits.count).text, figure_of(row, row->waits.mean).text,
                figure_of(row, row->waits.p50).text, figure_of(row, row->waits.p99).text,
                wl_latency_row_worst_label(row, 3).text);
    }
    if (count > MOST_TASKS) {
        g_autofree char *text = g_strdup_printf(_("The worst %d of %u tasks."), MOST_TASKS, count);
        report->y += 6;
        add_sentence(report, text);
    }
}

static void add_latency(Report *report, const WlIncidentOptions *options)
{
    const WlScene *scene = report->style->scene;
    if (wl_latency_advice(scene->trace, scene->kind))
        return;
    add_heading(report, wl_latency_kind_label(scene->kind));
    add_latency_table(report, options);
    g_autoptr(WlSelection) tasks = wl_selection_of_ids(scene->trace, options->tasks);
    g_autoptr(WlChart) chart =
        wl_chart_of_latency(scene->trace, scene->kind, tasks, options->range);
    for (WlChartStyle style = WL_CHART_SCATTER; style <= WL_CHART_TAIL; style++) {
        g_autoptr(WlFigure) figure = new_figure(report, NULL, NULL);
        wl_figure_show_chart(figure, chart, (WlChartLook){.style = style});
        report->y += GAP;
        add_figure(report, figure);
    }
}

static void add_instances(Report *report, const WlProblem *problem)
{
    static const double widths[] = {0.4, -0.2, -0.2, -0.2};
    if (problem->instances->len == 1)
        return;
    add_heading(report,
                problem->instances->len > MOST_INSTANCES ? _("The longest times") : _("Each time"));
    ADD_ROW(report, widths, TRUE, _("From (s)"), _("Thread"), _("CPU"), _("Took"));
    for (guint i = 0; i < MIN(problem->instances->len, MOST_INSTANCES); i++) {
        const WlInstance *instance = wl_instance(problem, i);
        g_autofree char *pid = g_strdup_printf("%d", instance->pid);
        ADD_ROW(report, widths, FALSE, wl_format_seconds(instance->subject.start, 6).text, pid,
                instance->cpu < 0 ? "–" : wl_format_count(instance->cpu).text,
                wl_instance_label(instance).text);
    }
}

static void add_problem(Report *report, const WlProblems *problems, guint index)
{
    const WlProblem *problem = wl_problem(problems, index);
    const WlExplanation *incident = problem->worst;
    start_page(report);
    g_autofree char *count = count_problem(problems, problem);
    g_autofree char *name = g_strdup_printf(_("Problem %u. %s"), index + 1, count);
    add_sentence(report, name);
    g_autoptr(WlFigure) figure = new_figure(report, NULL, NULL);
    wl_figure_show_incident(figure, incident);
    add_figure(report, figure);

    add_heading(report, _("Where the time went"));
    static const double widths[] = {0.72, -0.15, -0.13};
    ADD_ROW(report, widths, TRUE, _("Part"), _("Time"), _("Share"));
    for (guint i = 0; i < incident->parts->len; i++) {
        const WlPart *part = &g_array_index(incident->parts, WlPart, i);
        double share = (double)part->length / (double)MAX(wl_explanation_length(incident), 1);
        g_autofree char *label = wl_tell_part(incident, part, report->namer);
        ADD_ROW(report, widths, FALSE, label, wl_format_duration(part->length).text,
                wl_format_percent(100 * share, 1).text);
    }
    add_instances(report, problem);
    g_auto(GStrv) notes = wl_tell_notes(incident, report->namer);
    if (*notes)
        add_heading(report, _("Also worth knowing"));
    for (guint i = 0; notes[i]; i++)
        add_sentence(report, notes[i]);
}

GBytes *wl_report_encode(const WlFigure *style, const WlIncidentOptions *options, WlJob *job,
                         GError **error)
{
    WlIncidentOptions all = *options;
    all.limit = WL_MAX_INCIDENTS;
    g_autoptr(WlProblems) problems = wl_find_problems(style->scene->trace, &all, job, error);
    if (!problems)
        return NULL;

    g_autoptr(WlFigure) shortened = wl_figure_copy(style);
    guint n_rows = style->scene->rows->len;
    g_ptr_array_set_size(shortened->scene->rows, (int)MIN(n_rows, MOST_ROWS));
    GByteArray *bytes = g_byte_array_new();
    Report report = {.style = shortened,
                     .n_rows = n_rows,
                     .surface =
                         wl_pdf_surface_new(bytes, PAGE_WIDTH * SCALE, PAGE_HEIGHT * SCALE, DPI)};
    wl_sheet_init(&report.sheet, shortened);
    report.namer = report.sheet.canvas->namer;
    start_page(&report);
    add_head(&report);
    add_conclusion(&report, problems);
    add_machine(&report);
    add_lesser_problems(&report, problems);
    for (guint i = 0; i < MIN(problems->list->len, MOST_PAGES_OF_PROBLEMS); i++)
        add_problem(&report, problems, i);
    if (problems->list->len > 0)
        start_page(&report);
    add_timeline(&report);
    add_latency(&report, options);
    end_page(&report);
    wl_sheet_clear(&report.sheet);
    return wl_surface_finish(report.surface, bytes, error);
}
