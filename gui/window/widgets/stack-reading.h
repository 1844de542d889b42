/* An explanation's words name lines of code, and finding those reads the trace's file. */
#pragma once

#include "background.h"
#include "explain/explain.h"

/*
 * Reads the stacks off the main thread and then calls `ready` with `owner`; at once if there are
 * none to read. `explanation` may be NULL. The slot is as in background.h.
 */
void wl_await_stacks(WlBackground **slot, const WlExplanation *explanation,
                     void (*ready)(gpointer owner), gpointer owner);
