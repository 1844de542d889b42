/* Signs that a CPU could not switch tasks, or was not running at all. */
#pragma once

#include "kernel/scan.h"

/* Over the longest time between ticks, which is 10 ms. */
#define WL_MISSED_TICKS (25 * WL_MILLISECOND)

/*
 * How long this machine usually takes to queue a woken task: a yardstick for short kernel paths,
 * which are ten times slower under an emulator.
 */
WlTime wl_machine_pace(const WlTrace *trace);

/*
 * Whether an idle CPU was ever about this late with a timer. No task can cause that, so on such a
 * machine a silence of that length says nothing against the task that was running.
 */
gboolean wl_machine_stalls_for(const WlTrace *trace, WlTime length);

/* Whether the first interrupt on the CPU in the range found a switch asked for and not yet made. */
gboolean wl_switch_was_overdue(const WlTrace *trace, WlPass *pass, int cpu, WlRange range);
/* Whether the last one that began in the range found preemption turned off. */
gboolean wl_preemption_was_off(const WlTrace *trace, WlPass *pass, int cpu, WlRange range);
/* Whether the CPU wrote events through the range, all of them with interrupts off. */
gboolean wl_interrupts_were_off(const WlTrace *trace, WlPass *pass, int cpu, WlRange range);
/* Whether the CPU had a timer due or a tick to take well before the silence ended. */
gboolean wl_silence_is_late(const WlTrace *trace, int cpu, WlRange silence);
/* Whether a busy CPU's ticks stopped for the silence, and yet none was overdue after it. */
gboolean wl_ticks_paused(const WlTrace *trace, int cpu, WlRange silence);
