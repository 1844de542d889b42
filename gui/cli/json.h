/* A command's report as JSON, on standard output. */
#pragma once

#include "base/json.h"
#include "task.h"

/* With its outer object open. */
WlJson *wl_json_new(void);
/* Closes the outer object. */
void wl_json_print(WlJson *json);
void wl_json_free(WlJson *json);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlJson, wl_json_free)

/* Adds "pid" and "name" to the open object. */
void wl_json_task_members(WlJson *json, const WlTask *task);
