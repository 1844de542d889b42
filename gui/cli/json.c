#include "json.h"

#include <stdio.h>

JsonBuilder *wl_json_new(void)
{
    return json_builder_begin_object(json_builder_new());
}

void wl_json_print(JsonBuilder *json)
{
    g_autoptr(JsonNode) root = json_builder_get_root(json_builder_end_object(json));
    g_autofree char *text = json_to_string(root, TRUE);
    puts(text);
}

static JsonBuilder *member(JsonBuilder *json, const char *key)
{
    return key ? json_builder_set_member_name(json, key) : json;
}

void wl_json_begin_object(JsonBuilder *json, const char *key)
{
    json_builder_begin_object(member(json, key));
}

void wl_json_begin_array(JsonBuilder *json, const char *key)
{
    json_builder_begin_array(member(json, key));
}

void wl_json_number(JsonBuilder *json, const char *key, gint64 value)
{
    json_builder_add_int_value(member(json, key), value);
}

void wl_json_boolean(JsonBuilder *json, const char *key, gboolean value)
{
    json_builder_add_boolean_value(member(json, key), value);
}

void wl_json_null(JsonBuilder *json, const char *key)
{
    json_builder_add_null_value(member(json, key));
}

void wl_json_text(JsonBuilder *json, const char *key, const char *value)
{
    if (value)
        json_builder_add_string_value(member(json, key), value);
    else
        wl_json_null(json, key);
}

void wl_json_task_members(JsonBuilder *json, const WlTask *task)
{
    wl_json_number(json, "pid", task->pid);
    wl_json_text(json, "name", task->name);
}
