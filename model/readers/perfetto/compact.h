/* CompactSched: one bundle's switches and wakings, as an array for each field. */
#pragma once

#include "readers/perfetto/layouts.h"

/* As much as is known of who is on a CPU. */
typedef struct {
    int pid;
    gboolean has_name, has_priority; /* The second only if it cannot change before the switch. */
    int priority;
    char name[WL_COMM_SIZE];
} WlRunning;

typedef struct WlCompact WlCompact;

WlCompact *wl_compact_new(WlBuilder *builder, WlSpool *spool, WlLayouts *layouts);
void wl_compact_free(WlCompact *self);

/* `message` may be absent. If it is damaged, this fails and there are no events. */
gboolean wl_compact_open(WlCompact *self, const WlProtoField *message);
/* The time of the next of each; WL_TIME_MAX after the last. */
void wl_compact_peek(const WlCompact *self, WlTime *waking, WlTime *switching);
/* Whom the next switch brings in. */
int wl_compact_next_pid(const WlCompact *self);
void wl_compact_add_waking(WlCompact *self, WlQueue *queue, const WlRunning *running);
void wl_compact_add_switch(WlCompact *self, WlQueue *queue, const WlRunning *running,
                           WlRunning *next);
