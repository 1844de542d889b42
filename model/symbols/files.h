/* Finds the ELF files of a binary on this machine. One whose build id differs is never used. */
#pragma once

#include <gelf.h>
#include <glib.h>

/* Folders of programs and debug files, with colons between them. */
#define WL_SYMBOLS_VARIABLE "WAKELINE_SYMBOLS"
/* If set, debug files are also asked of the servers in $DEBUGINFOD_URLS. */
#define WL_DEBUGINFOD_VARIABLE "WAKELINE_DEBUGINFOD"

typedef struct {
    Elf *elf; /* NULL if there is none. */
    int fd;   /* Or else the image is `memory`. */
    char *memory;
} WlElf;

typedef struct {
    const char *path;
    const char *build_id; /* In hexadecimal; may be NULL. */
    guint64 inode;        /* Tells the file where there is no build id; may be 0. */
    int live_pid;         /* A process of this machine that has it mapped now, or 0. */
} WlIdentity;

/* The file with its code. */
WlElf wl_elf_find_program(const WlIdentity *identity);
/* One that has its source lines, or at least its symbols. */
WlElf wl_elf_find_debug(const WlIdentity *identity);
void wl_elf_close(WlElf *file);

gboolean wl_elf_has_section(Elf *elf, const char *name);
/* NULL if it has none. */
char *wl_elf_build_id(Elf *elf);
char *wl_format_build_id(const guint8 *id, gsize size);
/* For the kernel: its kallsyms, from perf's cache or because it is the one running; or NULL. */
char *wl_find_kallsyms(const char *build_id);
