/* Fields and text of stored events, read from the file on demand. One decoder per thread. */
#pragma once

#include "events/order.h"

typedef struct WlDecoder WlDecoder;

WlDecoder *wl_decoder_new(const WlTrace *trace);
void wl_decoder_free(WlDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlDecoder, wl_decoder_free)

/*
 * The record is valid until the next call. If the file has changed since it was loaded, returns
 * FALSE and leaves the record empty; time, type, CPU and pid are set either way.
 */
gboolean wl_decoder_read(WlDecoder *decoder, WlEventRef ref, WlEvent *event);
/* What the event last read says, printable, perhaps on several lines. Valid until the next call. */
const char *wl_decoder_text(WlDecoder *decoder, const WlEvent *event);
