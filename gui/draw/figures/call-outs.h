/* What a figure points at: lengths as dimension arrows above the rows, and notes below them. */
#pragma once

#include "frame.h"

/* For the focus, the selection and marks A and B, where they are in view. */
double wl_dimensions_height(const WlScene *scene);
/* The arrows lie just above `rows`, which are tinted beneath them. */
void wl_dimensions_paint(const WlFrame *frame, WlBox rows);

double wl_notes_height(WlCanvas *canvas, const WlScene *scene, WlViewport viewport);
/* The notes lie just below `rows`. */
void wl_notes_paint(const WlFrame *frame, WlBox rows);

/* An upright line, if `time` is in view, that leaves a gap for each label in its way. */
void wl_guide_paint(const WlFrame *frame, WlTime time, double top, double bottom, WlColor color);

static inline gboolean wl_range_is_in_view(WlRange range, WlRange view)
{
    return range.from != WL_NO_TIME && range.from <= view.to && range.to >= view.from;
}
