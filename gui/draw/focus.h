/* An explanation in the timeline: who took part, what they did, and the arrows between them. */
#pragma once

#include "frame.h"
#include "layout.h"

/* What a click on `hit` asks to have explained, or NULL. */
WlExplanation *wl_focus_of_hit(const WlTrace *trace, const WlHit *hit);

/* Dims the rows that had no part, and draws the arrows. */
void wl_focus_paint(const WlFrame *frame, const WlLayout *layout);
/* The colour that the part has in the timeline, or else one for its kind. */
WlColor wl_part_color(const WlTheme *theme, const WlTrace *trace, const WlPart *part);
