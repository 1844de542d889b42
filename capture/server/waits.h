/* Wake-up latency while recording, by the same rules as `wakeline latency --kind wakeup`: from the
 * sched_waking of a sleeping task to its switch-in. Events come in time order. */
#pragma once

#include "server/formats.h"
#include "server/session.h"

#define WL_TASK_NAME_SIZE 16

typedef struct {
    guint64 start_ns, duration_ns;
    int pid;
    char name[WL_TASK_NAME_SIZE + 1];
} WlWait;

typedef struct WlWaits WlWaits;

/* Fails, with the reason, if the session does not trace all that is needed. */
WlWaits *wl_waits_new(const WlSession *session, WlFormats *formats, GError **error);
void wl_waits_free(WlWaits *waits);

/* Events were lost up to this time, so nothing that began before it can be trusted. */
void wl_waits_distrust_until(WlWaits *waits, guint64 time_ns);

/* When the oldest wait that has not ended began, or G_MAXUINT64. */
guint64 wl_waits_get_oldest_start(const WlWaits *waits);

/* Returns whether the event ends the wait of a watched task. */
gboolean wl_waits_add(WlWaits *waits, const WlFormat *format, const void *record, guint64 time_ns,
                      WlWait *wait);
