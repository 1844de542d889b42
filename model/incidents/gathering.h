/* Which suspects are one incident: the worst takes in those that overlap it and share its cause. */
#pragma once

#include "incidents/overlaps.h"
#include "kernel/pass.h"

#define WL_NO_CANDIDATE G_MAXUINT32

/* What is known of a suspect. It has the same index. */
typedef struct {
    const WlGist *gist; /* Made when first needed. */
    gboolean is_placed; /* In the incident of a worse one. */
    guint32 leader;     /* If not: whose story its own incident tells. */
    guint32 next;       /* From that leader on, the incident's other victims. */
} WlCandidate;

/* For one thread. Those that work on different suspects may share `candidates`. */
typedef struct {
    const WlTrace *trace;
    const WlSuspect *suspects;
    WlCandidate *candidates;
    gboolean finds_sites;
    WlPass *pass;
    WlArena gists;
    GArray *near;
    GHashTable *victims;
} WlGatherer;

WlGatherer *wl_gatherer_new(const WlTrace *trace, const WlArray *suspects, WlCandidate *candidates,
                            gboolean finds_sites);
void wl_gatherer_free(WlGatherer *self);

/* Makes an incident of `first`, which is not placed, and of later ones among `overlaps`. */
void wl_gather_incident(WlGatherer *self, const WlOverlaps *overlaps, guint32 first);
