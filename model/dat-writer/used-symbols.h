/* Thins out a table of the kernel's addresses to those that a file's records may point at. */
#pragma once

#include <glib.h>

typedef struct WlUsedSymbols WlUsedSymbols;

typedef enum {
    WL_KALLSYMS,       /* A symbol reaches up to the next. */
    WL_PRINTK_FORMATS, /* A string is known by its exact address. */
} WlAddressTable;

/* `text` must outlast it, and may be NULL. */
WlUsedSymbols *wl_used_symbols_new(const char *text, WlAddressTable table);
void wl_used_symbols_free(WlUsedSymbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlUsedSymbols, wl_used_symbols_free)

gboolean wl_used_symbols_is_empty(const WlUsedSymbols *symbols);
void wl_used_symbols_note(WlUsedSymbols *symbols, guint64 address);
GString *wl_used_symbols_text(const WlUsedSymbols *symbols);
/* Takes back every wl_used_symbols_note(), for the next file. */
void wl_used_symbols_forget_uses(WlUsedSymbols *symbols);
