/* The stacks that belong to an event, as a line for each frame. */
#pragma once

#include "events/decoder.h"

/* Appends the frames of user space to `user`, and the rest to `stack`. */
void wl_stack_text_of(const WlTrace *trace, WlDecoder *decoder, WlEventRef ref, GString *stack,
                      GString *user);
