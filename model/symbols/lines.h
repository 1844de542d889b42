/* Source lines and inlined calls, from DWARF. For one thread at a time. */
#pragma once

#include <elfutils/libdw.h>

#include "base/symbols.h"

typedef struct WlSourceLines WlSourceLines;

/* NULL if the file has no DWARF. It must stay open. */
WlSourceLines *wl_source_lines_new(Elf *elf);
void wl_source_lines_free(WlSourceLines *lines);
Dwarf *wl_source_lines_dwarf(const WlSourceLines *lines);
/* Appends a WlCode for each inlined function, innermost first, and then for the one that holds
 * them. */
void wl_source_lines_find(WlSourceLines *lines, guint64 address, GArray *codes);
