/* Writing JSON as it comes, with no tree. A NULL key adds to the open array. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* Starts zeroed, apart from the first three members. */
typedef struct {
    GString *out;
    guint indented_depth; /* Containers up to this depth give each item a line of its own. */
    FILE *stream;         /* If set, `out` is emptied into it as it grows, and at the end. */
    guint depth;
    guint64 arrays; /* A bit for each open container, the innermost lowest. */
    gboolean has_items;
} WlJson;

#define WL_JSON_INDENT_ALL G_MAXUINT

void wl_json_begin_object(WlJson *json, const char *key);
void wl_json_begin_array(WlJson *json, const char *key);
/* Closes the innermost object or array. */
void wl_json_end(WlJson *json);

void wl_json_number(WlJson *json, const char *key, gint64 value);
/* What is not finite gives null. */
void wl_json_double(WlJson *json, const char *key, double value);
void wl_json_boolean(WlJson *json, const char *key, gboolean value);
/* NULL gives null. Bytes that are not UTF-8 become U+FFFD. */
void wl_json_text(WlJson *json, const char *key, const char *value);
void wl_json_null(WlJson *json, const char *key);
/* A value that is JSON already, such as a number with more digits than a double holds. */
void wl_json_literal(WlJson *json, const char *key, const char *literal);
