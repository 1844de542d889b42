/* What the judges of sleeps share. The victim's own sleep gives the reason, whatever lies beneath.
 */
#pragma once

#include "explain/judge.h"
#include "kernel/detours.h"
#include "kernel/sleeps.h"

/* A sleep's time is spent in these, by the sleeper or by those that it waits for. */
#define WL_PHASES_OF_SLEEP (WL_PHASE_RUNNING | WL_PHASE_ASLEEP | WL_PHASE_UNKNOWN)

/* NULL unless the hop is asleep. */
const WlSleep *wl_sleep_of(WlTrial *trial, const WlHop *hop);
/* That of the victim, above the segment; likewise. */
const WlSleep *wl_victim_sleep(WlTrial *trial, const WlSegment *segment);
/* A copy of the victim's above the main part, for a judge of sleeps. */
WlSleep wl_main_sleep(const WlExplanation *found);

/*
 * Claims the segment if the victim's sleep is of this kind. The piece goes to the last task that
 * took part: the holder of a lock, say, and not the journal's thread that the holder waited for.
 */
gboolean wl_claim_sleep(WlTrial *trial, const WlSegment *segment, WlPart *piece, WlSleepKind kind);
/* Likewise, and also the time that the victim runs on the errand that such sleeps belong to. */
gboolean wl_claim_detour(WlTrial *trial, const WlSegment *segment, WlPart *piece, WlDetour detour,
                         WlSleepKind sleep);
/* The last application on the way to the main part. Kernel threads are go-betweens. */
const WlTask *wl_blame_awaited(WlTrial *trial, const WlExplanation *found);

/* "It was waiting for logger (nice 0), which was waiting for …", if it was. */
void wl_say_chain(WlWords *words, const WlExplanation *found);
/* What the main part's owner did, unless that is the victim. */
void wl_say_deed(WlWords *words, const WlExplanation *found);
/* "fsync (jbd2_log_wait_commit)", or NULL. */
const char *wl_phrase_place(WlWords *words, const WlSleep *sleep);
/* That the victim slept there, and for how long unless the first sentence has said so. */
void wl_say_place(WlWords *words, const WlExplanation *found, const char *place);
/* Asks for stacks, if the finding had to do without. */
void wl_doubt_sleep(WlWords *words, const WlExplanation *found);

/* Defines `claim` for a judge who takes one kind of sleep. */
#define WL_DEFINE_SLEEP_CLAIM(kind)                                                \
    static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece) \
    {                                                                              \
        return wl_claim_sleep(trial, segment, piece, kind);                        \
    }
