/*
 * JSON read from a file piece by piece. json-glib needs a whole, valid document in memory, and a
 * trace is often gigabytes long and lacks its end.
 */
#pragma once

#include "base/file.h"
#include "base/job.h"
#include "base/limits.h"

#define WL_JSON_BUFFER_SIZE WL_LIMIT(256 << 10, 256)
#define WL_JSON_END (-1)

typedef struct {
    const WlFile *file;
    WlJob *job;
    guint64 offset; /* Of what follows the buffer. */
    const char *at, *end;
    char buffer[WL_JSON_BUFFER_SIZE];
} WlJsonStream;

/* Free it with g_free(). */
WlJsonStream *wl_json_stream_new(const WlFile *file, WlJob *job);
gboolean wl_json_stream_refill(WlJsonStream *json);

/* The next character that is not blank, without taking it. A cancelled job ends the file. */
static inline int wl_json_stream_peek(WlJsonStream *json)
{
    for (; json->at < json->end || wl_json_stream_refill(json); json->at++)
        if (*json->at != ' ' && *json->at != '\n' && *json->at != '\r' && *json->at != '\t')
            return (guchar)*json->at;
    return WL_JSON_END;
}

static inline gboolean wl_json_stream_take(WlJsonStream *json, char expected)
{
    gboolean is_next = wl_json_stream_peek(json) == expected;
    json->at += is_next;
    return is_next;
}

/*
 * Appends the next value to `out`, as far as that stays within `most` bytes: a string without its
 * quotes and escapes, and anything else as it is written. All of these fail on bad syntax.
 */
gboolean wl_json_stream_value(WlJsonStream *json, GString *out, gsize most);
/*
 * Within a string, appends up to its end, when it sets `has_ended`, or to the first end of a line
 * past `enough` bytes.
 */
gboolean wl_json_stream_lines(WlJsonStream *json, GString *out, gsize enough, gboolean *has_ended);
/* Within an object, reads the next key and its colon. At the closing brace, sets `has_ended`. */
gboolean wl_json_stream_key(WlJsonStream *json, GString *key, gboolean *has_ended);
/* After bad syntax, goes on to what may be the next object in a list. */
gboolean wl_json_stream_find_object(WlJsonStream *json);
