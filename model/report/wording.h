/* An explanation in words. */
#pragma once

#include "explain/ledger.h"

/* What the words need beyond the explanation itself. */
typedef struct {
    const WlLedger *ledger;
    const WlEntry *chief;     /* The largest entry of the cause; NULL if nothing was charged. */
    WlTime cause_time;        /* Of all entries of the cause. */
    WlTime chief_time;        /* Of those among them that share the chief's task or interrupt. */
    guint n_rivals;           /* Tasks among them. */
    gboolean on_several_cpus; /* Not all of `chief_time` was on the chief's CPU. */
    gboolean is_brief;
} WlFindings;

/* Its name, with its thread id if other tasks have that name too. Owned by the trace. */
const char *wl_task_in_words(const WlTrace *trace, guint32 task);
/* "audio-engine (RT 50)" */
char *wl_task_with_priority(const WlTrace *trace, guint32 task, int priority);
/* "a timer", "the interrupt virtio0 (IRQ 25)" */
char *wl_interrupt_in_words(const WlTrace *trace, guint32 id);
/* Who ended a part spent asleep or blocked; else NULL. */
char *wl_part_waker(const WlTrace *trace, const WlPart *part);
char *wl_part_label(const WlTrace *trace, const WlPart *part, guint32 victim);
/* Sets `what`, `headline` and `summary`. */
void wl_write_summary(WlExplanation *explanation, const WlFindings *findings);
void wl_write_notes(WlExplanation *explanation, const WlFindings *findings);
/* A sentence on the futex or kernel lock on which the task fell asleep at `step`, or NULL. */
char *wl_sleep_site(const WlTrace *trace, const WlTask *task, guint32 step);
