/* Making records of the messages in which Perfetto holds the kernel's events. */
#pragma once

#include "readers/perfetto/sequence.h"
#include "readers/spool/spool.h"

/*
 * Kinds of field: i, u, l and L are signed and unsigned numbers of 32 and 64 bits, p is shown in
 * hexadecimal, and a is an array. s is text, c a task's name, and m the text of the whole event.
 * d is a device. Perfetto hides the kernel's addresses behind small numbers: f is that of a
 * function, and h that of an object.
 */
typedef struct WlLayouts WlLayouts;

WlLayouts *wl_layouts_new(WlSpool *spool);
void wl_layouts_free(WlLayouts *self);
/* Takes a GenericEventDescriptor. */
void wl_layouts_describe(WlLayouts *self, const WlProtoField *descriptor);
/* The numbers of objects mean something else from here on. */
void wl_layouts_begin_bundle(WlLayouts *self, const WlSequence *sequence);

typedef struct {
    const char *text; /* Follows the record; NULL if the fields describe the event. */
    gsize length;
} WlEventText;

/* Sets the event's type and record, which last until the next call. Fails on damage. */
gboolean wl_layouts_read(WlLayouts *self, const WlProtoField *message, WlEvent *event,
                         WlEventText *text);

/* Takes `type`, and keeps the meaning of its prev_state up to date. */
WlEventType *wl_layouts_add_switch_type(WlLayouts *self, WlEventType *type);
void wl_layouts_note_state(WlLayouts *self, guint64 state);
void wl_layouts_set_release(WlLayouts *self, const char *release);
