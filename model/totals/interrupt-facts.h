/* Where each interrupt ran, how long its work waited, which thread did it, and whom it woke. */
#pragma once

#include "totals/stats.h"

/* The extra columns of the table of interrupts. */
extern const WlStatsColumn wl_interrupt_columns[];

typedef struct WlInterruptFacts WlInterruptFacts;

WlInterruptFacts *wl_interrupt_facts_new(const WlTrace *trace, const WlScope *scope);
void wl_interrupt_facts_free(WlInterruptFacts *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlInterruptFacts, wl_interrupt_facts_free)
/* `items` are the times that the interrupt ran, tagged with their CPUs. */
void wl_interrupt_facts_fill(WlInterruptFacts *self, guint32 id, const WlSeries *items,
                             WlStatsRow *row);
