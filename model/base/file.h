/* A trace file, read with pread: a mapped file that shrinks would kill the process. */
#pragma once

#include <glib.h>

typedef struct {
    int fd;
    guint64 size;
} WlFile;

/* "-" is standard input. What cannot seek is first copied to a nameless temporary file. */
WlFile *wl_file_open(const char *path, GError **error);
/* An empty nameless temporary file, to be filled with wl_file_append(). */
WlFile *wl_file_new_temporary(GError **error);
gboolean wl_file_append(WlFile *file, const void *bytes, gsize size, GError **error);
void wl_file_free(WlFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlFile, wl_file_free)

const char *wl_temporary_folder(void);

/* Returns how many bytes could be read. Thread-safe. */
gsize wl_file_read(const WlFile *file, guint64 offset, void *buffer, gsize size);

gboolean wl_write_all(int fd, const void *bytes, gsize size, GError **error);
