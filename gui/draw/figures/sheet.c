#include "figures/sheet.h"

#include "charts/chart-axes.h"
#include "figures/aliases.h"
#include "figures/paragraph.h"
#include "figures/timeline.h"
#include "figures/wording.h"
#include "row-data.h"

#define SOURCE_SIZE 10.5
#define REMEDY_INDENT 10.0
#define CHART_ASPECT 0.45
#define LEAST_CHART_HEIGHT 230.0
#define MOST_CHART_HEIGHT 300.0

void wl_sheet_init(WlSheet *sheet, const WlFigure *figure)
{
    *sheet = (WlSheet){.canvas = wl_canvas_new(WL_FIGURE_FONT), .emphasis = 1, .grain = 1};
    sheet->canvas->namer = wl_aliases_new(figure->scene, figure->names, figure->neutral);
    sheet->canvas->labels = g_array_new(FALSE, FALSE, sizeof(WlBox));
    wl_sheet_turn_to(sheet, figure);
}

static void forget_figure(WlSheet *sheet)
{
    g_clear_pointer(&sheet->legend, wl_legend_free);
    g_clear_pointer(&sheet->theme.chosen, g_hash_table_unref);
}

void wl_sheet_clear(WlSheet *sheet)
{
    forget_figure(sheet);
    g_array_unref(sheet->canvas->labels);
    wl_aliases_free(sheet->canvas->namer);
    wl_canvas_free(sheet->canvas);
}

void wl_sheet_turn_to(WlSheet *sheet, const WlFigure *figure)
{
    forget_figure(sheet);
    sheet->figure = figure;
    sheet->theme = wl_figure_theme(figure);
    if (figure->chart)
        return;
    wl_scene_fit_heights(figure->scene);
    /* Neutral names are numbered as they are first used, so use those of the rows first. */
    WlMedium medium = figure->medium;
    WlViewport viewport = wl_figure_viewport(figure, sheet->canvas, 0,
                                             medium.width / medium.scale - 2 * medium.margin);
    if (figure->has_legend)
        sheet->legend = wl_legend_new(figure, &sheet->theme, viewport.width);
}

void wl_sheet_begin(WlSheet *sheet, cairo_surface_t *surface, int width, int height, double scale)
{
    g_array_set_size(sheet->canvas->labels, 0);
    wl_canvas_begin(sheet->canvas, surface, width, height, scale, &sheet->theme);
    if (!wl_paper_is_transparent(sheet->figure->paper))
        wl_canvas_fill(sheet->canvas, (WlBox){0, 0, width / scale, height / scale},
                       sheet->theme.background);
}

/* All that surrounds the body. The gaps are 0 where there is nothing to keep apart. */
typedef struct {
    PangoLayout *title, *caption, *remedy, *source;
    double caption_y, remedy_y, head_height;
    double legend_gap, legend_height, foot_height;
} Matter;

static void clear_matter(Matter *matter)
{
    g_object_unref(matter->title);
    g_object_unref(matter->caption);
    g_object_unref(matter->remedy);
    g_object_unref(matter->source);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matter, clear_matter)

static PangoLayout *set_text(const WlSheet *sheet, const char *users,
                             char *(*own)(const WlFigure *, WlNamer *), WlType type, double width)
{
    g_autofree char *text = users ? g_strdup(users) : own(sheet->figure, sheet->canvas->namer);
    type.is_users = users != NULL;
    type.size *= sheet->emphasis;
    return wl_paragraph_new(sheet->canvas, text, type, width);
}

static Matter set_matter(const WlSheet *sheet, double width)
{
    const WlFigure *figure = sheet->figure;
    WlMedium medium = figure->medium;
    Matter matter = {0};
    matter.title = set_text(sheet, figure->title, wl_figure_own_title,
                            (WlType){.size = medium.title_size, .bold = TRUE}, width);
    matter.caption = set_text(sheet, figure->caption, wl_figure_own_caption,
                              (WlType){.size = medium.caption_size}, width);
    matter.remedy = set_text(sheet, figure->caption ? "" : NULL, wl_figure_own_remedy,
                             (WlType){.size = medium.caption_size}, width - REMEDY_INDENT);
    matter.source = set_text(sheet, figure->has_source ? NULL : "", wl_figure_source,
                             (WlType){.size = SOURCE_SIZE}, width);

    double unit = medium.caption_size * sheet->emphasis;
    double title = wl_paragraph_height(matter.title), caption = wl_paragraph_height(matter.caption);
    double remedy = wl_paragraph_height(matter.remedy), source = wl_paragraph_height(matter.source);
    matter.caption_y = title + (title > 0 && caption > 0 ? unit * 0.3 : 0);
    matter.remedy_y = matter.caption_y + caption + (remedy > 0 ? unit * 0.5 : 0);
    matter.head_height = matter.remedy_y + remedy + (title + caption > 0 ? unit : 0);
    matter.legend_height =
        sheet->legend ? wl_legend_height(sheet->legend, sheet->canvas, width) : 0;
    matter.legend_gap = matter.legend_height + source > 0 ? unit * 0.7 : 0;
    matter.foot_height = matter.legend_gap + matter.legend_height + (source > 0 ? source + 4 : 0);
    return matter;
}

double wl_sheet_height(const WlSheet *sheet, double width)
{
    g_auto(Matter) matter = set_matter(sheet, width);
    double body = sheet->figure->chart
                      ? CLAMP(width * CHART_ASPECT, LEAST_CHART_HEIGHT, MOST_CHART_HEIGHT)
                      : wl_figure_timeline_height(sheet->figure, sheet->canvas, width);
    return matter.head_height + body + matter.foot_height;
}

/* The chart's own first line is clipped away: the title and the caption say it, and they wrap. */
static void paint_chart(const WlFigure *figure, WlCanvas *canvas, WlBox body)
{
    double line = WL_CHART_LINE + 4;
    WlPixelBox outer = wl_canvas_clip(canvas, body);
    wl_chart_paint(figure->chart, figure->look, canvas,
                   (WlBox){body.x, body.y - line, body.width, body.height + line});
    wl_canvas_unclip(canvas, outer);
}

void wl_sheet_paint(const WlSheet *sheet, WlBox box)
{
    const WlFigure *figure = sheet->figure;
    const WlTheme *theme = &sheet->theme;
    WlCanvas *canvas = sheet->canvas;
    g_auto(Matter) matter = set_matter(sheet, box.width);
    wl_canvas_show(canvas, matter.title, box.x, box.y, theme->text);
    wl_canvas_show(canvas, matter.caption, box.x, box.y + matter.caption_y,
                   wl_color_mix(theme->text, theme->dim_text, 0.5));
    WlBox accent = {box.x, box.y + matter.remedy_y, 3, wl_paragraph_height(matter.remedy)};
    if (accent.height > 0)
        wl_canvas_fill(canvas, accent, theme->marker);
    wl_canvas_show(canvas, matter.remedy, box.x + REMEDY_INDENT, accent.y, theme->text);

    WlBox body = {box.x, (int)(box.y + matter.head_height), box.width,
                  box.height - matter.head_height - matter.foot_height};
    if (figure->chart)
        paint_chart(figure, canvas, body);
    else
        body.height = wl_figure_timeline_paint(figure, canvas, body, sheet->grain);
    if (sheet->legend)
        wl_legend_paint(sheet->legend, canvas,
                        (WlBox){box.x, body.y + body.height + matter.legend_gap, box.width,
                                matter.legend_height});
    wl_canvas_show(canvas, matter.source, box.x,
                   box.y + box.height - wl_paragraph_height(matter.source), theme->dim_text);
}
