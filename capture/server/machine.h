/* How the machine is set up, as far as it bears on latency. docs/recording.md lists the keys. */
#pragma once

#include "store/settings.h"

/* "rt", "full", "lazy", "voluntary" or "none"; "dynamic" or "none or voluntary" if that is all that
 * the kernel tells. */
char *wl_machine_preemption(void);

/* For each CPU, as WlTime, what the hypervisor has taken since boot. */
GArray *wl_machine_read_steal(void);

/* The machine, its CPUs and its IRQs. */
void wl_machine_note(WlSettings *settings, const GArray *steal_at_start);
