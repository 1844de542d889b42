/* Writes trace.dat version 7, compressed with zstd.
 *
 * The format wants each CPU's data in one piece, while a recording delivers all CPUs at once. So
 * pages are compressed as they come and parked in a scratch file, and the trace is written at the
 * end, front to back with no seek: the output may be a pipe. The metadata comes first, so a file
 * that was cut short still describes the data that it has. */
#pragma once

#include <glib.h>

typedef struct WlDatWriter WlDatWriter;
typedef struct WlDatBuffer WlDatBuffer;

/* Describes the traced machine, which need not be this one. */
typedef struct {
    gboolean big_endian;
    guint long_size; /* of user space, in bytes */
    guint page_size;
} WlDatLayout;

/* Each is the text of the kernel file of that name. One that is never set is written empty. */
typedef enum {
    WL_DAT_HEADER_PAGE,
    WL_DAT_HEADER_EVENT,
    WL_DAT_KALLSYMS,
    WL_DAT_PRINTK_FORMATS,
    WL_DAT_SAVED_CMDLINES,
    WL_DAT_N_BLOBS,
} WlDatBlob;

/* Options whose payload is text with its NUL. */
enum {
    WL_DAT_OPTION_CPU_STATS = 2,
    WL_DAT_OPTION_TRACE_CLOCK = 4,
    WL_DAT_OPTION_UNAME = 5,
    WL_DAT_OPTION_VERSION = 9,
    WL_DAT_OPTION_TGIDS = 0x5701,    /* Wakeline's own: lines of "thread-id process-id" */
    WL_DAT_OPTION_SETTINGS = 0x5702, /* Likewise: see store/settings.h */
};

/* `scratch_fd` is an empty, unlinked file that stays the caller's; with -1 all is kept in memory.
 */
WlDatWriter *wl_dat_writer_new(const WlDatLayout *layout, int scratch_fd);
void wl_dat_writer_free(WlDatWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlDatWriter, wl_dat_writer_free)

/* Sets aside room on the scratch file's disk, so that the trace can still be finished there once
 * the disk has filled up. Call it before the first append. */
void wl_dat_writer_reserve(WlDatWriter *writer, guint64 bytes);

void wl_dat_writer_set_blob(WlDatWriter *writer, WlDatBlob blob, const char *text, gsize size);
void wl_dat_writer_add_format(WlDatWriter *writer, const char *system, const char *text,
                              gsize size);

/* The payload is copied as it is, so it must be in the layout's byte order. The writer itself adds
 * the options that locate sections and buffers, and the CPU count. */
void wl_dat_writer_add_option(WlDatWriter *writer, guint16 id, const void *payload, gsize size);

/* The top-level buffer is named "". The writer owns the result. */
WlDatBuffer *wl_dat_writer_add_buffer(WlDatWriter *writer, const char *name, const char *clock,
                                      guint page_size, guint n_cpus);

/* A buffer that holds the kernel's text instead of pages. Append to its CPU 0, in any sizes. */
WlDatBuffer *wl_dat_writer_add_text_buffer(WlDatWriter *writer, const char *name, const char *clock,
                                           guint n_cpus);

/* Adds whole pages. Different CPUs may be appended to from different threads. Failure means that
 * the scratch file takes no more: the pages are kept in memory, and the caller should finish soon.
 */
gboolean wl_dat_buffer_append(WlDatBuffer *buffer, guint cpu, const void *pages, gsize size,
                              GError **error);

/* The compressed size of the pages so far. Not while another thread appends. */
guint64 wl_dat_writer_get_data_size(const WlDatWriter *writer);

/* Writes the whole file to `fd`, once. The error does not name the file. */
gboolean wl_dat_writer_finish(WlDatWriter *writer, int fd, GError **error);
