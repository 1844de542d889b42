#include "figures/timeline.h"

#include <math.h>

#include "figures/call-outs.h"
#include "figures/incident.h"
#include "figures/paragraph.h"
#include "focus.h"

#include "ruler.h"

/* Rows indent their headings by this much; in a figure they line up with the title. */
#define HEADING_INDENT 12.0
#define LEAST_HEADING_WIDTH 78.0
#define MOST_HEADING_SHARE 0.4
#define MOST_NAMED_HEADING_WIDTH 220.0
#define RULER_HEIGHT 24.0
#define TICK_SPACING 48.0
#define LABEL_GAP 16.0
#define MOST_STRETCH 2.4
#define PART_TEXT_SIZE 13.0
#define LEAST_PART_WIDTH 300.0
#define PART_MARGIN 6.0
#define TAG_HEIGHT 17.0
#define TAG_STYLE (WL_TEXT_SMALL | WL_TEXT_BOLD)

static double heading_width_of(const WlScene *scene, WlCanvas *canvas, const WlRow *row)
{
    if (row->source != 0)
        return WL_HEADING_WIDTH - HEADING_INDENT;
    if (row->kind == &wl_cpu_row || row->kind == &wl_reason_row ||
        g_str_equal(row->kind->name, "markers"))
        return LEAST_HEADING_WIDTH;
    if (row->kind != &wl_task_row && row->kind != &wl_path_row &&
        row->kind->scope != WL_SCOPE_NAMED)
        return WL_HEADING_WIDTH - HEADING_INDENT;
    if (row->kind != &wl_task_row) {
        g_autofree char *title = row->kind->title(scene->trace, row->id);
        double wanted = wl_canvas_text_width(canvas, title, WL_TEXT_NORMAL) + 12;
        return row->kind == &wl_path_row
                   ? wanted
                   : CLAMP(wanted, WL_HEADING_WIDTH - HEADING_INDENT, MOST_NAMED_HEADING_WIDTH);
    }
    const WlTask *task = wl_trace_task(scene->trace, row->id);
    g_autofree char *detail = wl_task_detail(task);
    double name_width =
        wl_canvas_text_width(canvas, wl_shown_task(canvas->namer, task), WL_TEXT_NORMAL);
    return 28 + MAX(name_width, wl_canvas_text_width(canvas, detail, WL_TEXT_TINY));
}

WlViewport wl_figure_viewport(const WlFigure *figure, WlCanvas *canvas, double x, double width)
{
    const WlScene *scene = figure->scene;
    g_autofree char *origin = g_strconcat(wl_format_seconds(scene->view.to, 6).text, " s", NULL);
    double heading = MAX(LEAST_HEADING_WIDTH, wl_canvas_text_width(canvas, origin, TAG_STYLE) + 12);
    for (guint i = 0; i < scene->rows->len; i++) {
        double own = heading_width_of(scene, canvas, scene->rows->pdata[i]);
        heading = MAX(heading, own);
    }
    heading = ceil(MIN(heading, width * MOST_HEADING_SHARE));
    return (WlViewport){scene->view, x + heading, width - heading};
}

/* What an incident has to say above a row. Starts zeroed. */
typedef struct {
    const char *role;
    gboolean is_cause;
    PangoLayout *deed;
    double tag_x, tag_width, x, height;
} Part;

static void clear_part(Part *part)
{
    g_clear_object(&part->deed);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Part, clear_part)

static Part lay_out_part(const WlFigure *figure, WlCanvas *canvas, WlViewport viewport,
                         const WlRow *row)
{
    WlCaption told = figure->is_incident ? wl_incident_caption(figure->scene, row, canvas->namer)
                                         : (WlCaption){0};
    g_autofree char *deed = told.deed;
    if (!told.role)
        return (Part){0};
    WlRange span = wl_focus_range(figure->scene->focus);
    double left = MAX(wl_viewport_x(&viewport, span.from), viewport.x) + 8;
    double right = MIN(wl_viewport_x(&viewport, span.to), viewport.x + viewport.width) - 8;
    if (right - left < viewport.width / 2) {
        left = viewport.x + 8;
        right = viewport.x + viewport.width;
    }
    Part part = {.role = told.role, .is_cause = told.is_cause};
    part.tag_width = wl_canvas_text_width(canvas, told.role, TAG_STYLE) + 14;
    /* In a narrow figure the tag moves out among the headings. */
    gboolean is_narrow = right - left < LEAST_PART_WIDTH;
    part.tag_x = is_narrow ? viewport.x - part.tag_width - 4 : left;
    part.x = is_narrow ? left : left + part.tag_width + 7;
    part.deed = wl_paragraph_new(canvas, deed, (WlType){PART_TEXT_SIZE, told.is_cause, FALSE},
                                 right - part.x);
    part.height = PART_MARGIN + MAX(wl_paragraph_height(part.deed), TAG_HEIGHT);
    return part;
}

