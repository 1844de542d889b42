#include "session/json-input.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/file.h"

#define MAX_DEPTH 32

/* The unit that a \uXXXX at `text` stands for, or -1. */
static int escaped_unit(const char *text)
{
    if (text[0] != '\\' || text[1] != 'u')
        return -1;
    int unit = 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(text[i]))
            return -1;
        unit = unit * 16 + g_ascii_xdigit_value(text[i]);
    }
    return unit;
}

/* Returns the closing quote, or NULL. */
static const char *skip_string(const char *at)
{
    for (at++; *at && *at != '"'; at++) {
        if (*at != '\\')
            continue;
        int unit = escaped_unit(at);
        if (unit >> 10 == 0xd800 >> 10 && escaped_unit(at + 6) >> 10 == 0xdc00 >> 10)
            at += 6;
        else if (!at[1] || (at[1] == 'u' && (unit <= 0 || unit >> 11 == 0xd800 >> 11)))
            return NULL;
        at++;
    }
    return *at ? at : NULL;
}

/* json-glib recurses without bound, aborts on half a surrogate pair, and reads more than JSON. */
static gboolean is_safe_to_parse(const char *text)
{
    int depth = 0;
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            at = skip_string(at);
        else if (*at == '[' || *at == '{')
            depth++;
        else if (*at == ']' || *at == '}')
            depth--;
        else if (!g_ascii_isalnum(*at) && !strchr(" \t\r\n:,.+-", *at))
            return FALSE;
        if (!at || depth < 0 || depth > MAX_DEPTH)
            return FALSE;
    }
    return depth == 0;
}

static char *read_text(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        wl_fail(error, WL_ERROR_INVALID, _("This is not a regular file"));
        return NULL;
    }
    g_autoptr(WlFile) file = wl_file_open(path, error);
    if (!file)
        return NULL;
    if (file->size > WL_JSON_MAX_SIZE) {
        wl_fail(error, WL_ERROR_LIMIT, _("This file is too large to be a session"));
        return NULL;
    }
    g_autofree char *text = g_malloc0(file->size + 1);
    if (!g_utf8_validate_len(text, wl_file_read(file, 0, text, file->size), NULL)) {
        wl_fail(error, WL_ERROR_DAMAGED, _("The session is damaged: it is not UTF-8 text"));
        return NULL;
    }
    return g_steal_pointer(&text);
}

JsonNode *wl_json_load_object(const char *path, GError **error)
{
    g_autofree char *contents = read_text(path, error);
    if (!contents)
        return NULL;
    const char *text = contents + (g_str_has_prefix(contents, "\xef\xbb\xbf") ? 3 : 0);
    g_autoptr(JsonParser) parser = json_parser_new();
    if (text[strspn(text, " \t\r\n")] != '{' || !is_safe_to_parse(text)) {
        wl_fail(error, WL_ERROR_DAMAGED, _("The session is damaged: it is cut short or not JSON"));
        return NULL;
    }
    if (!json_parser_load_from_data(parser, text, -1, NULL) || !json_parser_get_root(parser) ||
        !JSON_NODE_HOLDS_OBJECT(json_parser_get_root(parser))) {
        wl_fail(error, WL_ERROR_DAMAGED, _("The session is damaged: it is not valid JSON"));
        return NULL;
    }
    return json_node_copy(json_parser_get_root(parser));
}

void wl_json_input_reject(WlJsonInput *input, const char *key)
{
    if (!input->bad_key)
        input->bad_key = key;
}

static JsonNode *member(WlJsonInput *input, JsonObject *object, const char *key, GType type)
{
    JsonNode *node = object ? json_object_get_member(object, key) : NULL;
    if (!node || JSON_NODE_HOLDS_NULL(node))
        return NULL;
    if (json_node_get_value_type(node) == type)
        return node;
    wl_json_input_reject(input, key);
    return NULL;
}

JsonObject *wl_json_input_object(WlJsonInput *input, JsonObject *object, const char *key)
{
    JsonNode *node = member(input, object, key, JSON_TYPE_OBJECT);
    return node ? json_node_get_object(node) : NULL;
}

const char *wl_json_input_text(WlJsonInput *input, JsonObject *object, const char *key)
{
    JsonNode *node = member(input, object, key, G_TYPE_STRING);
    if (!node || g_utf8_validate(json_node_get_string(node), -1, NULL))
        return node ? json_node_get_string(node) : NULL;
    wl_json_input_reject(input, key);
    return NULL;
}

gboolean wl_json_input_flag(WlJsonInput *input, JsonObject *object, const char *key)
{
    JsonNode *node = member(input, object, key, G_TYPE_BOOLEAN);
    return node && json_node_get_boolean(node);
}

gint64 wl_json_input_number(WlJsonInput *input, JsonObject *object, const char *key, gint64 least,
                            gint64 most, gint64 fallback)
{
    JsonNode *node = member(input, object, key, G_TYPE_INT64);
    if (!node)
        return fallback;
    if (json_node_get_int(node) >= least && json_node_get_int(node) <= most)
        return json_node_get_int(node);
    wl_json_input_reject(input, key);
    return fallback;
}

GPtrArray *wl_json_input_list(WlJsonInput *input, JsonObject *object, const char *key, GType type,
                              guint most)
{
    GPtrArray *list = g_ptr_array_new();
    JsonNode *node = member(input, object, key, JSON_TYPE_ARRAY);
    JsonArray *array = node ? json_node_get_array(node) : NULL;
    for (guint i = 0; array && i < json_array_get_length(array); i++) {
        JsonNode *element = json_array_get_element(array, i);
        if (i == most || !element || json_node_get_value_type(element) != type) {
            wl_json_input_reject(input, key);
            g_ptr_array_set_size(list, 0);
            break;
        }
        g_ptr_array_add(list, element);
    }
    return list;
}

WlRange wl_json_input_range(WlJsonInput *input, JsonObject *object, const char *key)
{
    g_autoptr(GPtrArray) ends = wl_json_input_list(input, object, key, G_TYPE_INT64, 2);
    if (ends->len == 0)
        return WL_NO_RANGE;
    WlRange range = {json_node_get_int(ends->pdata[0]),
                     json_node_get_int(ends->pdata[ends->len - 1])};
    if (ends->len == 2 && range.from <= range.to && range.from >= -WL_TIME_MAX / 2 &&
        range.to <= WL_TIME_MAX)
        return range;
    wl_json_input_reject(input, key);
    return WL_NO_RANGE;
}
