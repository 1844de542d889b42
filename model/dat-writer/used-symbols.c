#include "used-symbols.h"

#include "base/compare.h"

typedef struct {
    guint64 address;
    const char *text;
    gboolean is_used;
} Line;

struct WlUsedSymbols {
    GArray *lines; /* By address. */
    WlAddressTable table;
};

WL_DEFINE_ASCENDING(compare_lines, Line, address)

WlUsedSymbols *wl_used_symbols_new(const char *text, WlAddressTable table)
{
    WlUsedSymbols *symbols = g_new(WlUsedSymbols, 1);
    *symbols = (WlUsedSymbols){g_array_new(FALSE, FALSE, sizeof(Line)), table};
    for (const char *at = text, *end; at && *at; at = end + (*end != '\0')) {
        end = strchrnul(at, '\n');
        Line line = {g_ascii_isxdigit(*at) ? g_ascii_strtoull(at, NULL, 16) : 0, at, FALSE};
        /* Absolute symbols are no addresses, and readers skip them. */
        const char *space = memchr(at, ' ', end - at);
        if (line.address && space && g_ascii_tolower(space[1]) != 'a')
            g_array_append_val(symbols->lines, line);
    }
    g_array_sort(symbols->lines, compare_lines);
    return symbols;
}

void wl_used_symbols_free(WlUsedSymbols *symbols)
{
    g_array_unref(symbols->lines);
    g_free(symbols);
}

gboolean wl_used_symbols_is_empty(const WlUsedSymbols *symbols)
{
    return symbols->lines->len == 0;
}

void wl_used_symbols_note(WlUsedSymbols *symbols, guint64 address)
{
    Line *line = (Line *)symbols->lines->data;
    if (wl_used_symbols_is_empty(symbols) || address < line->address)
        return;
    for (guint count = symbols->lines->len; count > 1; count -= count / 2)
        if (line[count / 2].address <= address)
            line += count / 2;
    line->is_used |= symbols->table == WL_KALLSYMS || line->address == address;
}

/* A used symbol comes with its aliases, and with a nameless one that says where it ends. */
GString *wl_used_symbols_text(const WlUsedSymbols *symbols)
{
    const Line *lines = (const Line *)symbols->lines->data;
    GString *text = g_string_new(NULL);
    for (guint first = 0, end; first < symbols->lines->len; first = end) {
        for (end = first + 1;
             end < symbols->lines->len && lines[end].address == lines[first].address;)
            end++;
        gboolean is_kept = lines[end - 1].is_used;
        if (!is_kept && symbols->table == WL_KALLSYMS && first > 0 && lines[first - 1].is_used)
            g_string_append_printf(text, "%" G_GINT64_MODIFIER "x t _end\n", lines[first].address);
        for (guint i = first; is_kept && i < end; i++)
            g_string_append_c(
                g_string_append_len(text, lines[i].text, (gssize)strcspn(lines[i].text, "\n")),
                '\n');
    }
    return text;
}

void wl_used_symbols_forget_uses(WlUsedSymbols *symbols)
{
    for (guint i = 0; i < symbols->lines->len; i++)
        g_array_index(symbols->lines, Line, i).is_used = FALSE;
}