static void paint_part(WlCanvas *canvas, const Part *part, double y)
{
    const WlTheme *theme = canvas->theme;
    WlBox tag = {part->tag_x, y + PART_MARGIN, part->tag_width, TAG_HEIGHT};
    wl_canvas_fill_rounded(canvas, tag, 4, part->is_cause ? theme->text : theme->rule);
    wl_canvas_text(canvas, tag, part->role, TAG_STYLE | WL_TEXT_CENTER,
                   part->is_cause ? theme->text_on_strong : theme->text);
    double line = wl_paragraph_height(part->deed) / pango_layout_get_line_count(part->deed);
    wl_canvas_show(canvas, part->deed, part->x, tag.y + (TAG_HEIGHT - line) / 2, theme->text);
}

static double top_height(const WlScene *scene)
{
    return RULER_HEIGHT + wl_dimensions_height(scene);
}

double wl_figure_timeline_height(const WlFigure *figure, WlCanvas *canvas, double width)
{
    const WlScene *scene = figure->scene;
    WlViewport viewport = wl_figure_viewport(figure, canvas, 0, width);
    double height = top_height(scene) + wl_notes_height(canvas, scene, viewport);
    for (guint i = 0; i < scene->rows->len; i++) {
        const WlRow *row = scene->rows->pdata[i];
        g_auto(Part) part = lay_out_part(figure, canvas, viewport, row);
        height += part.height + row->height;
    }
    return height;
}

static gboolean can_stretch(const WlRow *row)
{
    return row->source == 0 &&
           (row->kind == &wl_cpu_row || row->kind == &wl_task_row || row->kind == &wl_path_row ||
            row->kind == &wl_latency_row || row->kind == &wl_tracer_row);
}

/* Bars take a little of the `spare` height, and the plot the rest. Returns the rows' bottom. */
static double place_rows(const WlFigure *figure, WlCanvas *canvas, WlLayout *layout, double y,
                         double spare)
{
    const GPtrArray *rows = figure->scene->rows;
    double stretchable = 0;
    for (guint i = 0; i < rows->len; i++)
        stretchable += can_stretch(rows->pdata[i]) ? ((const WlRow *)rows->pdata[i])->height : 0;
    double growth = MIN(spare / MAX(stretchable, 1), MOST_STRETCH - 1);
    WlViewport viewport = layout->viewport;
    for (int pinned = TRUE; pinned >= FALSE; pinned--) {
        for (guint i = 0; i < rows->len; i++) {
            WlRow *row = rows->pdata[i];
            if (row->pinned != pinned)
                continue;
            g_auto(Part) part = lay_out_part(figure, canvas, viewport, row);
            double height = row->height * (1 + (can_stretch(row) ? growth : 0));
            if (wl_row_is_primary(row, &wl_latency_row))
                height += spare - growth * stretchable;
            y += part.height;
            height = floor(height);
            WlPlacedRow placed = {row,
                                  {layout->bounds.x, y, viewport.x - layout->bounds.x, height},
                                  {viewport.x, y, viewport.width, height}};
            g_array_append_val(layout->rows, placed);
            y += height;
        }
    }
    return y;
}

static char *name_tick(WlTime offset)
{
    WlLabel length = wl_format_duration_exact(ABS(offset));
    return offset ? g_strconcat(offset < 0 ? "−" : "+", length.text, NULL) : g_strdup("0");
}

static gboolean labels_fit(const WlFrame *frame, WlTime zero, WlTime step)
{
    const WlViewport *viewport = &frame->viewport;
    WlRange view = viewport->view;
    double room = viewport->width * (double)step / (double)wl_range_length(view) - LABEL_GAP;
    for (WlTime offset = (view.from - zero) / step * step; zero + offset <= view.to;
         offset += step) {
        g_autofree char *label = name_tick(offset);
        if (wl_canvas_text_width(frame->canvas, label, WL_TEXT_SMALL) > room)
            return FALSE;
    }
    return TRUE;
}

