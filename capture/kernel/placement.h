/* Keeps the recorder's threads out of the way of those whose latency matters. */
#pragma once

#include "common/setup.h"

/* How many traced CPUs one reading thread keeps up with. */
#define WL_CPUS_PER_READER 3

typedef struct {
    cpu_set_t allowed; /* as the recorder was started */
    gboolean is_narrowed, has_given_up;
} WlPlacement;

/* Call it before any thread starts, since they inherit the priority. */
void wl_placement_init(WlPlacement *placement);

/* Leaves the CPUs that --cpus chose and those to which tasks are pinned, while enough remain. */
void wl_placement_update(WlPlacement *placement, const WlSetup *setup);

/* Takes all CPUs again, for good: losing events is worse than being in the way. */
void wl_placement_give_up(WlPlacement *placement);
