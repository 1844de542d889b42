#include "filter/tree.h"

static gboolean is_name_part(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (guchar)c >= 0x80;
}

static WlToken read_string(const char *text, gsize start, gsize end)
{
    for (gsize at = start + 1; at < end; at++) {
        if (text[at] == text[start])
            return (WlToken){WL_TOKEN_STRING, {start, at + 1}};
        at += text[at] == '\\';
    }
    return (WlToken){WL_TOKEN_OPEN_STRING, {start, end}};
}

WlToken wl_token_read(const char *text, WlPlace rest)
{
    static const char *const long_signs[] = {"==>", "==", "!=", "<=", ">=", "=~",
                                             "!~",  "&&", "||", "<<", ">>", "->"};
    gsize start = rest.start;
    while (start < rest.end && g_ascii_isspace(text[start]))
        start++;
    if (start >= rest.end)
        return (WlToken){WL_TOKEN_END, {rest.end, rest.end}};
    if (text[start] == '"' || text[start] == '\'')
        return read_string(text, start, rest.end);
    if (is_name_part(text[start])) {
        gboolean is_number = g_ascii_isdigit(text[start]);
        gsize end = start;
        while (end < rest.end && (is_name_part(text[end]) || (is_number && text[end] == '.')))
            end++;
        return (WlToken){is_number ? WL_TOKEN_NUMBER : WL_TOKEN_NAME, {start, end}};
    }
    for (gsize i = 0; i < G_N_ELEMENTS(long_signs); i++) {
        gsize length = strlen(long_signs[i]);
        if (length <= rest.end - start && memcmp(text + start, long_signs[i], length) == 0)
            return (WlToken){WL_TOKEN_SIGN, {start, start + length}};
    }
    return (WlToken){WL_TOKEN_SIGN, {start, start + 1}};
}

gboolean wl_token_is(const char *text, WlToken token, const char *sign)
{
    gsize length = token.place.end - token.place.start;
    return length == strlen(sign) && memcmp(text + token.place.start, sign, length) == 0;
}

char *wl_token_text(const char *text, WlToken token)
{
    const char *at = text + token.place.start, *end = text + token.place.end;
    if (token.kind != WL_TOKEN_STRING)
        return g_strndup(at, end - at);
    GString *plain = g_string_new(NULL);
    /* Any other backslash stays, for regular expressions. */
    for (char quote = *at++; at < end - 1; at++) {
        at += at[0] == '\\' && (at[1] == quote || at[1] == '\\');
        g_string_append_c(plain, *at);
    }
    return g_string_free(plain, FALSE);
}

gsize wl_token_find(const char *text, WlPlace place, const char *sign)
{
    for (;;) {
        WlToken token = wl_token_read(text, place);
        if (token.kind == WL_TOKEN_END || wl_token_is(text, token, sign))
            return token.place.start;
        place.start = token.place.end;
    }
}

char *wl_filter_quote(const char *text)
{
    GString *quoted = g_string_new("\"");
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            g_string_append_c(quoted, '\\');
        g_string_append_c(quoted, *text);
    }
    return g_string_free(g_string_append_c(quoted, '"'), FALSE);
}
