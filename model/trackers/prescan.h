/* What must be settled over the whole trace before its facts are replayed. */
#pragma once

#include "trackers/fact-log.h"

typedef struct {
    /* By stream, NULL or a flag by type: another buffer has the same events for this CPU. */
    GPtrArray *duplicates;
    gboolean *used;           /* By stream: it gives facts, so its gaps matter. */
    gboolean *unpaired;       /* By type: an entry without its exit, or the reverse. */
    gboolean misses_switches; /* Many switches are missing, as when the recording had a filter. */
} WlPrescan;

/* Also sets the trace's contents and blind stretches. `logs` is by stream, `plans` by type. */
void wl_prescan_init(WlPrescan *prescan, WlTrace *trace, WlFactLog *const *logs,
                     const WlFactPlan *plans);
void wl_prescan_clear(WlPrescan *prescan);

/* For a CPU whose first events turn out to be missing, though the file marks no loss. */
void wl_add_blind_start(WlTrace *trace, guint cpu, WlTime until);
/* Fills `track` with 1 where any CPU lost events of this buffer, and 0 after. */
void wl_find_losses(const WlTrace *trace, const char *buffer, WlSteps *track);
