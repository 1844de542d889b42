/* Priority inheritance, from sched_pi_setprio. */
#pragma once

#include "trackers/facts.h"

typedef struct WlBoosts WlBoosts;

WlBoosts *wl_boosts_new(WlTrace *trace);
void wl_boosts_free(WlBoosts *boosts);
/* `emitter` may be NULL. */
void wl_boosts_change(WlBoosts *boosts, const WlTrackedEvent *event, const WlTask *task,
                      const WlTask *emitter);
