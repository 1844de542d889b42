/* Measures wake-up latency while recording: it hands the scheduler's events, in time order, to the
 * rules that `wakeline latency` uses. */
#pragma once

#include "server/formats.h"
#include "server/session.h"

#define WL_TASK_NAME_SIZE 16

typedef struct {
    guint64 start_ns, duration_ns;
    int pid;
    char name[WL_TASK_NAME_SIZE + 1];
} WlMeasuredWait;

typedef struct WlMeter WlMeter;

/* Fails, with the reason, if the session does not trace all that is needed. */
WlMeter *wl_meter_new(const WlSession *session, WlFormats *formats, GError **error);
void wl_meter_free(WlMeter *meter);

/* Events were lost up to this time, so nothing that began before it can be trusted. */
void wl_meter_distrust_until(WlMeter *meter, guint64 time_ns);

/* When the oldest wait that has not ended began, or G_MAXUINT64. */
guint64 wl_meter_get_oldest_start(const WlMeter *meter);

/* Returns whether the event ends the wait of a watched task. */
gboolean wl_meter_add(WlMeter *meter, const WlFormat *format, const void *record, guint64 time_ns,
                      WlMeasuredWait *wait);
