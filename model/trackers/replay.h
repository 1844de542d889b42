/* Merges the streams' facts by time and feeds them to the trackers, which build the tracks. */
#pragma once

#include "trackers/fact-log.h"

/* Uses up `logs`, which is by stream. `plans` is by type; `saved_names` maps pid to WlName. */
gboolean wl_replay(WlTrace *trace, WlFactLog *const *logs, const WlFactPlan *plans,
                   GHashTable *saved_names, WlJob *job, GError **error);
