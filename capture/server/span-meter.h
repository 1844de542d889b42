/* Pairs the markers that begin and end the spans of one name, while recording. */
#pragma once

#include "server/meter.h"

typedef struct WlSpanMeter WlSpanMeter;

/* `pattern` is a name, in which * and ? are wildcards. */
WlSpanMeter *wl_span_meter_new(const char *pattern);
void wl_span_meter_free(WlSpanMeter *self);

/* Returns whether this marker ends such a span. That gets the thread that began it, but no name. */
gboolean wl_span_meter_add(WlSpanMeter *self, const WlLiveEvent *marker, const char *text,
                           gsize length, WlMeasured *ended);
/* The first start from `since_ns` on of those that are open, or G_MAXUINT64. */
guint64 wl_span_meter_get_oldest(const WlSpanMeter *self, guint64 since_ns);
