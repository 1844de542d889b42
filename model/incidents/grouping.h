/* The second half of finding incidents: explaining suspects, and joining those of one cause. */
#pragma once

#include "incidents/suspects.h"

/*
 * Fills in the list and `has_more` from the suspects, which come worst first. Each incident depends
 * only on those before it, so its number is the same whatever the limit.
 */
void wl_group_suspects(WlIncidents *incidents, const WlIncidentOptions *options, WlJob *job);
