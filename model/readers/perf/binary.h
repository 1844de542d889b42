/* The symbols of a file that a process had mapped, if that very file is on this machine. */
#pragma once

#include <glib.h>

typedef struct {
    char *path;
    const char *module; /* Its base name. */
    char *build_id;     /* In hexadecimal; may be NULL. */
    guint64 inode;      /* Tells the file where there is no build id; may be 0. */
    gsize loaded;
    GArray *segments, *symbols;
    GStringChunk *names;
} WlBinary;

WlBinary *wl_binary_new(const char *path);
void wl_binary_free(WlBinary *binary);
void wl_binary_set_build_id(WlBinary *binary, const guint8 *id, gsize size);
/* The function at an offset into the file, or NULL. Reads the file at first use. Thread-safe. */
const char *wl_binary_find(WlBinary *binary, guint64 offset);
/* For the kernel: its kallsyms, from perf's cache or because it is the one running; or NULL. */
char *wl_binary_read_kallsyms(const WlBinary *binary);
