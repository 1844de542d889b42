/* Translates the assembler operands of a USDT note into the kernel's fetch arguments. */
#pragma once

#include <glib.h>

/* "-4@%edi 8@16(%rsp)" becomes " arg1=%di:s32 arg2=+16(%sp):u64". Operands that the kernel cannot
 * fetch, and all on machines other than x86-64 and AArch64, are left out and counted. */
char *wl_usdt_translate_arguments(const char *operands, guint elf_machine, guint *n_left_out);
