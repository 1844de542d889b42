/* Track events, which programs write through Perfetto's library, and the tracks that they are on.
 */
#pragma once

#include "readers/perfetto/sequence.h"
#include "readers/slices/slices.h"

typedef struct WlTracks WlTracks;

WlTracks *wl_tracks_new(WlSlices *slices);
void wl_tracks_free(WlTracks *self);
void wl_tracks_describe(WlTracks *self, const WlProtoField *descriptor);

typedef enum {
    WL_PACKET_READ,
    WL_PACKET_UNKNOWN,    /* Of a kind that is not read. */
    WL_PACKET_INCOMPLETE, /* What it refers to was lost. */
    WL_PACKET_DAMAGED,
} WlPacketResult;

/* `time` may be NULL. `era` changes where packets of any sequence may be missing. */
WlPacketResult wl_tracks_read(WlTracks *self, const WlSequence *sequence, const WlProtoField *event,
                              const WlClockTime *time, guint32 era);
/* Finds each track's thread, now that all are described. */
void wl_tracks_finish(WlTracks *self);
