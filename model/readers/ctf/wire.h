/*
 * libbabeltrace2 aborts on some damaged traces and loads plugins, so the program wakeline-ctf runs
 * it, and sends what it finds through a pipe: each message is this header and `size` bytes.
 */
#pragma once

#include <stdio.h>

#include "store/event.h"

/* Each field of a record has a slot of this size. What does not fit in one follows the slots. */
#define WL_CTF_SLOT_SIZE 8
#define WL_CTF_BUFFER_SIZE (256 << 10)

typedef enum {
    WL_CTF_TRACER,  /* "TRACER\0KERNEL\0CLOCK\0"; `time` is when the monotonic clock began. */
    WL_CTF_BUFFER,  /* Its name. Buffers and types are numbered as they come. */
    WL_CTF_TYPE,    /* "SYSTEM\0NAME\0", then for each field a digit, its kind, and "NAME\0" */
    WL_CTF_EVENT,   /* The record, and `count` bytes of call chain. `time` may be WL_NO_TIME. */
    WL_CTF_LOSS,    /* Of `count` events. */
    WL_CTF_HOLE,    /* In one CPU of one buffer, like a loss. */
    WL_CTF_WARNING, /* A sentence. */
    WL_CTF_FAILURE, /* Likewise. */
    WL_CTF_PULSE,   /* Still at work. */
    WL_CTF_END,
} WlCtfMessageKind;

#define WL_CTF_NO_CPU G_MAXUINT32

typedef struct {
    guint32 size;
    guint8 kind, preempt_count;
    guint16 flags;
    guint32 type, buffer, cpu;
    gint32 pid;
    WlTime time;
    guint64 count;
} WlCtfMessage;

static inline void wl_ctf_send(FILE *out, WlCtfMessage message, const void *bytes, gsize size)
{
    message.size = size;
    fwrite_unlocked(&message, sizeof message, 1, out);
    if (size > 0)
        fwrite_unlocked(bytes, size, 1, out);
}

static inline void wl_ctf_send_text(FILE *out, WlCtfMessageKind kind, const char *text)
{
    wl_ctf_send(out, (WlCtfMessage){.kind = kind}, text, strlen(text) + 1);
    fflush(out);
}
