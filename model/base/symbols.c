#include "base/symbols.h"

#include <string.h>

#include "base/compare.h"

struct WlSymbols {
    WlSymbolsFetch fetch;
    WlSymbolsLocate locate;
    gpointer data;
    char *text, *anchor;
    guint64 anchor_address;
    GArray *table;
    gsize loaded;
};

WlSymbols *wl_symbols_new(WlSymbolsFetch fetch, gpointer data)
{
    WlSymbols *symbols = g_new0(WlSymbols, 1);
    symbols->fetch = fetch;
    symbols->data = data;
    symbols->table = g_array_new(FALSE, FALSE, sizeof(WlSymbol));
    return symbols;
}

void wl_symbols_free(WlSymbols *symbols)
{
    g_array_unref(symbols->table);
    g_free(symbols->text);
    g_free(symbols->anchor);
    g_free(symbols);
}

/* "ADDRESS TYPE NAME[\t[MODULE]]", cut up in place. */
static gboolean parse_line(char *line, WlSymbol *symbol)
{
    *symbol = (WlSymbol){0};
    for (; g_ascii_isxdigit(*line); line++)
        symbol->address = symbol->address << 4 | ((*line & 15) + (*line > '9' ? 9 : 0));
    if (line[0] != ' ' || !line[1] || line[2] != ' ')
        return FALSE;
    symbol->name = line + 3;
    char *module = strstr(line + 3, "\t[");
    if (module) {
        *module = '\0';
        *strchrnul(module + 2, ']') = '\0';
        symbol->module = module + 2;
    }
    /* Zero means that kptr_restrict hid it. Absolute and ARM mapping symbols name no code. */
    return symbol->address && g_ascii_toupper(line[1]) != 'A' && symbol->name[0] != '$';
}

WL_DEFINE_ASCENDING(compare_addresses, WlSymbol, address)

/* The kernel moves as a whole from boot to boot; modules do not move with it. */
static void relocate(WlSymbols *symbols)
{
    WlSymbol *table = (WlSymbol *)symbols->table->data;
    guint at = 0, kept = 0, count = symbols->table->len;
    while (at < count && !g_str_equal(table[at].name, symbols->anchor))
        at++;
    guint64 shift = at < count ? symbols->anchor_address - table[at].address : 0;
    for (guint i = 0; at < count && i < count; i++) {
        table[i].address += shift;
        if (shift == 0 || !table[i].module)
            table[kept++] = table[i];
    }
    g_array_set_size(symbols->table, kept);
}

static void load(WlSymbols *symbols)
{
    symbols->text = symbols->fetch(symbols->data);
    for (char *rest = symbols->text; rest;) {
        WlSymbol symbol;
        if (parse_line(strsep(&rest, "\n"), &symbol))
            g_array_append_val(symbols->table, symbol);
    }
    if (symbols->anchor)
        relocate(symbols);
    g_array_sort(symbols->table, compare_addresses);

    /* Of several names for one address, the kernel lists the best first. */
    WlSymbol *table = (WlSymbol *)symbols->table->data;
    guint kept = 0;
    for (guint i = 0; i < symbols->table->len; i++)
        if (kept == 0 || table[kept - 1].address != table[i].address)
            table[kept++] = table[i];
    g_array_set_size(symbols->table, kept);
}

const WlSymbol *wl_symbols_find(WlSymbols *symbols, guint64 address)
{
    if (!symbols)
        return NULL;
    if (g_once_init_enter(&symbols->loaded)) {
        load(symbols);
        g_once_init_leave(&symbols->loaded, 1);
    }
    const WlSymbol *table = (const WlSymbol *)symbols->table->data;
    guint low = WL_BISECT(i, 0, symbols->table->len, table[i].address <= address);
    /* Nothing says where the last symbol ends. */
    if (low == 0 || (low == symbols->table->len && table[low - 1].address != address))
        return NULL;
    return &table[low - 1];
}

gboolean wl_symbols_has(WlSymbols *symbols, const char *name)
{
    wl_symbols_find(symbols, 0);
    for (guint i = 0; symbols && i < symbols->table->len; i++)
        if (g_str_equal(g_array_index(symbols->table, WlSymbol, i).name, name))
            return TRUE;
    return FALSE;
}

void wl_symbols_set_anchor(WlSymbols *symbols, const char *name, guint64 address)
{
    g_free(symbols->anchor);
    symbols->anchor = g_strdup(name);
    symbols->anchor_address = address;
}

void wl_symbols_set_locator(WlSymbols *symbols, WlSymbolsLocate locate)
{
    symbols->locate = locate;
}

gboolean wl_symbols_may_move(const WlSymbols *symbols)
{
    return symbols && symbols->locate;
}

WlLocation wl_symbols_locate(WlSymbols *symbols, int pid, gint64 time, guint64 address)
{
    WlLocation found = {0};
    if (symbols && symbols->locate) {
        symbols->locate(symbols->data, pid, time, address, &found);
        return found;
    }
    const WlSymbol *symbol = wl_symbols_find(symbols, address);
    return symbol ? (WlLocation){.symbol = *symbol} : found;
}
