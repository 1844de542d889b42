#include "json.h"

WlJson *wl_json_new(void)
{
    WlJson *json = g_new(WlJson, 1);
    *json = (WlJson){g_string_new(NULL), WL_JSON_INDENT_ALL, .stream = stdout};
    wl_json_begin_object(json, NULL);
    return json;
}

void wl_json_print(WlJson *json)
{
    wl_json_end(json);
    putchar('\n');
}

void wl_json_free(WlJson *json)
{
    g_string_free(json->out, TRUE);
    g_free(json);
}

void wl_json_task_members(WlJson *json, const WlTask *task)
{
    wl_json_number(json, "pid", task->pid);
    wl_json_text(json, "name", task->name);
}
