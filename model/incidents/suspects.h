/* The first, cheap half of finding incidents: what took too long, before anything is explained. */
#pragma once

#include "incidents/incidents.h"

typedef struct {
    WlSubject subject;
    WlTier tier;
    int cpu; /* Where a wait ended; else -1. */
    WlTime lost;
    double harm;     /* The time lost, weighted by how likely it is that someone noticed. */
    gboolean missed; /* As of WlIncident. */
} WlSuspect;

typedef struct {
    WlArray *suspects;   /* WlSuspect. No two of one task overlap. */
    gboolean cut_short;  /* There were more than were kept. */
    guint64 n_uncertain; /* Waits that may have been too long. */
    guint64 n_waits;
    WlSuspect worst_wait; /* If there are waits: the longest among the tasks that matter most. */
} WlRoundup;

/* Many join another's incident, so this many times more are kept than the list holds. */
#define WL_SUSPECTS_PER_INCIDENT 8

/* A short list has the same incidents at any limit, since it is made of the same suspects. */
static inline guint wl_most_suspects_of_task(const WlIncidentOptions *options)
{
    return CLAMP(options->limit, 2000, WL_MAX_INCIDENTS);
}

/* Adds the task's worst suspects. Takes time in proportion to its states and markers. */
void wl_round_up(WlRoundup *roundup, const WlTrace *trace, const WlTask *task,
                 const WlIncidentOptions *options);
/* `wanted` has a flag for each task. */
void wl_round_up_tracers(WlRoundup *roundup, const WlTrace *trace, const WlIncidentOptions *options,
                         const guint8 *wanted);

/* Negative if `a` did more harm. */
int wl_compare_suspects(gconstpointer a, gconstpointer b);

static inline gboolean wl_is_worse_wait(const WlSuspect *wait, const WlSuspect *other)
{
    return wait->tier != other->tier ? wait->tier < other->tier : wait->lost > other->lost;
}
