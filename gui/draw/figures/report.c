#include "figures/report.h"

#include <glib/gi18n-lib.h>

#include "base/decimals.h"
#include "figures/output.h"
#include "figures/paragraph.h"
#include "figures/sheet.h"
#include "figures/wording.h"
#include "report/account.h"
#include "report/verdict.h"

#define MOST_INCIDENTS 10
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

static void add_summary(Report *report, const WlIncidents *incidents)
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

    add_heading(report, _("Summary"));
    g_autofree char *verdict = wl_tell_verdict(incidents, report->namer);
    g_autofree char *summary =
        incidents->worst ? wl_tell_summary(incidents->worst, report->namer) : NULL;
    add_sentence(report, verdict);
    if (summary)
        add_sentence(report, summary);
    g_autofree char *remedy = summary ? wl_tell_remedy(incidents->worst, report->namer) : NULL;
    g_autofree char *advice = remedy ? g_strconcat(_("Remedy: "), remedy, NULL) : NULL;
    if (advice)
        add_sentence(report, advice);
    for (guint i = 0; i < trace->warnings->len; i++)
        add_sentence(report, wl_shown_name(report->namer, WL_NAME_TEXT, trace->warnings->pdata[i]));
    static const double widths[] = {-0.05, -0.11, 0.22, 0.12, 0.2, 0.3};
    if (incidents->list->len > 0)
        ADD_ROW(report, widths, TRUE, "#", _("Took"), _("Task"), _("Priority"), _("What"),
                _("Why"));
    for (guint i = 0; i < incidents->list->len; i++) {
        const WlExplanation *incident = wl_incident(incidents, i)->explanation;
        g_autofree char *task =
            wl_shown_task_title(report->namer, wl_trace_task(trace, incident->subject.task));
        g_autofree char *what = wl_tell_what(incident, report->namer),
                        *why = wl_mark_if_inferred(incident,
                                                   wl_tell_headline(incident, report->namer));
        ADD_ROW(report, widths, FALSE, wl_format_count(i + 1).text,
                wl_explanation_length_label(incident, 3).text, task,
                wl_format_priority(incident->priority).text, what, why);
    }
    add_timeline(report);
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
    start_page(report);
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

static void add_incident(Report *report, const WlExplanation *incident, guint number)
{
    start_page(report);
    g_autofree char *name = g_strdup_printf(_("Incident %u"), number);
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
    g_auto(GStrv) notes = wl_tell_notes(incident, report->namer);
    if (*notes)
        add_heading(report, _("Also worth knowing"));
    for (guint i = 0; notes[i]; i++)
        add_sentence(report, notes[i]);
}

GBytes *wl_report_encode(const WlFigure *style, const WlIncidentOptions *options, WlJob *job,
                         GError **error)
{
    WlIncidentOptions top = *options;
    top.limit = MIN(top.limit, MOST_INCIDENTS);
    g_autoptr(WlIncidents) incidents = wl_find_incidents(style->scene->trace, &top, job, error);
    if (!incidents)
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
    add_summary(&report, incidents);
    add_latency(&report, options);
    for (guint i = 0; i < incidents->list->len; i++)
        add_incident(&report, wl_incident(incidents, i)->explanation, i + 1);
    end_page(&report);
    wl_sheet_clear(&report.sheet);
    return wl_surface_finish(report.surface, bytes, error);
}
