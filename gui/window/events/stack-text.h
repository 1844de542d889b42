/* The stacks that belong to an event, as a line for each frame. */
#pragma once

#include "events/decoder.h"

/* Appends to each; `user` gets only what ftrace recorded as a stack of user space. */
void wl_stack_text_of(const WlTrace *trace, WlDecoder *decoder, WlEventRef ref, GString *stack,
                      GString *user);
