/* What went wrong in a trace, worst first. docs/latency.md gives the rules. */
#pragma once

#include "incidents/gist.h"
#include "role.h"

typedef struct {
    WlRange range;        /* In which they start. */
    const GArray *tasks;  /* The victims' ids, as guint32; NULL or empty for all. */
    WlTime deadline;      /* Replaces the usual limits, unless 0. */
    guint limit;          /* The length of the list, at most. */
    gboolean finds_sites; /* Of the gists, which may take long. */
} WlIncidentOptions;

/* Past this many, the lesser ones are not explained. */
#define WL_MAX_INCIDENTS 250000
#define WL_DEFAULT_INCIDENT_OPTIONS ((WlIncidentOptions){.range = WL_ALL_TIME, .limit = 50})

/* An explanation takes kilobytes, so it is made again when needed. */
typedef struct {
    const WlSubject *subject; /* Of the victim that was harmed most. */
    const WlGist *gist;
    const WlSubject **others; /* The other victims of the same cause, worst first. */
    guint n_others;
    WlTier tier;
    WlTime lost;     /* By that victim, */
    gboolean missed; /* which thereby missed a period, a frame or the deadline. */
    double harm;     /* What it is ranked by. */
} WlIncident;

typedef struct {
    WlArray *list;     /* WlIncident */
    WlArray *suspects; /* These two hold what those point to. */
    WlArena arena;
    guint count;
    gboolean has_more;   /* Lesser ones were left out. */
    gboolean healthy;    /* There was something to judge, and no application thread was late. */
    guint64 n_uncertain; /* Waits that may have been too long, where events are missing. */
    const WlTrace *trace;
    WlTime deadline;
    guint64 n_waits;
    WlTier worst_tier;
    GArray *boosts; /* WlBoost: the longest that involve the chosen or the application's tasks. */
    /* The first incident's explanation, or else that of the wait that came nearest; or NULL. */
    WlExplanation *worst;
} WlIncidents;

/* Whether it has the events from which any could be told. */
gboolean wl_trace_may_have_incidents(const WlTrace *trace);
/* `options` may be NULL. Fails only when cancelled; the job's progress is left alone. */
WlIncidents *wl_find_incidents(const WlTrace *trace, const WlIncidentOptions *options, WlJob *job,
                               GError **error);
/* Empties the list, and keeps the verdict. */
void wl_incidents_drop_list(WlIncidents *incidents);
void wl_incidents_free(WlIncidents *incidents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlIncidents, wl_incidents_free)

static inline const WlIncident *wl_incident(const WlIncidents *incidents, guint index)
{
    return &g_array_index(incidents->list, WlIncident, index);
}

static inline WlExplanation *wl_explain_incident(const WlIncidents *incidents, guint index)
{
    return wl_explain(incidents->trace, wl_incident(incidents, index)->subject);
}
