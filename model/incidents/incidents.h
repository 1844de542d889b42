/* What went wrong in a trace, worst first. docs/latency.md gives the rules. */
#pragma once

#include "incidents/gist.h"
#include "role.h"

typedef struct {
    WlRange range;       /* In which they start. */
    const GArray *tasks; /* The victims' ids, as guint32; NULL or empty for all. */
    WlTime deadline;     /* Replaces the usual limits, unless 0. */
    guint limit;         /* The length of the list, at most. */
} WlIncidentOptions;

/* Past this many, the lesser ones are not explained. */
#define WL_MAX_INCIDENTS 250000
#define WL_DEFAULT_INCIDENT_OPTIONS ((WlIncidentOptions){WL_ALL_TIME, NULL, 0, 50})

typedef struct {
    WlExplanation *explanation; /* Of the victim that was harmed most; NULL in a visit. */
    GArray *others;             /* WlSubject: the other victims of the same cause, worst first. */
    WlTier tier;
    WlTime lost;     /* By that victim, */
    gboolean missed; /* which thereby missed a period, a frame or the deadline. */
    double harm;     /* What it is ranked by. */
} WlIncident;

void wl_incident_clear(WlIncident *incident);

typedef struct {
    GArray *list; /* WlIncident */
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
/* Takes over what the incident holds. The gist lasts only for the call. */
typedef void (*WlIncidentFunc)(WlIncident *incident, const WlSubject *subject, const WlGist *gist,
                               gpointer data);
/* The same, but each goes to `take` in its turn, and the list stays empty. */
WlIncidents *wl_visit_incidents(const WlTrace *trace, const WlIncidentOptions *options,
                                WlIncidentFunc take, gpointer data, WlJob *job, GError **error);
void wl_incidents_free(WlIncidents *incidents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlIncidents, wl_incidents_free)

static inline const WlIncident *wl_incident(const WlIncidents *incidents, guint index)
{
    return &g_array_index(incidents->list, WlIncident, index);
}
