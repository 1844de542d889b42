/*
 * What prev_state's bits mean in a file that gives the number without the kernel's format.
 *
 * Before Linux 4.14, and in LTTng for a while after, the number is the task's raw state, which
 * gives itself away by high or combined bits. A spool holds events back for thousands more, so the
 * guess has settled before the first is interpreted.
 */
#pragma once

#include "store/event.h"

/* Starts zeroed. */
typedef struct {
    guint kernel;      /* Major * 1000 + minor, or 0 if unknown. */
    guint64 lone_bits; /* Those seen by themselves. */
    gboolean combined;
} WlStateGuess;

/* Takes one more value into account, and updates `bits`. */
void wl_state_guess_add(WlStateGuess *guess, guint64 value, WlStateBits *bits);
