/* Whose a task is: the user's, the kernel's or the recorder's. */
#pragma once

#include "trace.h"

typedef enum {
    WL_ROLE_APPLICATION,
    WL_ROLE_KERNEL,
    WL_ROLE_RECORDER,
} WlRole;

/* By what the recorder noted, else by its parent, else by its name. */
WlRole wl_task_role(const WlTrace *trace, const WlTask *task);

/* What a kernel thread, or a reader of the kernel's buffers, does. */
typedef enum {
    WL_DUTY_SOFTIRQS = 1 << 0,     /* Softirqs are handed to it. */
    WL_DUTY_RELAY = 1 << 1,        /* It does the work of an interrupt, or of another task. */
    WL_DUTY_STOPPER = 1 << 2,      /* It outranks every other task, though it shows as RT 99. */
    WL_DUTY_WOKEN_UNSEEN = 1 << 3, /* Just after an interrupt's exit event, or by irq_work. */
} WlDuty;

WlDuty wl_duties_of_name(const char *name);
/* An application has none, whatever it is called. */
gboolean wl_task_has_duty(const WlTrace *trace, const WlTask *task, WlDuty duty);

/* Whose delays come first, where nothing else tells them apart. */
typedef enum {
    WL_TIER_REAL_TIME, /* An application's real-time or deadline thread. */
    WL_TIER_ORDINARY,
    WL_TIER_SYSTEM, /* The kernel's threads, and the recorder. */
} WlTier;

WlTier wl_task_tier(const WlTrace *trace, const WlTask *task, int priority);

static inline gboolean wl_priority_is_real_time(int priority)
{
    return priority < WL_FIRST_FAIR_PRIORITY;
}
