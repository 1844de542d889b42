/* Writing part of a trace to a file, which tells nothing of the rest. Errors do not name it. */
#pragma once

#include "base/output.h"
#include "filter/listing.h"

typedef struct {
    const WlTrace *trace;
    WlRange range;
    const WlListing *listing; /* What CSV holds, in place of those two. */
} WlExcerpt;

typedef gboolean (*WlExcerptWriter)(const WlExcerpt *excerpt, int fd, WlJob *job, GError **error);

gboolean wl_excerpt_save(const WlExcerpt *excerpt, WlExcerptWriter writer, const char *path,
                         WlReplace replace, WlJob *job, GError **error);

gboolean wl_excerpt_write_dat(const WlExcerpt *excerpt, int fd, WlJob *job, GError **error);
gboolean wl_excerpt_write_chrome(const WlExcerpt *excerpt, int fd, WlJob *job, GError **error);
gboolean wl_excerpt_write_csv(const WlExcerpt *excerpt, int fd, WlJob *job, GError **error);

/*
 * Appends up to `count` events from line `first`, in a format of event-lines.h. With several
 * traces, each line starts with its file's name. Unless `fd` is negative, `out` is flushed to it on
 * the way.
 */
gboolean wl_excerpt_list(const WlListing *listing, guint64 first, guint64 count, const char *format,
                         GString *out, int fd, WlJob *job, GError **error);

/* Fails, with the reason, if this trace cannot be written as a trace.dat. */
gboolean wl_excerpt_check_dat(const WlTrace *trace, GError **error);
guint64 wl_excerpt_count(const WlExcerpt *excerpt);

/* For the writers. Writes `text` and empties it, if it has reached `least` bytes. */
gboolean wl_excerpt_flush(int fd, GString *text, gsize least, WlJob *job, GError **error);
#define WL_FLUSH_SIZE (64 << 10)
#define WL_EVENTS_PER_REPORT 1024
/* The name that `task` had at `time`; NULL without a task, or if only later events name it. */
const char *wl_excerpt_task_name(const WlExcerpt *excerpt, const WlTask *task, WlTime time);
/* Sets `error` and returns FALSE. */
gboolean wl_excerpt_fail_changed(GError **error);
