/*
 * The one way to write a file. It appears whole or not at all, leaves nothing behind when the
 * program is stopped, and is no more readable than the traces that are open. Errors do not name it.
 */
#pragma once

#include <glib.h>

/* What may give way to the new file, besides an empty one. */
typedef enum {
    WL_REPLACE_SAME_KIND,     /* Nobody was asked. */
    WL_REPLACE_ALL_BUT_INPUT, /* A save dialog has asked. */
    WL_REPLACE_ALL,           /* --force */
} WlReplace;

typedef struct {
    const char *path;
    WlReplace replace;
    const char *signature; /* What files of this kind hold near their start; may be NULL. */
} WlDestination;

typedef gboolean (*WlWriteFunc)(int fd, gpointer data, GError **error);

/* A link is followed. A pipe or a device is written to as it is. */
gboolean wl_output_write(WlDestination destination, WlWriteFunc write, gpointer data,
                         GError **error);
gboolean wl_output_write_bytes(WlDestination destination, GBytes *bytes, GError **error);
/* In any case of letters. */
gboolean wl_path_has_suffix(const char *path, const char *suffix);

/* Declares a file or folder, or "-", an open input until its `owner` is removed. */
void wl_inputs_add(gconstpointer owner, const char *path);
void wl_inputs_remove(gconstpointer owner);
