/*
 * Reading JSON that may be anything. A member that is absent or null gives the fallback. One of the
 * wrong type does too, and is remembered, so that a reader checks for faults once, at its end.
 */
#pragma once

#include <json-glib/json-glib.h>

#include "viewport.h"

#define WL_JSON_MAX_SIZE (16 << 20)

typedef struct {
    const char *bad_key; /* The first, or NULL. */
} WlJsonInput;

JsonNode *wl_json_load_object(const char *path, GError **error);

void wl_json_input_reject(WlJsonInput *input, const char *key);
/* `object` may be NULL in all of these. */
JsonObject *wl_json_input_object(WlJsonInput *input, JsonObject *object, const char *key);
const char *wl_json_input_text(WlJsonInput *input, JsonObject *object, const char *key);
gboolean wl_json_input_flag(WlJsonInput *input, JsonObject *object, const char *key);
gint64 wl_json_input_number(WlJsonInput *input, JsonObject *object, const char *key, gint64 least,
                            gint64 most, gint64 fallback);
/* [from, to], or WL_NO_RANGE. */
WlRange wl_json_input_range(WlJsonInput *input, JsonObject *object, const char *key);
/* The JsonNodes of an array of at most `most` values of this type; empty otherwise. */
GPtrArray *wl_json_input_list(WlJsonInput *input, JsonObject *object, const char *key, GType type,
                              guint most);
