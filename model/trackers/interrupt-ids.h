/*
 * Numbers the interrupts that CPUs meet side by side. The numbers depend on which thread came
 * first, so at the end they are put into the order in which the trace shows them.
 */
#pragma once

#include "trace.h"

typedef struct WlInterruptIds WlInterruptIds;

WlInterruptIds *wl_interrupt_ids_new(WlTrace *trace);
void wl_interrupt_ids_free(WlInterruptIds *self);
/* A table from WlInterrupt to its number, for one thread to ask first. */
GHashTable *wl_interrupt_table_new(void);
/* `known` is such a table. The interrupt was seen at `time` on `cpu`. */
guint32 wl_interrupt_id(WlInterruptIds *self, GHashTable *known, const WlInterrupt *interrupt,
                        WlTime time, guint cpu);
/* Fills the trace's table, and changes the numbers in its tracks and wake-ups to match. */
void wl_interrupt_ids_finish(WlInterruptIds *self);
