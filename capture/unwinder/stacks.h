/* The stacks taken so far, as places in files; and their text, which is made at the end. */
#pragma once

#include "unwinder/unwinder.h"

#include "symbols/binary.h"

typedef struct WlStacks WlStacks;

typedef struct {
    WlBinary *binary; /* NULL in the kernel. */
    guint64 offset;   /* Into its file; or the kernel's address. */
} WlPlace;

/* When full, a flight recorder's drops the oldest, and any other refuses more. */
WlStacks *wl_stacks_new(gboolean is_flight);
/* `head` has no text yet. */
gboolean wl_stacks_add(WlStacks *self, const WlStackMessage *head, const WlPlace *places,
                       guint count);
/* Takes out the oldest in `range`, and drops those before. Returns the size to send, or 0 when none
 * is left. */
gsize wl_stacks_take(WlStacks *self, WlRange range, WlSymbols *kernel, WlStackMessage *message);
