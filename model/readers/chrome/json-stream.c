#include "readers/chrome/json-stream.h"

#include "base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_KEY 256

WlJsonStream *wl_json_stream_new(const WlFile *file, WlJob *job)
{
    WlJsonStream *json = g_new0(WlJsonStream, 1);
    json->file = file;
    json->job = job;
    if (wl_json_stream_refill(json) && g_str_has_prefix(json->at, BYTE_ORDER_MARK))
        json->at += strlen(BYTE_ORDER_MARK);
    return json;
}

gboolean wl_json_stream_refill(WlJsonStream *json)
{
    gsize size = wl_file_read(json->file, json->offset, json->buffer, sizeof json->buffer - 1);
    json->offset += size;
    json->at = json->buffer;
    json->end = json->buffer + (wl_job_advance(json->job, size) ? size : 0);
    return json->at < json->end;
}

static inline int next_char(WlJsonStream *json)
{
    return json->at < json->end || wl_json_stream_refill(json) ? (guchar)*json->at++ : WL_JSON_END;
}

static inline void append(GString *out, gsize most, const char *bytes, gsize size)
{
    if (out->len < most)
        wl_append_bytes(out, bytes, MIN(size, most - out->len));
}

/* What follows a backslash; or -1. */
static gint32 read_escape(WlJsonStream *json)
{
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    int letter = next_char(json);
    const char *known = letter > 0 ? strchr(letters, letter) : NULL;
    if (letter != 'u')
        return known ? meanings[known - letters] : letter;
    gint32 code = 0;
    for (int i = 0; i < 4; i++) {
        int digit = g_ascii_xdigit_value((char)next_char(json));
        if (digit < 0)
            return -1;
        code = code << 4 | digit;
    }
    return code;
}

static gboolean read_text(WlJsonStream *json, GString *out, gsize most, gsize enough,
                          gboolean *has_ended)
{
    *has_ended = FALSE;
    for (gint32 high = 0; json->at < json->end || wl_json_stream_refill(json);) {
        const char *start = json->at, *at = start;
        while (at < json->end && *at != '"' && *at != '\\')
            at++;
        append(out, most, start, at - start);
        json->at = at + (at < json->end);
        if (at == json->end && out->len < 2 * MIN(enough, G_MAXSIZE / 2))
            continue;
        if (at == json->end || (*has_ended = *at == '"'))
            return TRUE;
        gint32 code = read_escape(json);
        if (code < 0)
            return FALSE;
        gboolean is_high = (code & 0xfc00) == 0xd800, is_low = (code & 0xfc00) == 0xdc00;
        if (is_low)
            code = high ? 0x10000 + ((high & 0x3ff) << 10) + (code & 0x3ff) : 0xfffd;
        high = is_high ? code : 0;
        char bytes[6];
        if (!is_high)
            append(out, most, bytes, g_unichar_to_utf8(code ? code : 0xfffd, bytes));
        if ((code == '\n' && out->len >= enough) || out->len / 2 >= enough)
            return TRUE;
    }
    return FALSE;
}

gboolean wl_json_stream_lines(WlJsonStream *json, GString *out, gsize enough, gboolean *has_ended)
{
    return read_text(json, out, G_MAXSIZE, enough, has_ended);
}

/* Brackets are only counted, so that no depth costs memory. */
static gboolean copy_nested(WlJsonStream *json, GString *out, gsize most)
{
    gboolean in_string = FALSE, is_escaped = FALSE;
    guint64 depth = 0;
    do {
        int next = next_char(json);
        if (next == WL_JSON_END)
            return FALSE;
        if (in_string || !g_ascii_isspace(next))
            append(out, most, &(char){(char)next}, 1);
        if (!in_string)
            depth += (next == '{' || next == '[') - (next == '}' || next == ']');
        in_string ^= next == '"' && !is_escaped;
        is_escaped = in_string && next == '\\' && !is_escaped;
    } while (depth > 0);
    return TRUE;
}

static inline gboolean is_of_word(char letter)
{
    return g_ascii_isalnum(letter) || letter == '.' || letter == '-' || letter == '+';
}

gboolean wl_json_stream_value(WlJsonStream *json, GString *out, gsize most)
{
    int first = wl_json_stream_peek(json);
    if (first == '{' || first == '[')
        return copy_nested(json, out, most);
    if (wl_json_stream_take(json, '"'))
        return read_text(json, out, most, G_MAXSIZE, &(gboolean){FALSE});
    if (first == WL_JSON_END || !is_of_word((char)first))
        return FALSE;
    do {
        const char *start = json->at;
        while (json->at < json->end && is_of_word(*json->at))
            json->at++;
        append(out, most, start, json->at - start);
    } while (json->at == json->end && wl_json_stream_refill(json));
    return TRUE;
}

gboolean wl_json_stream_key(WlJsonStream *json, GString *key, gboolean *has_ended)
{
    wl_json_stream_take(json, ',');
    *has_ended = wl_json_stream_take(json, '}');
    return *has_ended || (wl_json_stream_peek(json) == '"' &&
                          wl_json_stream_value(json, g_string_truncate(key, 0), MAX_KEY) &&
                          wl_json_stream_take(json, ':'));
}

gboolean wl_json_stream_find_object(WlJsonStream *json)
{
    for (int next; (next = next_char(json)) != WL_JSON_END;)
        if ((next == ',' || next == '\n') && wl_json_stream_peek(json) == '{')
            return TRUE;
    return FALSE;
}
