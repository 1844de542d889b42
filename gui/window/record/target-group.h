/* What to record: a program to launch, a running one, or the whole machine. Emits "changed". */
#pragma once

#include "record/reading.h"

#define WL_TYPE_TARGET_GROUP (wl_target_group_get_type())
G_DECLARE_FINAL_TYPE(WlTargetGroup, wl_target_group, WL, TARGET_GROUP, AdwPreferencesGroup)

/* These arguments come last. */
void wl_target_group_read(WlTargetGroup *self, WlReading *reading);
/* Lists the running programs again. */
void wl_target_group_refresh(WlTargetGroup *self);
