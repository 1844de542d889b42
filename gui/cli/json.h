/* Building and printing a report's JSON. A NULL key adds to the open array. */
#pragma once

#include <json-glib/json-glib.h>

#include "task.h"

/* With its outer object open. */
JsonBuilder *wl_json_new(void);
/* Closes the outer object. */
void wl_json_print(JsonBuilder *json);

void wl_json_begin_object(JsonBuilder *json, const char *key);
void wl_json_begin_array(JsonBuilder *json, const char *key);
void wl_json_number(JsonBuilder *json, const char *key, gint64 value);
void wl_json_boolean(JsonBuilder *json, const char *key, gboolean value);
/* NULL gives null. */
void wl_json_text(JsonBuilder *json, const char *key, const char *value);
void wl_json_null(JsonBuilder *json, const char *key);
/* Adds "pid" and "name" to the open object. */
void wl_json_task_members(JsonBuilder *json, const WlTask *task);
