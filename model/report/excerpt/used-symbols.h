/* Thins out kallsyms, which would be most of a small cut, to what its records may point at. */
#pragma once

#include "store/event.h"

typedef struct WlUsedSymbols WlUsedSymbols;

/* `kallsyms` must outlast it. */
WlUsedSymbols *wl_used_symbols_new(const char *kallsyms, guint long_size);
void wl_used_symbols_free(WlUsedSymbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlUsedSymbols, wl_used_symbols_free)

void wl_used_symbols_note(WlUsedSymbols *symbols, const WlEvent *event);
GString *wl_used_symbols_text(const WlUsedSymbols *symbols);
