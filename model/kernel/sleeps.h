/* What a task slept for: by its kernel stack, else by its last events, else by who woke it. */
#pragma once

#include "kernel/whereabouts.h"

typedef enum {
    WL_SLEEP_UNKNOWN,
    WL_SLEEP_STOPPED,
    WL_SLEEP_FROZEN,
    WL_SLEEP_MEMORY_LIMIT,
    WL_SLEEP_COMPACTION,
    WL_SLEEP_RECLAIM,
    WL_SLEEP_USER_LOCK,
    WL_SLEEP_KERNEL_LOCK,
    WL_SLEEP_SWAP_IN,
    WL_SLEEP_MAJOR_FAULT,
    WL_SLEEP_FILE_IO,
    WL_SLEEP_TASK,
    WL_SLEEP_DEVICE,
    WL_SLEEP_TIMEOUT,
} WlSleepKind;

/* Through what one task waits for another. */
typedef enum {
    WL_CHANNEL_UNKNOWN,
    WL_CHANNEL_FUTEX,
    WL_CHANNEL_PIPE,     /* Writing to a full one, */
    WL_CHANNEL_TERMINAL, /* likewise, */
    WL_CHANNEL_SOCKET,   /* and likewise. */
} WlChannel;

typedef struct {
    WlSleepKind kind;
    WlChannel channel;
    gboolean inferred;
    gboolean has_stack;
    gboolean inherits_priority; /* The lock lends its holder the waiter's. */
    gboolean is_condition;      /* Its futex is known to be no lock. */
    gboolean fills_queue;       /* It was held back for writing faster than the device can. */
    WlName call;                /* The system call, */
    WlName function; /* and the innermost function outside the scheduler and its locks. */
    guint64 futex, kernel_lock; /* Addresses, or 0. */
    guint32 interrupt;          /* That ended it, perhaps through kernel threads; or G_MAXUINT32. */
} WlSleep;

/* Of the task's state at `step`, which is asleep, blocked or stopped. */
WlSleep wl_sleep_at(const WlTrace *trace, WlPass *pass, const WlTask *task, guint32 step);
/* Its `fills_queue` alone, which costs less. */
gboolean wl_sleep_fills_queue(const WlTrace *trace, WlPass *pass, const WlTask *task, guint32 step);

/*
 * "openat", "p9_client_rpc", or "openat (p9_client_rpc)" if both are known. A futex comes with its
 * address. NULL if nothing is known.
 */
char *wl_describe_sleep(const WlTrace *trace, const WlSleep *sleep);
/* Both of these, for one sleep now and then. */
char *wl_sleep_place(const WlTrace *trace, const WlTask *task, guint32 step);
