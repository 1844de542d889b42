/* A span's arguments and result in words. */
#pragma once

#include "kernel/spans.h"

/* "dfd=0xffffff9c flags=0", from the event that entered or left it; NULL if there are none. */
char *wl_span_fields(WlDecoder *decoder, WlEventRef ref);
/* "3", or "-2 (ENOENT)", from a system call's exit; NULL if it has no result. */
char *wl_syscall_result(WlDecoder *decoder, WlEventRef exit);