/* An incident's ruler counts from its start, so that lengths can be read off. */
static void paint_incident_ruler(const WlFrame *frame, const WlLayout *layout, WlBox rows)
{
    WlCanvas *canvas = frame->canvas;
    WlRange view = frame->viewport.view;
    WlTime zero = frame->scene->focus->subject.start;
    WlTime step = wl_round_step(MAX(wl_viewport_duration(&frame->viewport, TICK_SPACING), 1));
    while (step < wl_range_length(view) / 2 && !labels_fit(frame, zero, step))
        step = wl_round_step(step + 1);
    WlBox line = {layout->bounds.x + HEADING_INDENT, layout->ruler.y, 0, RULER_HEIGHT - 6};
    line.width = rows.x - line.x;
    g_autofree char *origin = g_strconcat(wl_format_seconds(zero, 6).text, " s", NULL);
    wl_canvas_text(canvas, line, origin, WL_TEXT_SMALL, frame->theme->dim_text);
    wl_canvas_fill(canvas, (WlBox){rows.x, line.y + RULER_HEIGHT - 1, rows.width, 1},
                   frame->theme->sleeping);
    for (WlTime offset = (view.from - zero) / step * step; zero + offset <= view.to;
         offset += step) {
        double x = wl_viewport_x(&frame->viewport, zero + offset);
        if (x < rows.x)
            continue;
        g_autofree char *label = name_tick(offset);
        double width = wl_canvas_text_width(canvas, label, WL_TEXT_SMALL);
        wl_canvas_fill(canvas, (WlBox){x - 0.5, line.y + RULER_HEIGHT - 5, 1, 4},
                       frame->theme->sleeping);
        if (x - width / 2 >= rows.x && x + width / 2 <= rows.x + rows.width)
            wl_canvas_text(canvas, (WlBox){x - width / 2, line.y, width, line.height}, label,
                           WL_TEXT_SMALL, frame->theme->dim_text);
    }
}

static void paint_rule(const WlFrame *frame, const WlLayout *layout, double y)
{
    WlBox rule = {layout->bounds.x + HEADING_INDENT, y - 1, layout->bounds.width - HEADING_INDENT,
                  1};
    wl_canvas_fill(frame->canvas, rule, frame->theme->rule);
}

static void paint_rows(const WlFigure *figure, const WlFrame *frame, const WlLayout *layout)
{
    for (guint i = 0; i < layout->rows->len; i++) {
        const WlPlacedRow *placed = &g_array_index(layout->rows, WlPlacedRow, i);
        WlBox box = placed->box;
        g_auto(Part) part = lay_out_part(figure, frame->canvas, frame->viewport, placed->row);
        if (part.role)
            paint_part(frame->canvas, &part, box.y - part.height);
        WlPixelBox outer = wl_canvas_clip(
            frame->canvas, (WlBox){layout->bounds.x, box.y, layout->bounds.width, box.height});
        wl_row_draw(placed->row, frame, placed->heading, box);
        wl_canvas_unclip(frame->canvas, outer);
        paint_rule(frame, layout, box.y + box.height);
    }
}

double wl_figure_timeline_paint(const WlFigure *figure, WlCanvas *canvas, WlBox box, guint grain)
{
    const WlScene *scene = figure->scene;
    WlViewport viewport = wl_figure_viewport(figure, canvas, box.x, box.width);
    WlBox bounds = {box.x - HEADING_INDENT, box.y, box.width + HEADING_INDENT, box.height};
    g_auto(WlLayout) layout = {
        .bounds = bounds,
        .ruler = {viewport.x, box.y, viewport.width, RULER_HEIGHT},
        .measure = {viewport.x, box.y + RULER_HEIGHT, viewport.width, wl_dimensions_height(scene)},
        .pinned = bounds,
        .scrolling = bounds,
        .viewport = viewport,
        .rows = g_array_new(FALSE, FALSE, sizeof(WlPlacedRow)),
    };
    double spare = box.height - wl_figure_timeline_height(figure, canvas, box.width);
    WlBox rows = {viewport.x, box.y + top_height(scene), viewport.width, 0};
    rows.height = place_rows(figure, canvas, &layout, rows.y, MAX(spare, 0)) - rows.y;

    g_auto(WlFrame) frame = {0};
    wl_frame_init(&frame, &(WlCanvas){.scale = canvas->scale / grain, .theme = canvas->theme},
                  scene, viewport);
    frame.canvas = canvas;
    if (figure->is_incident) {
        paint_incident_ruler(&frame, &layout, rows);
    } else {
        wl_ruler_paint_grid(&frame, rows);
        wl_ruler_paint(&frame, &layout);
    }
    paint_rule(&frame, &layout, rows.y);
    paint_rows(figure, &frame, &layout);
    wl_dimensions_paint(&frame, rows);
    wl_focus_paint(&frame, &layout);
    wl_notes_paint(&frame, rows);
    return rows.y + rows.height - box.y + wl_notes_height(canvas, scene, viewport);
}
