/* The regular files of a zip or tar archive, one after another, within the limits. */
#pragma once

#include "base/file.h"
#include "base/job.h"

typedef struct WlEntries WlEntries;

gboolean wl_entries_recognise(const guint8 *head, gsize size);
/* `packed_size` is that of the file as it was sent, which bounds what may be unpacked. */
WlEntries *wl_entries_new(const WlFile *archive, guint64 packed_size, WlJob *job);
void wl_entries_free(WlEntries *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlEntries, wl_entries_free)

/* The next one's name, or NULL. It is relative, and has no "." or ".." in it. */
const char *wl_entries_next(WlEntries *self);
/* As its header gives it. */
guint64 wl_entries_size(const WlEntries *self);
/* These two read on in that file. They stop at its end, at damage and at a failure. */
gsize wl_entries_read(WlEntries *self, void *buffer, gsize size);
void wl_entries_copy(WlEntries *self, WlFile *copy);
/* Counts what a file of the archive unpacked to in its turn. */
void wl_entries_charge(WlEntries *self, guint64 size);
/* Takes `error`, and ends the walk. */
void wl_entries_fail(WlEntries *self, GError *error);

/* What libarchive said of the first damage, or NULL. */
const char *wl_entries_damage(const WlEntries *self);
/* Reports a limit, a failure to write and cancellation. */
gboolean wl_entries_check(WlEntries *self, GError **error);
