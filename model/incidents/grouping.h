/* The second half of finding incidents: explaining suspects, and joining those of one cause. */
#pragma once

#include "incidents/suspects.h"

/*
 * Hands `take` up to `limit` incidents of the WlSuspects, which come worst first. Each depends only
 * on those before it, so its number is the same whatever the limit. Returns whether more are left.
 */
gboolean wl_group_suspects(const WlTrace *trace, const WlArray *suspects, guint limit,
                           gboolean finds_sites, WlIncidentFunc take, gpointer data, WlJob *job);
