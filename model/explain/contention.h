/* Who or what had the CPU while a task waited for it. */
#pragma once

#include "explain/ledger.h"

/* Charges the last hop of the ledger's path, which is a waiting state. */
void wl_charge_wait(WlLedger *ledger);

/* The task on the CPU at `time`, perhaps the idle one; NULL if that is not known. */
const WlTask *wl_cpu_task_at(const WlTrace *trace, int cpu, WlTime time);

/* The task, if any, that had most of the real-time tasks' time on `cpu` in the second before. */
const WlTask *wl_budget_spender(const WlTrace *trace, int cpu, WlTime time);
