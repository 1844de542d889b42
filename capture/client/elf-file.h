/* Finds places to probe in a program or library. The kernel wants offsets in the file, which hold
 * wherever the file is loaded. */
#pragma once

#include "common/text.h"

typedef struct WlElfFile WlElfFile;

/* One place where a USDT probe fires. */
typedef struct {
    guint64 offset;
    guint64 semaphore; /* the offset of the counter that turns the probe on, or 0 */
    char *arguments;   /* assembler operands, such as "-4@%edi 8@16(%rsp)" */
} WlUsdtSite;

/* `fd` stays the caller's, and `path` is for messages. */
WlElfFile *wl_elf_file_new(int fd, const char *path, GError **error);
void wl_elf_file_free(WlElfFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlElfFile, wl_elf_file_free)

guint wl_elf_file_get_machine(const WlElfFile *file);

/* The guint64 offsets of all functions of that name: static ones and versions may be several. */
GArray *wl_elf_file_find_function(WlElfFile *file, const char *name, GError **error);

/* The WlUsdtSite of "PROVIDER:NAME" or "NAME". */
GArray *wl_elf_file_find_usdt(WlElfFile *file, const char *name, GError **error);
