/* Pairs each hrtimer's start with its expiry while recording, to tell when it was due. */
#pragma once

#include "server/meter.h"

typedef struct WlTimerMeter WlTimerMeter;

typedef struct {
    guint64 address, function;
    WlTime set;
    int set_by;     /* 0 if an interrupt set it */
    gint64 expires; /* on its own clock, */
    WlTime offset;  /* which is this far behind the trace's; known at its expiry */
} WlLiveTimer;

#define WL_N_TIMER_EVENTS 3
extern const char *const wl_timer_events[WL_N_TIMER_EVENTS];

/* `formats` are those of wl_timer_events. NULL if they lack the usual fields. */
WlTimerMeter *wl_timer_meter_new(const WlFormat *const *formats, guint n_cpus);
void wl_timer_meter_free(WlTimerMeter *self);

/* Takes any event. Returns the timer that it sets, or NULL. */
const WlLiveTimer *wl_timer_meter_add(WlTimerMeter *self, const WlLiveEvent *event);
/* The timer whose handler emitted the event, or NULL. */
const WlLiveTimer *wl_timer_meter_find_emitter(const WlTimerMeter *self, const WlLiveEvent *event);
