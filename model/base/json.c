#include "base/json.h"

#include <math.h>

#include "base/text.h"

#define FLUSH_SIZE (64 << 10)

static inline gboolean is_plain(char byte)
{
    return (gint8)byte >= ' ' && byte != '"' && byte != '\\';
}

/* Most strings are short and need no escapes, and are then copied in one go. */
static gboolean append_plain_string(GString *out, const char *text)
{
    char *at = out->str + out->len, *end = out->str + out->allocated_len - 2;
    if (out->len + 3 > out->allocated_len)
        return FALSE;
    for (*at++ = '"'; at < end && is_plain(*text);)
        *at++ = *text++;
    if (!*text) {
        *at++ = '"';
        out->len = at - out->str;
    }
    out->str[out->len] = '\0';
    return !*text;
}

static void append_string(GString *out, const char *text)
{
    if (append_plain_string(out, text))
        return;
    g_string_append_c(out, '"');
    for (;;) {
        const char *at = text;
        while (is_plain(*at))
            at++;
        wl_append_bytes(out, text, at - text);
        if (!*at)
            break;
        text = at + 1;
        if (*at == '"' || *at == '\\' || *at == '\n' || *at == '\t') {
            g_string_append_c(out, '\\');
            g_string_append_c(out, *at == '\n' ? 'n' : *at == '\t' ? 't' : *at);
        } else if ((gint8)*at > 0) {
            g_string_append_printf(out, "\\u%04x", *at);
        } else if (g_unichar_validate(g_utf8_get_char_validated(at, -1))) {
            text = g_utf8_next_char(at);
            wl_append_bytes(out, at, text - at);
        } else {
            g_string_append_unichar(out, 0xfffd);
        }
    }
    g_string_append_c(out, '"');
}

static void break_line(const WlJson *json)
{
    g_string_append_c(json->out, '\n');
    for (guint level = 0; level < json->depth; level++)
        wl_append_bytes(json->out, "  ", 2);
}

static GString *begin_item(WlJson *json, const char *key)
{
    if (json->has_items)
        g_string_append_c(json->out, ',');
    if (json->depth > 0 && json->depth <= json->indented_depth)
        break_line(json);
    else if (json->has_items)
        g_string_append_c(json->out, ' ');
    json->has_items = TRUE;
    if (key) {
        append_string(json->out, key);
        wl_append_bytes(json->out, ": ", 2);
    }
    return json->out;
}

static void begin_container(WlJson *json, const char *key, gboolean is_array)
{
    wl_append_bytes(begin_item(json, key), is_array ? "[" : "{", 1);
    json->arrays = json->arrays << 1 | is_array;
    json->depth++;
    json->has_items = FALSE;
}

void wl_json_begin_object(WlJson *json, const char *key)
{
    begin_container(json, key, FALSE);
}

void wl_json_begin_array(WlJson *json, const char *key)
{
    begin_container(json, key, TRUE);
}

void wl_json_end(WlJson *json)
{
    if (json->depth-- <= json->indented_depth && json->has_items)
        break_line(json);
    g_string_append_c(json->out, json->arrays & 1 ? ']' : '}');
    json->arrays >>= 1;
    json->has_items = TRUE;
    if (json->stream && (json->depth == 0 || json->out->len >= FLUSH_SIZE)) {
        fwrite(json->out->str, 1, json->out->len, json->stream);
        g_string_truncate(json->out, 0);
    }
}

void wl_json_literal(WlJson *json, const char *key, const char *literal)
{
    wl_append_bytes(begin_item(json, key), literal, strlen(literal));
}

void wl_json_number(WlJson *json, const char *key, gint64 value)
{
    wl_append_number(begin_item(json, key), value);
}

void wl_json_double(WlJson *json, const char *key, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    wl_json_literal(json, key, isfinite(value) ? g_ascii_dtostr(text, sizeof text, value) : "null");
}

void wl_json_boolean(WlJson *json, const char *key, gboolean value)
{
    wl_json_literal(json, key, value ? "true" : "false");
}

void wl_json_null(WlJson *json, const char *key)
{
    wl_json_literal(json, key, "null");
}

void wl_json_text(WlJson *json, const char *key, const char *value)
{
    if (value)
        append_string(begin_item(json, key), value);
    else
        wl_json_null(json, key);
}
