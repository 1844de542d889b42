/* The running kernel's event formats and page layout. A format is parsed when first met, and only
 * those go into the file. */
#pragma once

#include "kernel/kernel.h"
#include "server/last-boot.h"

#include "dat-writer/dat-writer.h"
#include <event-parse.h>
#include <kbuffer.h>
#include <string.h>

typedef struct {
    char *system, *text;
    struct tep_event *event; /* NULL if libtraceevent cannot parse it */
    GArray *address_offsets; /* guint: fields that may hold the address of kernel code */
    guint address_array;     /* where such addresses begin that run to the record's end, or 0 */
    const struct tep_format_field *prev_pid, *prev_comm; /* of sched_switch only */
    const struct tep_format_field *woken_pid;            /* of sched_wakeup only */
} WlFormat;

typedef struct {
    char *dir;
    WlLastBoot *last_boot; /* NULL if the buffer's events are of this boot */
    guint page_size;
    guint long_size; /* the kernel's, which may exceed ours */
    struct tep_handle *tep;

    GMutex lock;
    WlFormat **known, **parsed; /* by id */
    gboolean knows_all;
    guint16 blk_id; /* 0 unless the blk tracer runs */
} WlFormats;

/* `events` are the "system/name" that are likely to occur. */
WlFormats *wl_formats_new(const char *buffer_dir, const GPtrArray *events);
void wl_formats_free(WlFormats *formats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlFormats, wl_formats_free)

/* The format of a record, or NULL if the kernel has none. Safe from any thread. */
const WlFormat *wl_formats_get(WlFormats *formats, const void *record);
const WlFormat *wl_formats_get_by_name(WlFormats *formats, const char *event);
/* For an event of our own, "system/name". `rest` follows the common fields. Returns its id. */
guint16 wl_formats_invent(WlFormats *formats, const char *event, const char *rest);

struct kbuffer *wl_formats_new_page_walker(const WlFormats *formats);
void wl_formats_save(WlFormats *formats, WlDatWriter *writer);

/* Numbers of 1, 2, 4 or 8 bytes, in this machine's order, at any alignment. */
static inline guint64 wl_load_number(const void *at, guint size)
{
    guint64 value = 0;
    if (size == 8) {
        memcpy(&value, at, 8);
    } else if (size == 4) {
        guint32 word;
        memcpy(&word, at, 4);
        value = word;
    } else if (size == 2) {
        guint16 half;
        memcpy(&half, at, 2);
        value = half;
    } else if (size == 1) {
        value = *(const guint8 *)at;
    }
    return value;
}

void wl_store_number(void *at, guint size, guint64 value);

static inline guint64 wl_load_field(const void *record, const struct tep_format_field *field)
{
    return wl_load_number((const guint8 *)record + field->offset, field->size);
}

#define WL_IN_HARD_IRQ 0x08
#define WL_IN_INTERRUPT 0x58 /* hard, soft or non-maskable */

static inline guint wl_record_flags(const void *record)
{
    return ((const guint8 *)record)[2];
}

/* The thread that was running: common_pid has had this place in every kernel. */
static inline int wl_record_pid(const void *record)
{
    return (int)wl_load_number((const guint8 *)record + 4, 4);
}
