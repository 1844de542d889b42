/* The running totals of an explanation: one entry for each distinct part. */
#pragma once

#include "explain/explain.h"

#define WL_MAX_HOPS 8

/* One task on the way from the victim, in one of its states. */
typedef struct {
    const WlTask *task;
    guint32 step;
    WlTime from, to; /* The share of that state that is being explained. */
} WlHop;

typedef struct {
    WlHop hops[WL_MAX_HOPS];
    guint length;
} WlPath;

typedef struct {
    WlPart part;
    WlTime longest;
    WlPath path; /* To the longest piece. */
} WlEntry;

typedef struct {
    const WlTrace *trace;
    GPtrArray *entries;
    GHashTable *index;
    WlPath path; /* To where the walk is now. */
    int victim_priority;
    guint32 rest; /* The victim's step that is its ordinary sleep between periods, or WL_NO_STEP. */
    int effort_left;       /* Steps that may still be visited. */
    WlTime unexamined;     /* What was left when the effort ran out. */
    gboolean moved_unseen; /* A waiting task changed CPU with no event to say when. */
} WlLedger;

void wl_ledger_init(WlLedger *ledger, const WlTrace *trace);
void wl_ledger_clear(WlLedger *ledger);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlLedger, wl_ledger_clear)

static inline const WlHop *wl_path_last(const WlPath *path)
{
    return &path->hops[path->length - 1];
}

/* A piece with no task or interrupt yet. */
static inline WlPart wl_piece(WlPartKind kind, WlCause cause, WlTime from, WlTime to, int cpu)
{
    return (WlPart){.length = to - from,
                    .kind = kind,
                    .cause = cause,
                    .task = WL_NO_TASK,
                    .priority = WL_NO_PRIORITY,
                    .interrupt = WL_NO_INTERRUPT,
                    .start = from,
                    .end = to,
                    .cpu = cpu};
}

/* Adds a piece of the time of the path's last task. */
void wl_ledger_charge(WlLedger *ledger, WlPart piece);
/* Likewise, but the interrupts on the piece's CPU take their shares first. */
void wl_ledger_charge_net(WlLedger *ledger, WlPart piece);
/* Call at each step of a loop. If it fails, the time from `from` to `to` has been written off. */
gboolean wl_ledger_spend(WlLedger *ledger, WlTime from, WlTime to);
