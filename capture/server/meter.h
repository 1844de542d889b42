/* Measures the kind of --kind or --span while recording, from the events in time order. Waits go by
 * the rules that `wakeline latency` uses. */
#pragma once

#include "common/spike.h"
#include "server/session.h"
#include "server/usage.h"

typedef struct WlMeter WlMeter;

typedef struct {
    const WlFormat *format;
    const char *record;
    guint size, cpu;
    WlTime time;
} WlLiveEvent;

/* Fails, with the reason, if the session does not trace all that is needed. */
WlMeter *wl_meter_new(const WlSession *session, WlFormats *formats, WlLiveNames *names,
                      GError **error);
void wl_meter_free(WlMeter *meter);

/* Events were lost up to this time, so nothing that began before it can be trusted. */
void wl_meter_distrust_until(WlMeter *meter, guint64 time_ns);

/* Of what began at `since_ns` or later and has not ended, the first. Without one, it starts at
 * G_MAXUINT64. Only a wait has its task, since only a wait is sure to be going on. */
WlMeasured wl_meter_get_oldest(const WlMeter *meter, guint64 since_ns);

/* Returns how many of the watched tasks' measures the event ends: a switch can end two cycles. */
guint wl_meter_add(WlMeter *meter, const WlLiveEvent *event, WlMeasured ended[2]);
