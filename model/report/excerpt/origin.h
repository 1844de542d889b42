/* What a cut takes over from a trace.dat. Apart, since reader and writer name things alike. */
#pragma once

#include "trace.h"

typedef struct {
    gboolean big_endian;
    guint user_long_size, long_size, page_size;
    const char *clock; /* Of the corrected times. */
    GString *header_page, *header_event, *kallsyms, *printk_formats;
} WlOrigin;

/* The trace has passed wl_excerpt_check_dat(). */
void wl_origin_read(WlOrigin *origin, const WlTrace *trace);
void wl_origin_clear(WlOrigin *origin);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlOrigin, wl_origin_clear)

guint wl_origin_page_size(const WlStream *stream);
/* The options that name processes, guests and the recording; NULL past the last. */
const char *wl_origin_thread_option(const WlTrace *trace, guint index, guint *id, gsize *size);
/* NULL if the file has none for the type. */
const char *wl_origin_format(const WlTrace *trace, const WlEventType *type);
