/* The tables of what the kernel was doing. analysis/stats.c lists them. */
#pragma once

#include "analysis/stats.h"

extern const WlStatsKind wl_function_stats, wl_syscall_stats, wl_probe_stats, wl_work_stats,
    wl_timer_stats, wl_off_cpu_stats, wl_sample_stats, wl_block_stats, wl_tracer_stats;

/* The extra columns of the table of interrupts. */
extern const WlStatsColumn wl_interrupt_columns[];

typedef struct WlInterruptFacts WlInterruptFacts;

WlInterruptFacts *wl_interrupt_facts_new(const WlTrace *trace, const WlScope *scope);
void wl_interrupt_facts_free(WlInterruptFacts *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlInterruptFacts, wl_interrupt_facts_free)
/* `items` are the times that the interrupt ran, tagged with their CPUs. */
void wl_interrupt_facts_fill(WlInterruptFacts *self, guint32 id, const WlSeries *items,
                             WlStatsRow *row);
