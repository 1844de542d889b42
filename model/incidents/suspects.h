/* The first, cheap half of finding incidents: what took too long, before anything is explained. */
#pragma once

#include "incidents/incidents.h"

typedef struct {
    WlSubject subject;
    WlTier tier;
    WlTime lost;
} WlSuspect;

typedef struct {
    GArray *suspects;    /* WlSuspect. No two of one task overlap. */
    gboolean cut_short;  /* Some task had more than were kept. */
    guint64 n_uncertain; /* Waits that were long enough, but are uncertain. */
    guint64 n_waits;
    WlSuspect worst_wait; /* If there are waits: the longest among the tasks that matter most. */
} WlRoundup;

/* Adds the task's worst `limit` suspects. Takes time in proportion to its states and markers. */
void wl_round_up(WlRoundup *roundup, const WlTrace *trace, const WlTask *task,
                 const WlIncidentOptions *options, guint limit);

/* Negative if `a` ranks first. */
int wl_compare_suspects(gconstpointer a, gconstpointer b);
void wl_round_up_tracers(WlRoundup *roundup, const WlTrace *trace, const WlIncidentOptions *options,
                         const guint8 *wanted, guint limit);
