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
    WlPass *pass, *own_pass; /* See wl_trial_pass(). The first may be lent by the caller. */
    struct WlMemo **memos;   /* By hop. */
    WlArena scratch;
    guint effort; /* In pieces. Reading the file adds to it, and the hearing ends at a bound. */
    const WlJudge *watched; /* If set, the WlRanges that it takes are added to `taken`. */
    GArray *taken;
} WlTrial;

struct WlJudge {
    const char *reason; /* "higher-priority", as in JSON. */
    const char *label;  /* Marked with N_(). */
    WlCause cause;
    gboolean stops_all_cpus; /* So that all who were late meanwhile are one incident. */
    gboolean names_site;     /* Its sentence says where in its code the victim was. */
    gboolean names_parts;    /* Its parts go by its label, and not by what they look like. */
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
    /* What a figure says of the culprit, with %s for its name. Marked with N_(). */
    const char *deed;
    /* Says what to change, with this case's names and numbers; or nothing, rather than a guess. */
    void (*advise)(WlWords *words, const WlExplanation *found);
    /* Says what else may be behind it, and what to record to find out. */
    void (*doubt)(WlWords *words, const WlExplanation *found);
};

extern const WlJudge wl_own_work_judge, wl_unexplained_judge;

WlTrial wl_trial(const WlExplanation *explanation);
void wl_trial_clear(WlTrial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlTrial, wl_trial_clear)

/* For reading events. */
WlPass *wl_trial_pass(WlTrial *trial);
/* Fills in `size` zeroed bytes about a hop. */
typedef void (*WlMemoFunc)(WlTrial *trial, const WlHop *hop, gpointer memo);
/* Calls `make` only once for each hop. */
gconstpointer wl_trial_recall(WlTrial *trial, WlMemoFunc make, gsize size, const WlHop *hop);

/* Too short to sway the finding, so not worth a search through the events. */
static inline gboolean wl_is_negligible(const WlTrial *trial, WlTime length)
{
    return length < (trial->subject->end - trial->subject->start) / 64;
}

/* Whether the victim runs in the segment, and its samples are mostly in such functions. */
gboolean wl_victim_runs_in(WlTrial *trial, const WlSegment *segment, gboolean in_user_code,
                           const char *const *fragments);

static inline void wl_piece_set_kind(WlPart *piece, WlPartKind kind)
{
    piece->kind = kind;
    piece->task = WL_NO_TASK;
    piece->priority = WL_NO_PRIORITY;
}

/* The WlParts of the path, as far as `examined_until`: the work is bounded. */
GArray *wl_trial_hear(WlTrial *trial, WlTime *examined_until);
