/* What counts as a spike, and whether to stop at the first or catch them all. Emits "changed". */
#pragma once

#include "base/units.h"
#include "record/reading.h"

#define WL_TYPE_SPIKE_GROUP (wl_spike_group_get_type())
G_DECLARE_FINAL_TYPE(WlSpikeGroup, wl_spike_group, WL, SPIKE_GROUP, AdwPreferencesGroup)

/* The options that a preset can hold, and the rest. */
void wl_spike_group_read_settings(WlSpikeGroup *self, WlReading *reading);
void wl_spike_group_read_command(WlSpikeGroup *self, WlReading *reading);
void wl_spike_group_clear(WlSpikeGroup *self);

gboolean wl_spike_group_catches(WlSpikeGroup *self);
/* 0 if there is none. */
WlTime wl_spike_group_threshold(WlSpikeGroup *self);
/* "Wake-up Latency" */
const char *wl_spike_group_measure(WlSpikeGroup *self);
