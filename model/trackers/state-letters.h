/* The state in which sched_switch says that a task left the CPU. */
#pragma once

#include "store/event.h"
#include "task.h"

/* "R+", "S", "D|K" and so on. */
WlState wl_state_from_letters(const char *letters, gsize length);
/* `meaning` may be NULL for that of Linux 4.14 and later. */
WlState wl_state_from_bits(const WlStateBits *meaning, guint64 bits);
