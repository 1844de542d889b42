/*
 * The atrace conventions for text written to trace_marker:
 *
 *   B|pid|name   E[|pid]   S|pid|name|cookie   F|pid|name|cookie   C|pid|name|value
 */
#pragma once

#include <glib.h>

#define WL_MAX_COUNTER_DECIMALS 6

typedef struct {
    char phase;
    int pid;
    const char *name; /* Points into the text. */
    gsize name_length;
    gint64 value; /* Times ten to the power of `decimals`. */
    int decimals;
} WlMarkerText;

/* FALSE for any other text. */
gboolean wl_marker_parse(const char *text, gsize length, WlMarkerText *marker);
