/* Takes pages out of the kernel's per-CPU buffers and hands them to the writer.
 *
 * Reading goes in rounds, each of which empties every CPU. Whatever happened up to the newest page
 * of one round has therefore been read by the end of the next: that time is the horizon, up to
 * which the CPUs can be merged in order. */
#pragma once

#include "server/usage.h"

typedef enum {
    WL_READ_SAVE,           /* every page goes to the writer */
    WL_READ_SAVE_AND_WATCH, /* and waits in `unwatched` too */
    WL_READ_RING,           /* pages wait in `unwatched`, and the latest are saved at the end */
} WlReadMode;

typedef struct WlReader WlReader;

/* A ring keeps `ring_kb` for each CPU besides the unwatched pages, so nothing leaves it before it
 * has been looked at. */
WlReader *wl_reader_new(WlFormats *formats, WlDatBuffer *buffer, WlReadMode mode, guint64 ring_kb,
                        GError **error);
void wl_reader_free(WlReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlReader, wl_reader_free)

guint wl_reader_get_n_cpus(const WlReader *reader);

/* Becomes readable as that CPU's buffer fills; -1 for a CPU without one. */
int wl_reader_get_fd(const WlReader *reader, guint cpu);

/* One round. Fails if a buffer cannot be read or the disk is full; what was read is kept. */
gboolean wl_reader_read(WlReader *reader, guint *n_pages, GError **error);
guint64 wl_reader_get_horizon(const WlReader *reader);
/* Whether the last round found a buffer more than half full. */
gboolean wl_reader_is_late(const WlReader *reader);

/* The oldest page that has not been watched yet, or NULL; and the end of that. */
void *wl_reader_peek_unwatched(WlReader *reader, guint cpu);
void wl_reader_mark_watched(WlReader *reader, guint index, guint n_events);

/* Drops the oldest watched pages. Those from `keep_from_ns` on do not count against the ring's
 * size, up to a limit: a wait is certain only if every CPU's events cover all of it. */
void wl_reader_trim_rings(WlReader *reader, guint64 keep_from_ns);

/* Whether those pages come near that limit. */
gboolean wl_reader_is_crowded(const WlReader *reader, guint64 keep_from_ns);

/* Takes the events up to `until_ns` out of the ring. They must have been watched. The result reads
 * nothing, and may go to another thread. Where rings have wrapped, it begins when all CPUs have
 * events, if that is before `needed_from_ns`. */
WlReader *wl_reader_split(WlReader *reader, guint64 needed_from_ns, guint64 until_ns);
/* For such a part: the memory that it holds, wl_reader_finish(), and the events that the kernel
 * could not store since the part before. */
guint64 wl_reader_get_size(const WlReader *part);
void wl_reader_finish_part(WlReader *part, WlDatBuffer *buffer, WlUsage *usage);
guint64 wl_reader_count_dropped(const WlReader *part, guint cpu);

/* The last round, which reads up to one whole buffer from each CPU. */
gboolean wl_reader_read_to_end(WlReader *reader, GError **error);

/* Saves the ring, if any, and moves what the saved events refer to into `usage`. */
void wl_reader_finish(WlReader *reader, WlUsage *usage);

/* Events that have left our ring for newer ones. */
guint64 wl_reader_count_evicted(const WlReader *reader, guint cpu);
/* When the first saved page of that CPU begins; G_MAXUINT64 if there is none. */
guint64 wl_reader_get_first_time(const WlReader *reader, guint cpu);
