/*
 * The format-neutral view of an event: a type that describes fields, and a record that holds them.
 *
 * Binary formats hand over their records as they are. Other readers lay one out, usually as
 * WL_FIELD_DYNAMIC_TEXT fields that point into a line. Names of types and fields are ftrace's,
 * and priorities are in the kernel's numbering, whatever the file calls them.
 */
#pragma once

#include "base/bytes.h"
#include "base/units.h"

typedef enum {
    WL_FIELD_UNSIGNED, /* Numbers are 1, 2, 4 or 8 bytes. */
    WL_FIELD_SIGNED,
    WL_FIELD_POINTER,
    WL_FIELD_TEXT,         /* In place, up to a NUL. A size of 0 reaches the end of the record. */
    WL_FIELD_ARRAY,        /* Likewise, of unsigned elements. */
    WL_FIELD_DYNAMIC_TEXT, /* Four bytes, length << 16 | offset, say where the value lies. */
    WL_FIELD_DYNAMIC_ARRAY,
} WlFieldKind;

typedef struct {
    char *name;
    WlFieldKind kind;
    guint32 offset, size;
    guint8 element_size; /* Of arrays. */
    gboolean relative;   /* A dynamic offset counts from the end of this field. */
} WlField;

/* What the bits of sched_switch's prev_state mean in one kernel. */
typedef struct {
    char letters[32]; /* By bit; 0 where the bit has none. */
    guint64 preempted;
} WlStateBits;

/* The form of the call chain that the events of a type carry. events/stack.h reads both. */
typedef enum {
    WL_CHAIN_NONE,
    WL_CHAIN_ADDRESSES, /* 64 bits each, in our byte order. */
    WL_CHAIN_LINES,     /* "NAME\tMODULE\n"; the module of user code is a path. */
} WlChainForm;

typedef struct {
    guint16 id; /* Dense within a trace. */
    char *system, *name;
    GArray *fields;           /* WlField, without the common ones. */
    gboolean swap;            /* Its records are in the other byte order. */
    WlStateBits *state_bits;  /* Where prev_state is a number; NULL means Linux 4.14's. */
    const char *print_format; /* ftrace's, owned by the reader; may be NULL. */
    WlChainForm chain_form;
    guint64 count;
} WlEventType;

/* Bits of ftrace's common_flags, and one of ours. */
typedef enum {
    WL_FLAG_IRQS_OFF = 0x01,
    WL_FLAG_LAZY_RESCHED = 0x02,
    WL_FLAG_NEED_RESCHED = 0x04,
    WL_FLAG_HARDIRQ = 0x08,
    WL_FLAG_SOFTIRQ = 0x10,
    WL_FLAG_PREEMPT_RESCHED = 0x20,
    WL_FLAG_NMI = 0x40,
    WL_FLAG_BH_OFF = 0x80,
    WL_FLAG_ABSENT = 0x100, /* The file has no flags for this event. */
} WlEventFlags;

#define WL_NO_PID (-1)

typedef struct {
    WlTime time;
    const WlEventType *type;
    int cpu, pid;
    guint16 flags;
    guint8 preempt_count;
    const guint8 *record;
    guint32 size;
    guint32 chain_size;
    const guint8 *chain;
} WlEvent;

WlEventType *wl_event_type_new(const char *system, const char *name);
void wl_event_type_free(WlEventType *type);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlEventType, wl_event_type_free)
const WlField *wl_event_type_find_field(const WlEventType *type, const char *name);

static inline gboolean wl_field_is_number(const WlField *field)
{
    return field->kind <= WL_FIELD_POINTER;
}

static inline gboolean wl_field_is_text(const WlField *field)
{
    return field->kind == WL_FIELD_TEXT || field->kind == WL_FIELD_DYNAMIC_TEXT;
}

/* All accessors fail when `field` is NULL or lies outside the record. */

/* The bytes of a field's value; for text, without any NUL. */
const guint8 *wl_event_bytes(const WlEvent *event, const WlField *field, gsize *size);
gboolean wl_event_parse_number(const WlEvent *event, const WlField *field, gint64 *value);

/* Text counts when it is a decimal or 0x number. */
static inline gboolean wl_event_number(const WlEvent *event, const WlField *field, gint64 *value)
{
    if (!field || !wl_field_is_number(field))
        return wl_event_parse_number(event, field, value);
    if (field->offset + field->size > event->size)
        return FALSE;
    guint64 bits = wl_load(event->record + field->offset, field->size, event->type->swap);
    guint unused = field->kind == WL_FIELD_SIGNED ? 64 - 8 * field->size : 0;
    *value = (gint64)(bits << unused) >> unused;
    return TRUE;
}

/* A field's raw value as printable text: decimal, hexadecimal for pointers, [1, 2] for arrays. */
void wl_event_append_field(const WlEvent *event, const WlField *field, GString *out);
/* "name=value name=value" */
void wl_event_append_fields(const WlEvent *event, GString *out);
/* Five letters as in ftrace's own text, "dNh2."; empty when the file has no flags. */
WlLabel wl_event_flags_text(const WlEvent *event);
