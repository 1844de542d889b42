/* ftrace's descriptions of its binary records, as trace.dat and perf.data carry them. */
#pragma once

#include "readers/common/builder.h"

/* Every record begins with u16 type, u8 flags, u8 preempt count, i32 pid. */
#define WL_FTRACE_COMMON_SIZE 8

#define WL_FTRACE_N_RECORD_TYPES 65536

typedef struct {
    char *text;
    gboolean printable; /* libtraceevent survives it; see wl_ftrace_vet(). */
} WlFtraceFormat;

typedef struct {
    gboolean big_endian, swap;
    guint long_size;           /* The kernel's. */
    const WlEventType **types; /* By the id in records; NULL where there is none. */
    GArray *formats;           /* WlFtraceFormat by our type id */
    char *printk_formats;      /* May be NULL. */
    guint n_damaged;
} WlFtrace;

WlFtrace *wl_ftrace_new(gboolean big_endian, guint long_size);
void wl_ftrace_free(WlFtrace *ftrace);

/* Reads a u32 count of formats, each a u64 size and text. */
void wl_ftrace_add_system(WlFtrace *ftrace, WlBuilder *builder, const char *system,
                          WlScanner *scanner);
/* Reads a u32 count of systems, each a name and what wl_ftrace_add_system() reads. */
void wl_ftrace_add_systems(WlFtrace *ftrace, WlBuilder *builder, WlScanner *scanner);
/* Takes a sound format of our own, in place of any with its id. No tracker may use that type. */
void wl_ftrace_set_format(WlFtrace *ftrace, WlBuilder *builder, char *text);
/* The number after `key` on the line of `text` that describes `field`, or 0. */
guint wl_ftrace_field_attribute(const char *text, const char *field, const char *key);

/* Sets all that the record says of the event. `size` is at least WL_FTRACE_COMMON_SIZE. */
static inline void wl_ftrace_read_record(const WlFtrace *ftrace, const guint8 *record, guint32 size,
                                         WlEvent *event)
{
    event->type = ftrace->types[wl_load16(record, ftrace->swap)];
    event->flags = record[2];
    event->preempt_count = record[3];
    event->pid = (gint32)wl_load32(record + 4, ftrace->swap);
    event->record = record;
    event->size = size;
}
