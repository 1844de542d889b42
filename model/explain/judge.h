/*
 * A judge knows one reason for a delay: which time is its, who is to blame, and how to say so.
 *
 * Each is a file in causes/ and a row in judge.c. At every time on the path the first judge of that
 * table to claim it takes it, and the last claims all, so the parts always add up.
 */
#pragma once

#include "explain/explain.h"
#include "explain/words.h"

/* What the judges share while they look at one path. */
typedef struct {
    const WlTrace *trace;
    const WlSubject *subject;
    const WlPath *path;
} WlTrial;

struct WlJudge {
    const char *reason; /* "higher-priority", as in JSON. */
    const char *label;  /* Marked with N_(). */
    WlCause cause;
    gboolean stops_all_cpus; /* So that all who were late meanwhile are one incident. */
    guint phases;            /* The WlPhases of the segments that it wants to see. */
    /*
     * Whether it takes the time from the piece's `start`. Either way, it brings the piece's `end`
     * forward to where the answer changes. The piece comes filled in with what the segment shows.
     * NULL takes all.
     */
    gboolean (*claim)(WlTrial *trial, const WlSegment *segment, WlPart *piece);
    /* The rest is asked only of the judge who took the most, and may be NULL but for `tell`. */
    const WlTask *(*blame)(WlTrial *trial, const WlExplanation *found);
    /* Says why the time was lost, and returns a headline, such as "behind sensor-fusion". */
    const char *(*tell)(WlWords *words, const WlExplanation *found);
    gboolean headline_continues; /* It reads on from "waited 5 ms", with no colon. */
    /* Says what to change, with this case's names and numbers; or nothing, rather than a guess. */
    void (*advise)(WlWords *words, const WlExplanation *found);
    /* Says what else may be behind it, and what to record to find out. */
    void (*doubt)(WlWords *words, const WlExplanation *found);
};

extern const WlJudge wl_unexplained_judge;

WlTrial wl_trial(const WlExplanation *explanation);
void wl_trial_clear(WlTrial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlTrial, wl_trial_clear)

/* The WlParts of the path, as far as `examined_until`: the work is bounded. */
GArray *wl_trial_hear(WlTrial *trial, WlTime *examined_until);
