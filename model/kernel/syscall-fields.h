/* The registers in the system call event that a pass read last. */
#pragma once

#include "kernel/pass.h"

#define WL_N_SYSCALL_ARGUMENTS 6

/* A raw entry has all six, so those that the call does not take are left over from earlier. */
typedef struct {
    guint64 values[WL_N_SYSCALL_ARGUMENTS]; /* Zero where the event has none. */
    gboolean is_wide; /* One has over 32 bits, which no 32-bit program can bring about. */
} WlSyscallArguments;

WlSyscallArguments wl_syscall_read_arguments(WlPass *pass);
gboolean wl_syscall_read_result(WlPass *pass, gint64 *result);
