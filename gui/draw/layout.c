#include "layout.h"

#include "arrange.h"

#define OVERVIEW_HEIGHT 40.0
#define RULER_HEIGHT 24.0
#define MEASURE_HEIGHT 22.0
#define MOST_GROWTH 2.2
/* Of a row that scrolls, in a window too low for all who take part in a delay. */
#define MOST_SHRINKING 0.76
#define LOW_ROOM 340

static double top_height(WlLayoutOptions options)
{
    return (options.has_overview ? OVERVIEW_HEIGHT : 0) + RULER_HEIGHT + MEASURE_HEIGHT;
}

/* Bars and plots do, unless the user has sized them. Rows of spans have a height for each level. */
static gboolean stretches(const WlScene *scene, const WlRow *row)
{
    const WlRowClass *kind = row->kind;
    /* Beside one delay, the plot has few points to show. */
    if (row->collapsed || kind == &wl_trace_row || (kind == &wl_latency_row && scene->plots_victim))
        return FALSE;
    return kind == &wl_cpu_row
               ? row->height == kind->natural_height(wl_scene_trace_of(scene, row->source), row->id)
               : !kind->natural_height && row->height == kind->height && kind->height >= 30;
}

/* Returns their height. */
static double place_rows(WlLayout *layout, const WlScene *scene, gboolean pinned, double top,
                         double squeeze, double stretch)
{
    double y = top;
    for (guint i = 0; i < scene->rows->len; i = wl_scene_next_shown(scene, i)) {
        const WlRow *row = scene->rows->pdata[i];
        if (row->pinned != pinned)
            continue;
        double height = (int)(wl_row_shown_height(row) * squeeze *
                              (stretch != 1 && stretches(scene, row) &&
                                       (stretch > 1 || row->kind != &wl_path_row)
                                   ? stretch
                                   : 1));
        WlPlacedRow placed = {row,
                              {layout->bounds.x, y, layout->viewport.x - layout->bounds.x, height},
                              {layout->viewport.x, y, layout->viewport.width, height}};
        g_array_append_val(layout->rows, placed);
        y += height;
    }
    return y - top;
}

static double height_of_rows(const WlScene *scene, gboolean pinned)
{
    double height = 0;
    for (guint i = 0; i < scene->rows->len; i = wl_scene_next_shown(scene, i))
        if (((const WlRow *)scene->rows->pdata[i])->pinned == pinned)
            height += wl_row_shown_height(scene->rows->pdata[i]);
    return height;
}

/* By how much the rows that stretch must, to fill `spare` more. */
static double find_growth(const WlScene *scene, double spare)
{
    double height = 0;
    for (guint i = 0; i < scene->rows->len; i = wl_scene_next_shown(scene, i))
        if (stretches(scene, scene->rows->pdata[i]))
            height += ((const WlRow *)scene->rows->pdata[i])->height;
    return MIN(1 + spare / MAX(height, 1), MOST_GROWTH);
}

void wl_layout_init(WlLayout *layout, const WlScene *scene, WlBox bounds, WlLayoutOptions options)
{
    double x = bounds.x + options.heading_width, y = bounds.y;
    double width = MAX(bounds.width - options.heading_width, 1);
    *layout = (WlLayout){
        .bounds = bounds,
        .overview = {x, y, width, options.has_overview ? OVERVIEW_HEIGHT : 0},
        .viewport = {scene->view, x, width},
        .rows = g_array_sized_new(FALSE, FALSE, sizeof(WlPlacedRow), scene->rows->len),
    };
    layout->ruler = (WlBox){x, y + layout->overview.height, width, RULER_HEIGHT};
    layout->notes = (WlBox){x, layout->ruler.y + RULER_HEIGHT, width, options.notes_height};
    layout->measure = (WlBox){x, layout->notes.y + options.notes_height, width, MEASURE_HEIGHT};

    /* In a low window, pinned rows shrink rather than leave the others no room. */
    y += top_height(options) + options.notes_height;
    double room = MAX(bounds.y + bounds.height - y, 0), wanted = height_of_rows(scene, TRUE);
    double left_over = room - height_of_rows(scene, FALSE);
    /* They shrink further still if that is all it takes for nothing to scroll. */
    double allowed = left_over >= wanted * 0.7 ? left_over : MAX(room * 0.28, left_over);
    double squeeze = wanted > allowed ? allowed / wanted : 1;
    double growth = left_over > wanted ? find_growth(scene, left_over - wanted) : 1;
    gboolean is_cramped = scene->focus && room < LOW_ROOM && left_over < allowed;
    layout->natural_height = y - bounds.y + wanted + room - left_over;
    layout->pinned =
        (WlBox){bounds.x, y, bounds.width, place_rows(layout, scene, TRUE, y, squeeze, growth)};
    y += layout->pinned.height;
    layout->scrolling = (WlBox){bounds.x, y, bounds.width, room - layout->pinned.height};
    layout->content_height = place_rows(layout, scene, FALSE, y - options.scroll, 1,
                                        is_cramped ? MOST_SHRINKING : growth);
}

void wl_layout_clear(WlLayout *layout)
{
    g_clear_pointer(&layout->rows, g_array_unref);
}

WlViewport wl_layout_overview_viewport(const WlLayout *layout, const WlTrace *trace)
{
    return (WlViewport){wl_view_whole(trace), layout->overview.x, layout->overview.width};
}

WlBox wl_layout_area_of(const WlLayout *layout, const WlPlacedRow *placed)
{
    return placed->row->pinned ? layout->pinned : layout->scrolling;
}

const WlPlacedRow *wl_layout_find(const WlLayout *layout, const WlRowClass *kind, guint32 id)
{
    for (guint i = 0; i < layout->rows->len; i++) {
        const WlPlacedRow *placed = &g_array_index(layout->rows, WlPlacedRow, i);
        if (wl_row_is_primary(placed->row, kind) && placed->row->id == id)
            return placed;
    }
    return NULL;
}

const WlPlacedRow *wl_layout_row_at(const WlLayout *layout, double y)
{
    for (guint i = 0; i < layout->rows->len; i++) {
        const WlPlacedRow *placed = &g_array_index(layout->rows, WlPlacedRow, i);
        double x = placed->heading.x;
        if (wl_box_holds(placed->heading, x, y) &&
            wl_box_holds(wl_layout_area_of(layout, placed), x, y))
            return placed;
    }
    return NULL;
}

void wl_layout_hit(const WlLayout *layout, const WlScene *scene, double x, double y, WlHit *hit)
{
    const WlPlacedRow *placed = wl_layout_row_at(layout, y);
    if (!placed || placed->row->collapsed || !wl_box_holds(placed->box, x, y))
        return;
    WlProbe probe = {scene, scene->trace, layout->viewport, placed->box, x, y};
    wl_row_hit(placed->row, probe, hit);
}
