/* The kernel's symbols, of which a file gets those that its events refer to. */
#pragma once

#include "server/usage.h"

/* Starts zeroed. Reading them is most of the cost of a catch, so they are kept for the next. */
typedef struct {
    char *kallsyms, *modules;
    struct WlUsedSymbols *table;
    WlTime read_at;
} WlKernelSymbols;

/* `last_boot` is NULL for the events of this boot. */
void wl_kernel_symbols_save(WlKernelSymbols *self, const WlUsage *usage,
                            const WlLastBoot *last_boot, WlDatWriter *writer,
                            const WlReport *report);
void wl_kernel_symbols_clear(WlKernelSymbols *self);
