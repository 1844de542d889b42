/*
 * Room on disk for the columns that do not fit in memory: one nameless file, mapped whole.
 *
 * The kernel keeps as much of it in memory as it can spare. Disk space is reserved before it is
 * handed out, so a full disk is an error here and not a signal later. Like the memory that it
 * stands in for, it belongs to the whole process. Any thread may call these.
 */
#pragma once

#include <glib.h>

/* Until this is called nothing is spilled, so the recorder never writes such a file. */
void wl_spill_allow(void);
/* Whether `size` more bytes had better not be in memory. */
gboolean wl_spill_is_due(gsize size);

/* NULL if there is no room. A block that `replaces` another may overdraw. */
gpointer wl_spill_take(gsize size, gboolean replaces);
gboolean wl_spill_holds(gconstpointer block);
/* Fails, changing nothing, if the block would have to move. It may overdraw. */
gboolean wl_spill_resize(gpointer block, gsize old_size, gsize new_size);
void wl_spill_give_back(gpointer block, gsize size);

/*
 * A large block may not fit in memory any more, so it grows even into the room that is meant to
 * stay free. This says, once, that one did, and that the work had better stop.
 */
gboolean wl_spill_was_overdrawn(void);
guint64 wl_spill_size(void);
/* How much more it may take. */
guint64 wl_spill_room(void);
/* Why the temporary folder last refused a block: an errno, ENOMEM if it is in memory, or 0. */
int wl_spill_failure(void);
