/* Where the parts of a scene lie at a given size: overview, ruler, pinned rows, scrolling rows. */
#pragma once

#include "hit.h"

typedef struct {
    const WlRow *row;
    WlBox heading, box;
} WlPlacedRow;

typedef struct {
    WlBox bounds;
    WlBox overview, ruler, measure; /* On the time axis; `measure` holds marks and lengths. */
    WlBox pinned, scrolling;        /* At full width. */
    double content_height;          /* Of all the rows that scroll. */
    double natural_height;          /* At which no row would shrink, grow or scroll. */
    WlViewport viewport;
    GArray *rows; /* WlPlacedRow for every row not folded away, from the top, in view or not. */
    WlBox notes;  /* Between the ruler and `measure`; only the window gives it a height. */
} WlLayout;

typedef struct {
    gboolean has_overview;
    double heading_width;
    double scroll; /* How far the scrolling rows have moved up. */
    double notes_height;
} WlLayoutOptions;

#define WL_HEADING_WIDTH 156.0

void wl_layout_init(WlLayout *layout, const WlScene *scene, WlBox bounds, WlLayoutOptions options);
void wl_layout_clear(WlLayout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlLayout, wl_layout_clear)

/* The whole trace, as the overview shows it. */
WlViewport wl_layout_overview_viewport(const WlLayout *layout, const WlTrace *trace);
/* The part of the layout in which the row can be seen. */
WlBox wl_layout_area_of(const WlLayout *layout, const WlPlacedRow *placed);
/* Among the primary trace's rows. */
const WlPlacedRow *wl_layout_find(const WlLayout *layout, const WlRowClass *kind, guint32 id);
const WlPlacedRow *wl_layout_row_at(const WlLayout *layout, double y);
/* Leaves `hit` as it is if there is nothing at x, y. */
void wl_layout_hit(const WlLayout *layout, const WlScene *scene, double x, double y, WlHit *hit);

static inline gboolean wl_box_holds(WlBox box, double x, double y)
{
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}
