/* The kernel's events that Perfetto gives only by number. */
#pragma once

#include <glib.h>

/* Those from here on are described in the file. */
#define WL_FIRST_DESCRIBED_EVENT 65536

typedef struct {
    guint number; /* In FtraceEvent. */
    const char *system, *name;
    /*
     * NAME:KIND for each number from 1 on, or "-". The kinds are those of layouts.h. A field that
     * only some kernels have starts with "?".
     */
    const char *fields;
} WlKnownEvent;

/* NULL if it is not known. */
const WlKnownEvent *wl_known_event(guint number);
