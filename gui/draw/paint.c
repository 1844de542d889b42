#include "paint.h"

#include "arrange.h"
#include "overlay.h"
#include "overview.h"
#include "ruler.h"

#define LEAST_ROWS_PER_PAINTER 6

/* At this height a row's own heading and axis would not fit. */
static void paint_collapsed(const WlFrame *frame, const WlPlacedRow *placed)
{
    WlCanvas *canvas = frame->canvas;
    WlPixelBox outer = wl_canvas_clip(canvas, placed->box);
    wl_row_draw(placed->row, frame, placed->heading, placed->box);
    wl_canvas_unclip(canvas, outer);

    g_autofree char *title = wl_row_key_title(frame->scene, wl_row_key(placed->row));
    WlBox heading = placed->heading;
    wl_canvas_arrowhead(canvas, heading.x + 20, heading.y + heading.height / 2, 1, 0,
                        frame->theme->dim_text);
    wl_frame_subheading(frame, heading, title);
}

static WlBox visible_part(const WlLayout *layout, const WlPlacedRow *placed)
{
    WlBox area = wl_layout_area_of(layout, placed), box = placed->box;
    double top = MAX(box.y, area.y), bottom = MIN(box.y + box.height, area.y + area.height);
    return (WlBox){area.x, top, area.width, bottom - top};
}

/* The rows' boxes together. */
static WlBox area_of_rows(const WlLayout *layout)
{
    double bottom = layout->scrolling.y + MIN(layout->scrolling.height, layout->content_height);
    return (WlBox){layout->viewport.x, layout->pinned.y, layout->viewport.width,
                   bottom - layout->pinned.y};
}

static void paint_backdrop(const WlFrame *frame, WlBox rows)
{
    wl_ruler_paint_grid(frame, rows);
    wl_overlay_paint_under(frame, rows);
}

static void paint_row(const WlFrame *frame, const WlLayout *layout, const WlPlacedRow *placed)
{
    WlBox part = visible_part(layout, placed), box = placed->box;
    WlPixelBox outer = wl_canvas_clip(frame->canvas, part);
    if (frame->canvas->pixels) {
        wl_canvas_fill(frame->canvas, part, frame->theme->background);
        paint_backdrop(frame, area_of_rows(layout));
    }
    if (placed->row->collapsed)
        paint_collapsed(frame, placed);
    else
        wl_row_draw(placed->row, frame, placed->heading, box);
    wl_canvas_fill(frame->canvas, (WlBox){part.x, box.y + box.height - 1, part.width, 1},
                   frame->theme->rule);
    wl_canvas_unclip(frame->canvas, outer);
}

/* On an image each row paints its own backdrop, which keeps its pixels in one core's cache. */
static void paint_surroundings(const WlFrame *frame, const WlLayout *layout)
{
    WlCanvas *canvas = frame->canvas;
    WlBox bounds = layout->bounds, rows = area_of_rows(layout);
    double bottom = rows.y + rows.height;
    WlBox above = {bounds.x, bounds.y, bounds.width, rows.y - bounds.y};
    WlBox below = {bounds.x, bottom, bounds.width, bounds.y + bounds.height - bottom};
    wl_canvas_fill(canvas, canvas->pixels ? above : bounds, frame->theme->background);
    if (!canvas->pixels)
        paint_backdrop(frame, rows);
    else if (below.height > 0)
        wl_canvas_fill(canvas, below, frame->theme->background);
    WlPixelBox outer = wl_canvas_clip(canvas, above);
    if (layout->overview.height > 0)
        wl_overview_paint(canvas, frame->scene, layout);
    wl_ruler_paint(frame, layout);
    wl_canvas_unclip(canvas, outer);
}

/* Rows share no pixel, so several threads can each take the next one. */
typedef struct {
    const WlLayout *layout;
    GPtrArray *rows;
    atomic_uint next;
    WlFrame frames[WL_MAX_PAINTERS];
} SharedRows;

static void paint_share(guint painter, gpointer data)
{
    SharedRows *shared = data;
    if (painter == 0)
        paint_surroundings(&shared->frames[0], shared->layout);
    for (guint i = shared->next++; i < shared->rows->len; i = shared->next++)
        paint_row(&shared->frames[painter], shared->layout, shared->rows->pdata[i]);
}

static void paint_together(const WlFrame *frame, const WlLayout *layout, GPtrArray *rows)
{
    guint n_painters = wl_count_threads();
    n_painters = CLAMP(rows->len / LEAST_ROWS_PER_PAINTER, 1, MIN(n_painters, WL_MAX_PAINTERS));
    SharedRows shared = {.layout = layout, .rows = rows, .frames = {*frame}};
    for (guint i = 1; i < n_painters; i++) {
        shared.frames[i] = *frame;
        shared.frames[i].canvas = wl_canvas_begin_twin(frame->canvas, i - 1);
    }
    wl_parallel_for(n_painters, paint_share, &shared);
    for (guint i = 1; i < n_painters; i++)
        wl_canvas_end(shared.frames[i].canvas);
}

static void paint_all_but_overlay(const WlFrame *frame, const WlLayout *layout)
{
    gboolean may_share = frame->canvas->pixels && !frame->canvas->labels;
    g_autoptr(GPtrArray) shared = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < layout->rows->len; i++) {
        WlPlacedRow *placed = &g_array_index(layout->rows, WlPlacedRow, i);
        double pixels = visible_part(layout, placed).height * frame->canvas->scale;
        /* A row with less than a pixel in view would paint into its neighbour's. */
        gboolean shares = may_share && placed->row->kind->draws_on_any_thread && pixels >= 1;
        if (pixels > 0)
            g_ptr_array_add(shares ? shared : others, placed);
    }
    paint_together(frame, layout, shared);
    for (guint i = 0; i < others->len; i++)
        paint_row(frame, layout, others->pdata[i]);
}

void wl_paint(WlCanvas *canvas, const WlScene *scene, const WlLayout *layout)
{
    const WlTheme *theme = canvas->theme;
    WlBox bounds = layout->bounds, rows = area_of_rows(layout);
    WlPixelBox outer = wl_canvas_clip(canvas, bounds);
    g_auto(WlFrame) frame = {0};
    wl_frame_init(&frame, canvas, scene, layout->viewport);
    paint_all_but_overlay(&frame, layout);
    wl_canvas_fill(canvas, (WlBox){bounds.x, rows.y - 1, bounds.width, 1}, theme->rule);
    wl_canvas_fill(canvas, (WlBox){rows.x - 1, bounds.y, 1, rows.y + rows.height - bounds.y},
                   theme->rule);
    wl_overlay_paint_over(&frame, layout, rows);
    wl_canvas_unclip(canvas, outer);
}
