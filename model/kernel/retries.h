/*
 * Some locks, Python's among them, are awaited with a short timeout, again and again. Such a run of
 * sleeps is one wait, for the task that ends the last.
 */
#pragma once

#include "trace.h"

typedef struct WlRetries WlRetries;

/* Owned by the trace. */
const WlRetries *wl_retries_of(const WlTrace *trace, const WlTask *task);
/* The steps of the first and the last sleep of the run that holds `step`, if there is one. */
gboolean wl_find_retries(const WlRetries *retries, guint32 step, guint32 *first, guint32 *last);
/* What ended the wait of which the sleep at `step` is all or a part; or NULL. */
const WlWake *wl_final_wake(const WlTrace *trace, const WlTask *task, guint32 step);
