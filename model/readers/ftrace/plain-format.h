/*
 * Most formats only put whole fields into fixed text. Printing those directly gives the same text
 * as libtraceevent, several times as fast.
 */
#pragma once

#include <event-parse.h>

#include "store/event.h"

typedef struct WlPlainFormat WlPlainFormat;

/* NULL unless the format is that plain. `parsed` must outlive it. */
WlPlainFormat *wl_plain_format_new(const WlEventType *type, const struct tep_event *parsed);
void wl_plain_format_free(WlPlainFormat *self);
/* Fails, adding nothing, if the record is too short. */
gboolean wl_plain_format_print(const WlPlainFormat *self, const WlEvent *event, GString *text);
