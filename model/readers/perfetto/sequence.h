/* What one writer has said once, for its later packets to refer to. */
#pragma once

#include "readers/perfetto/clocks.h"
#include "readers/perfetto/wire.h"

/* By their numbers in InternedData. */
typedef enum {
    WL_INTERNED_CATEGORY = 1,
    WL_INTERNED_EVENT_NAME = 2,
    WL_INTERNED_ANNOTATION_NAME = 3,
    WL_INTERNED_FUNCTION = 5,
    WL_INTERNED_FRAME = 6,
    WL_INTERNED_CALLSTACK = 7,
    WL_INTERNED_PATH_PART = 17,
    WL_INTERNED_MAPPING = 19,
    WL_INTERNED_KERNEL_SYMBOL = 26,
    WL_INTERNED_ANNOTATION_TEXT = 29,
    WL_INTERNED_TASK = 48,
    WL_INTERNED_EXECUTION = 49,
    WL_INTERNED_TIMEBASE = 50,
} WlInternedKind;

typedef struct {
    guint64 id;
    WlInternedKind kind;
    WlProtoField message;
    gconstpointer made; /* For keeping what was made of it. */
} WlInterned;

typedef struct {
    GHashTable *interned;
    GBytes *defaults; /* A TracePacketDefaults, or NULL. */
    guint32 clock;    /* The defaults'. */
    GArray *private_clocks;
    gboolean is_valid; /* Nothing that later packets need is known to be lost. */
    gboolean has_kernel_events;
    guint32 n_losses, n_clearings;
} WlSequence;

WlSequence *wl_sequence_new(void);
void wl_sequence_free(WlSequence *self);
void wl_sequence_clear(WlSequence *self);

void wl_sequence_intern(WlSequence *self, const WlProtoField *interned_data);
/* NULL, or an absent field, if there is none. */
WlInterned *wl_sequence_find(const WlSequence *self, WlInternedKind kind, guint64 id);
WlProtoField wl_sequence_message(const WlSequence *self, WlInternedKind kind, guint64 id);
WlProtoField wl_sequence_text(const WlSequence *self, WlInternedKind kind, guint64 id);

void wl_sequence_set_defaults(WlSequence *self, const WlProtoField *defaults);
WlProtoField wl_sequence_default(const WlSequence *self, guint32 number);

/* `era` changes where packets of any sequence may be missing. */
void wl_sequence_take_snapshot(WlSequence *self, WlClocks *clocks, guint32 era,
                               const WlProtoField *snapshot);
/* Call once for each time stamp, which may count from the last. Fails for an unknown clock. */
gboolean wl_sequence_time(WlSequence *self, guint32 clock, guint64 stamp, guint32 era,
                          WlClockTime *time);
