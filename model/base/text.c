#include "base/text.h"

#include <string.h>

/* The length of the character at `text` if it can be shown, else 0. */
static gsize printable_length(const char *text, gsize left, WlTextMode mode)
{
    if (mode == WL_TEXT_KEEP_LINES && (*text == '\n' || *text == '\t'))
        return 1;
    gunichar character = g_utf8_get_char_validated(text, (gssize)left);
    if (!g_unichar_validate(character) || g_unichar_iscntrl(character))
        return 0;
    /* These would reorder or break the text that follows, or are not allowed in XML. */
    if ((character >= 0x2028 && character <= 0x202e) ||
        (character >= 0x2066 && character <= 0x2069) || (character | 1) == 0xffff)
        return 0;
    return g_utf8_next_char(text) - text;
}

void wl_append_printable(GString *out, const char *text, gsize length, WlTextMode mode)
{
    gsize start = 0;
    for (gsize at = 0; at < length;) {
        while (at < length && text[at] >= ' ' && text[at] <= '~')
            at++;
        if (at == length)
            break;
        gsize step = printable_length(text + at, length - at, mode);
        if (step == 0) {
            g_string_append_len(out, text + start, (gssize)(at - start));
            g_string_append_printf(out, "\\x%02x", (guint8)text[at]);
            start = at + 1;
        }
        at += MAX(step, 1);
    }
    wl_append_bytes(out, text + start, length - start);
}

char *wl_printable(const char *text)
{
    GString *out = g_string_new(NULL);
    wl_append_printable(out, text, strlen(text), WL_TEXT_ONE_LINE);
    return g_string_free(out, FALSE);
}

void wl_append_csv_cell(GString *out, const char *text)
{
    gboolean quoted = strpbrk(text, ",\"\n\t;") != NULL;
    if (quoted)
        g_string_append_c(out, '"');
    if (*text && strchr("=+-@\t", *text))
        g_string_append_c(out, '\'');
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        g_string_append(g_string_append_len(out, text, quote - text), "\"\"");
    g_string_append(out, text);
    if (quoted)
        g_string_append_c(out, '"');
}

void wl_append_padded(GString *out, guint64 value, guint width, char padding)
{
    char digits[24], *at = digits + sizeof digits;
    do
        *--at = (char)('0' + value % 10);
    while ((value /= 10) > 0);
    while (at > digits + sizeof digits - width)
        *--at = padding;
    wl_append_bytes(out, at, digits + sizeof digits - at);
}

void wl_append_hexadecimal(GString *out, guint64 value, guint width)
{
    char digits[24], *at = digits + sizeof digits;
    do
        *--at = "0123456789abcdef"[value % 16];
    while ((value /= 16) > 0 || at > digits + sizeof digits - width);
    wl_append_bytes(out, at, digits + sizeof digits - at);
}

void wl_append_number(GString *out, gint64 value)
{
    if (value < 0)
        g_string_append_c(out, '-');
    wl_append_padded(out, value < 0 ? -(guint64)value : (guint64)value, 0, 0);
}
