#include "session/json-input.h"

#include <glib/gi18n-lib.h>
#include <math.h>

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

static gboolean fail_at_line(GError **error, guint line)
{
    return wl_fail(error, WL_ERROR_DAMAGED, _("The session is damaged: line %u is not JSON"), line);
}

/* json-glib recurses without bound, aborts on half a surrogate pair, and reads more than JSON. */
static gboolean check_before_parsing(const char *text, GError **error)
{
    const char *root = strchr(text, '{');
    guint line = 1;
    int depth = 0;
    for (const char *at = text; *at; at++) {
        line += *at == '\n';
        if (*at == '"' && depth > 0)
            at = skip_string(at);
        else if (at == root || ((*at == '{' || *at == '[') && depth > 0))
            depth++;
        else if (*at == ']' || *at == '}')
            depth--;
        else if (!g_ascii_isspace(*at) &&
                 (depth == 0 || !(g_ascii_isalnum(*at) || strchr(":,.+-", *at))))
            return fail_at_line(error, line);
        if (!at || depth < 0 || depth > MAX_DEPTH)
            return fail_at_line(error, line);
    }
    if (depth > 0 || !root)
        return wl_fail(error, WL_ERROR_DAMAGED,
                       _("The session is damaged: it is empty or cut short"));
    return TRUE;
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

/* The parser forgets its place once it has failed. */
static void note_line(JsonParser *parser, gpointer error, guint *line)
{
    *line = MAX(json_parser_get_current_line(parser), 1);
}

JsonNode *wl_json_load_object(const char *path, GError **error)
{
    g_autofree char *contents = read_text(path, error);
    if (!contents)
        return NULL;
    const char *text = contents + (g_str_has_prefix(contents, "\xef\xbb\xbf") ? 3 : 0);
    g_autoptr(JsonParser) parser = json_parser_new();
    if (!check_before_parsing(text, error))
        return NULL;
    guint line = 1;
    g_signal_connect(parser, "error", G_CALLBACK(note_line), &line);
    if (!json_parser_load_from_data(parser, text, -1, NULL) || !json_parser_get_root(parser) ||
        !JSON_NODE_HOLDS_OBJECT(json_parser_get_root(parser))) {
        fail_at_line(error, line);
        return NULL;
    }
    return json_node_copy(json_parser_get_root(parser));
}

void wl_json_input_reject(WlJsonInput *input, const char *key)
{
    if (!input->bad_key)
        input->bad_key = key;
}

/* Scripts write 80 as 80.0. Such a node becomes an integer, unless digits may have been lost. */
static gboolean holds(JsonNode *node, GType type)
{
    if (type == G_TYPE_INT64 && json_node_get_value_type(node) == G_TYPE_DOUBLE) {
        double number = json_node_get_double(node);
        if (fabs(number) < 0x1p53 && number == floor(number))
            json_node_set_int(node, (gint64)number);
    }
    return json_node_get_value_type(node) == type;
}

static JsonNode *member(WlJsonInput *input, JsonObject *object, const char *key, GType type)
{
    JsonNode *node = object ? json_object_get_member(object, key) : NULL;
    if (!node || JSON_NODE_HOLDS_NULL(node))
        return NULL;
    if (holds(node, type))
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
        if (i == most || !element || !holds(element, type)) {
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
