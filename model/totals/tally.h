/* How often each of some texts was met. Starts zeroed. */
#pragma once

#include <glib.h>

typedef struct {
    GHashTable *counts;
} WlTally;

void wl_tally_clear(WlTally *tally);
/* `text` must outlast the tally. */
void wl_tally_add(WlTally *tally, const char *text);
void wl_tally_add_all(WlTally *tally, const WlTally *other);
/* The commonest few, as "vfs_read (12), vfs_write (3), …"; NULL if there are none. */
char *wl_tally_text(const WlTally *tally);
