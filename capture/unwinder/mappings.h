/* What each living process has mapped. */
#pragma once

#include "unwinder/rings.h"

typedef struct WlMappings WlMappings;
typedef struct WlProcess WlProcess;

/* With `follows_all`, every process is followed; else those that are added, and their children. */
WlMappings *wl_mappings_new(gboolean follows_all);
/* From /proc, which takes the right to trace that process. */
void wl_mappings_add_process(WlMappings *self, int pid);
/* A fork, exec, exit or new mapping; other records change nothing. In time order. */
void wl_mappings_take(WlMappings *self, const WlPerfRecord *record);

/* NULL if it is not followed. */
WlProcess *wl_mappings_find(WlMappings *self, int pid);
/* A WlFindMapping. Binaries last as long as the WlMappings. */
WlBinary *wl_process_find_mapping(gpointer process, guint64 address, guint64 *offset);
