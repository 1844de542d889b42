/* Patterns for the events that have none of their own, from the first line of each. */
#include "readers/text/pattern.h"
#include "readers/text/scan.h"

/* Leaves room for a probe's two addresses. */
#define MAX_KEYS (WL_PATTERN_MAX_FIELDS - 2)
#define MAX_KEY_LENGTH 64

static gsize key_length(const char *at, char separator)
{
    gsize length = 0;
    while (length < MAX_KEY_LENGTH && (g_ascii_isalnum(at[length]) || at[length] == '_'))
        length++;
    return at[length] == separator && !wl_is_digit(*at) ? length : 0;
}

/* The start of the next "key=" that follows a blank, or the end of the text. */
static const char *find_key(const char *at)
{
    while (*at && !(wl_is_blank(*at) && key_length(at + 1, '=')))
        at++;
    return at + (*at != '\0');
}

/* Long numbers with leading zeros are hashed pointers. */
static char kind_of(const char *key, const char *value, const char *end, const char **after)
{
    guint64 number;
    *after = value + (*value == '-');
    if (strstr(key, "comm") || strstr(key, "name"))
        return 't';
    if (g_str_has_prefix(value, "0x"))
        return wl_take_hex(after, &number) && *after == end ? 'p' : 't';
    if (!wl_take_decimal(after, &number) || number > G_MAXINT64 ||
        (*value == '0' && *after - value > 4))
        return 't';
    return *after == end || g_str_has_prefix(*after, " [") ? 'd' : 't';
}

static void describe_value(GString *out, const char *key, const char *value, const char *end,
                           gboolean with_numbers)
{
    const char *after = end;
    gboolean has_comma = end > value && end[-1] == ',';
    end -= has_comma;
    char kind = with_numbers ? kind_of(key, value, end, &after) : 't';
    if (with_numbers && end - value >= 2 && *value == '"' && end[-1] == '"')
        g_string_append_printf(out, "%s=\"{%s}\"", key, key);
    else
        g_string_append_printf(out, "%s={%s:%c}", key, key, kind);
    if (kind != 't' && after < end)
        g_string_append(out, " [{}");
    if (has_comma)
        g_string_append_c(out, ',');
}

/* "(do_sys_open+0x0/0x80)" on entry, "(caller+0x1c/0x30 <- do_sys_open)" on return */
static const char *describe_probe(GString *out, const char *text)
{
    const char *close = *text == '(' ? strchr(text, ')') : NULL;
    if (!close || (close[1] && !wl_is_blank(close[1])))
        return text;
    const char *arrow = memmem(text, close - text, " <- ", 4), *blank = strchrnul(text, ' ');
    if (arrow ? blank != arrow || memchr(arrow + 4, ' ', close - arrow - 4) : blank < close)
        return text;
    g_string_append(out, arrow ? "({__probe_ret_ip:f} <- {__probe_func:f})" : "({__probe_ip:f})");
    return close + 1;
}

char *wl_pattern_derive(const char *text, gboolean with_numbers)
{
    GString *out = g_string_new(NULL);
    const char *start = describe_probe(out, text);
    const char *at = start == text && key_length(text, '=') ? text : find_key(start);
    if (*at && at > text)
        g_string_append(out, at == wl_skip_blanks(start) ? " " : "{} ");
    for (guint count = 0; *at && count < MAX_KEYS; count++) {
        g_autofree char *key = g_strndup(at, key_length(at, '='));
        const char *value = at + strlen(key) + 1, *end = at = find_key(value);
        while (end > value && wl_is_blank(end[-1]))
            end--;
        g_string_append(out, count ? " " : "");
        describe_value(out, key, value, end, with_numbers);
    }
    if (out->len == 0)
        g_string_append(out, "{}");
    return g_string_free(out, FALSE);
}

char *wl_pattern_derive_arguments(const char *text)
{
    GString *out = g_string_new(NULL);
    guint64 value;
    for (guint count = 0; count < MAX_KEYS && key_length(text, ':'); count++) {
        int length = (int)key_length(text, ':');
        const char *key = text;
        text = wl_skip_blanks(text + length + 1);
        if (!wl_take_hex(&text, &value))
            break;
        g_string_append_printf(out, "%s%.*s: {%.*s:x}", count ? ", " : "", length, key, length,
                               key);
        if (!wl_take(&text, ", "))
            break;
    }
    return g_string_free(g_string_append(out, "{}"), FALSE);
}
