/* Kernel addresses to names, from text in the format of /proc/kallsyms. Thread-safe. */
#pragma once

#include <glib.h>

typedef struct WlSymbols WlSymbols;

/* What lies at an address of a program. */
typedef struct WlCode {
    const char *function; /* As the file has it, perhaps mangled; or NULL. */
    const char *file;     /* Or NULL. */
    int line;
    const struct WlCode *caller; /* If this one was inlined into it. */
} WlCode;

typedef struct {
    guint64 address;
    const char *name;
    const char *module; /* NULL in the kernel proper. */
} WlSymbol;

/* Where an address of a thread lies. */
typedef struct {
    WlSymbol symbol;
    const char *path;   /* Of the program or library; NULL in the kernel, or if it is not known. */
    const WlCode *code; /* In that file, or NULL. */
} WlLocation;

/* Returns NUL-terminated text that the table takes over, or NULL. */
typedef char *(*WlSymbolsFetch)(gpointer data);

/* Fills in what is known. Without a name, the symbol's address is where the module's file begins.
 */
typedef void (*WlSymbolsLocate)(gpointer data, int pid, gint64 time, guint64 address,
                                WlLocation *found);

/* `fetch` is called at the first look-up, since most work needs no symbol. */
WlSymbols *wl_symbols_new(WlSymbolsFetch fetch, gpointer data);
void wl_symbols_free(WlSymbols *symbols);
/* The symbol that holds `address`, or NULL. `symbols` may be NULL. */
const WlSymbol *wl_symbols_find(WlSymbols *symbols, guint64 address);
gboolean wl_symbols_has(WlSymbols *symbols, const char *name);

/* For text that may be from another boot: `name` lay at `address`. Call before any look-up. */
void wl_symbols_set_anchor(WlSymbols *symbols, const char *name, guint64 address);
/* For a trace that knows what each process had mapped. `locate` gets the data given for `fetch`. */
void wl_symbols_set_locator(WlSymbols *symbols, WlSymbolsLocate locate);
/* Whether what lies at an address depends on the thread and the time. */
gboolean wl_symbols_may_move(const WlSymbols *symbols);
/* Like wl_symbols_find(), for any address of a thread. Name and module may each be NULL. */
WlLocation wl_symbols_locate(WlSymbols *symbols, int pid, gint64 time, guint64 address);
