/* Finds the suspects that overlap a stretch of time, without looking at the others. */
#pragma once

#include "incidents/suspects.h"

typedef struct WlOverlaps WlOverlaps;

/* `suspects` must outlive it. */
WlOverlaps *wl_overlaps_new(const WlArray *suspects);
void wl_overlaps_free(WlOverlaps *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlOverlaps, wl_overlaps_free)

/* Sets `found` to their indices above `after`, as guint32 in ascending order. */
void wl_overlaps_find(const WlOverlaps *self, const WlSubject *stretch, guint32 after,
                      GArray *found);
