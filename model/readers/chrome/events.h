/* The entries of traceEvents. */
#pragma once

#include "readers/chrome/json-stream.h"
#include "readers/slices/slices.h"

typedef struct WlChromeEvents WlChromeEvents;

typedef enum {
    WL_CHROME_READ,
    WL_CHROME_UNKNOWN,    /* Of a phase that is not read. */
    WL_CHROME_INCOMPLETE, /* Without a phase, or a time. */
    WL_CHROME_BAD_SYNTAX,
    WL_N_CHROME_RESULTS,
} WlChromeResult;

WlChromeEvents *wl_chrome_events_new(WlSlices *slices);
void wl_chrome_events_free(WlChromeEvents *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlChromeEvents, wl_chrome_events_free)
/* Reads one object. `era` is as in a WlSlice. */
WlChromeResult wl_chrome_events_read(WlChromeEvents *self, WlJsonStream *json, guint32 era);
