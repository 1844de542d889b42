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

/* The kind of a value that the `fields` option printed, or 0. */
static char kind_by_echo(const char *value, const char *end)
{
    guint64 number;
    const char *word_end = value + strcspn(value, " ("), *at = word_end;
    if (!wl_pattern_take_echo(&at, &number) || at != end)
        return 0;
    if (g_str_has_prefix(value, "0x"))
        return word_end - value > 14 && (gint64)number < G_MININT32 ? 'p' : 'd';
    if (memmem(value, word_end - value, "+0x", 3))
        return 'f';
    return *value == '(' || *value == '\'' ? 'd' : 0;
}

/* Long numbers with leading zeros are hashed pointers. */
static char kind_of(const char *key, const char *value, const char *end, const char **after)
{
    guint64 number;
    char echoed = kind_by_echo(value, end);
    if (echoed && (*value == '0' || !strstr(key, "comm")))
        return echoed;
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

static gboolean ends_argument(const char *at)
{
    return !*at || g_str_equal(at, ")") || (wl_take(&at, ", ") && key_length(at, ':'));
}

/* What an argument points at, since Linux 6.19: ` "/tmp/x"`, or ` (61:0a, ...) "a."...`. */
static const char *describe_contents(GString *out, const char *key, const char *text)
{
    if (wl_starts_with(text, " (") && strchr(text, ')')) {
        g_string_append(out, " ({})");
        text = strchr(text, ')') + 1;
    }
    if (!wl_starts_with(text, " \""))
        return text;
    for (const char *quote = text + 1; (quote = strchr(quote + 1, '"'));) {
        const char *end = quote + 1;
        gboolean is_cut = wl_take(&end, "...");
        if (ends_argument(end)) {
            g_string_append_printf(out, " \"{__%s_val}\"%s", key, is_cut ? "..." : "");
            return end;
        }
    }
    return text;
}

/* Numbers are hexadecimal, with or without 0x. Beside constants or strings they are as in C. */
static gboolean is_all_hexadecimal(const char *text)
{
    for (const char *at = text; (at = strstr(at, ": ")); at += 2)
        if (g_ascii_isupper(at[2]))
            return FALSE;
    return !strchr(text, '"');
}

char *wl_pattern_derive_arguments(const char *text)
{
    GString *out = g_string_new(NULL);
    char number_kind = is_all_hexadecimal(text) ? 'x' : 'n';
    for (guint count = 0; count < MAX_KEYS / 2 && key_length(text, ':'); count++) {
        g_autofree char *key = g_strndup(text, key_length(text, ':'));
        const char *value = wl_skip_blanks(text + strlen(key) + 1);
        if (!g_ascii_isxdigit(*value) && !g_ascii_isupper(*value))
            break;
        g_string_append_printf(out, "%s%s: {%s:%c}", count ? ", " : "", key, key,
                               g_ascii_isupper(*value) ? 'k' : number_kind);
        text = describe_contents(out, key, value + strcspn(value, " \t,)"));
        /* Some calls print an argument only where it matters, so the end must match too. */
        if (!*text || g_str_equal(text, ")"))
            return g_string_free(g_string_append(out, text), FALSE);
        if (!wl_take(&text, ", "))
            break;
    }
    return g_string_free(g_string_append(out, "{}"), FALSE);
}
