#pragma once

#include "store/event.h"

/* Reads the meaning of prev_state from sched_switch's print format. NULL if it is not there. */
WlStateBits *wl_state_bits_parse(const char *print_format);
