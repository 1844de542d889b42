/*
 * Names for the numbers in raw system call events.
 *
 * A 64-bit kernel also runs 32-bit programs, whose calls have other numbers, and its events do not
 * say which kind made them. An argument of over 32 bits settles it. Otherwise the calls that the
 * same program made around it are examined, and if they leave a doubt the number stays a number.
 */
#pragma once

#include "kernel/pass.h"

/* Owned by the trace. */
typedef struct WlRawSyscalls WlRawSyscalls;

const WlRawSyscalls *wl_raw_syscalls(const WlTrace *trace);
/* For the entry or exit that `pass` read last: "openat", or else "syscall_257". */
WlName wl_raw_syscall_name(const WlRawSyscalls *self, WlPass *pass, gint64 number);
/* Whether the call replaces the program. It may then leave by another number than it entered. */
gboolean wl_syscall_execs(const WlTrace *trace, WlName name);
