/* From a thread's registers and a copy of its stack to the calls that it is in. x86-64 and arm64.
 */
#pragma once

#include "base/bytes.h"
#include "symbols/binary.h"

#define WL_MOST_USER_FRAMES 64
/* perf's masks of the registers that unwinding needs. */
#define WL_X86_64_REGISTERS 0xff01ffULL
#define WL_ARM64_REGISTERS 0x1ffffffffULL

/* As perf's samples carry them. */
typedef struct {
    guint64 abi, register_mask;
    const guint8 *registers, *stack;
    guint64 stack_size;
} WlUserState;

/* Reads a sample's PERF_SAMPLE_REGS_USER and PERF_SAMPLE_STACK_USER. */
WlUserState wl_scan_user_state(WlScanner *body, guint64 register_mask);

/* The binary that is mapped at `address`, and the offset into its file; or NULL. */
typedef WlBinary *(*WlFindMapping)(gpointer data, guint64 address, guint64 *offset);

/* Fills in where the thread is and then each return address, and returns their number. */
guint wl_unwind(const WlUserState *state, WlFindMapping find, gpointer data,
                guint64 addresses[WL_MOST_USER_FRAMES]);
