/* The walk over a task's states, and from each sleep over to the task that ended it. */
#pragma once

#include "explain/ledger.h"

/* Charges all the time from `from` to `to`, which lie within the trace. */
void wl_charge_task(WlLedger *ledger, const WlTask *task, WlTime from, WlTime to);

/* The task that the sleep at `step` waited for, or NULL. */
const WlTask *wl_awaited_task(const WlTrace *trace, const WlTask *task, guint32 step);

/* The sleep that ends a period, unless that sleep is itself why the period was long. */
guint32 wl_period_rest(const WlTask *task, const WlSubject *period);
