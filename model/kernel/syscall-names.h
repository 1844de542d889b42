/* The names of system calls and of their errors. */
#pragma once

#include "trace.h"

#define WL_N_SYSCALLS 512
/* Results from minus this to -1 are errors. */
#define WL_MAX_ERRNO 4095

/* A numbering of the calls. */
typedef enum {
    WL_ABI_UNKNOWN,
    WL_ABI_X86_64,
    WL_ABI_ARM64,
    WL_ABI_RISCV64,
    WL_ABI_GENERIC, /* What arm64, riscv64 and all newer machines share. */
    WL_ABI_I386,
    WL_ABI_ARM,
    WL_N_ABIS,
} WlAbi;

static inline gboolean wl_abi_is_32_bit(WlAbi abi)
{
    return abi == WL_ABI_I386 || abi == WL_ABI_ARM;
}

/* WL_N_SYSCALLS names, with WL_NO_NAME where there is no call. Owned by the trace. */
const WlName *wl_syscall_table(const WlTrace *trace, WlAbi abi);
/* Whether the call is one of `names`, which end with NULL. */
gboolean wl_syscall_is(const WlTrace *trace, WlAbi abi, gint64 number, const char *const *names);
/* "ENOENT" */
WlLabel wl_errno_name(int number);
