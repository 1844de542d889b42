/* Writing part of a trace to a file, which appears whole or not at all. Errors do not name it. */
#pragma once

#include "events/event-set.h"

typedef struct {
    const WlTrace *trace;
    WlRange range;
    const WlEventSet *events; /* For CSV; NULL for all. */
} WlExcerpt;

typedef gboolean (*WlExcerptWriter)(const WlExcerpt *excerpt, int fd, WlJob *job, GError **error);

gboolean wl_excerpt_save(const WlExcerpt *excerpt, WlExcerptWriter writer, const char *path,
                         WlJob *job, GError **error);

gboolean wl_excerpt_write_dat(const WlExcerpt *excerpt, int fd, WlJob *job, GError **error);
gboolean wl_excerpt_write_chrome(const WlExcerpt *excerpt, int fd, WlJob *job, GError **error);
gboolean wl_excerpt_write_csv(const WlExcerpt *excerpt, int fd, WlJob *job, GError **error);

/* Fails, with the reason, if this trace cannot be written as a trace.dat. */
gboolean wl_excerpt_check_dat(const WlTrace *trace, GError **error);
guint64 wl_excerpt_count(const WlExcerpt *excerpt);

/* For the writers. Writes `text` and empties it, if it has reached `least` bytes. */
gboolean wl_excerpt_flush(int fd, GString *text, gsize least, WlJob *job, GError **error);
#define WL_FLUSH_SIZE (64 << 10)
/* Sets `error` and returns FALSE. */
gboolean wl_excerpt_fail_changed(GError **error);
