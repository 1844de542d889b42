/* The server's side of --user-stacks: it runs the unwinder, and puts its stacks into the file. */
#pragma once

#include "server/trace-file.h"

typedef struct WlUserStacks WlUserStacks;

WlUserStacks *wl_user_stacks_new(WlTraceFile *file, GError **error);
/* `command` is its pid, or 0. */
gboolean wl_user_stacks_start(WlUserStacks *self, int command, GError **error);
void wl_user_stacks_stop(WlUserStacks *self);
/* Moves those of `range` that the reader's events cover into the file, and drops earlier ones. One
 * other thread may call it while stacks are being taken. */
void wl_user_stacks_save(WlUserStacks *self, WlTraceFile *file, const WlReader *reader,
                         WlRange range);
void wl_user_stacks_free(WlUserStacks *self);
