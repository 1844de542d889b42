/* The server's side of --user-stacks: it runs the unwinder, and puts its stacks into the file. */
#pragma once

#include "server/trace-file.h"

typedef struct WlUserStacks WlUserStacks;

WlUserStacks *wl_user_stacks_new(WlTraceFile *file, GError **error);
/* `command` is its pid, or 0. */
gboolean wl_user_stacks_start(WlUserStacks *self, int command, GError **error);
void wl_user_stacks_stop(WlUserStacks *self);
/* Keeps those from the time that the reader's events cover. */
void wl_user_stacks_save(WlUserStacks *self, const WlReader *reader);
void wl_user_stacks_free(WlUserStacks *self);
