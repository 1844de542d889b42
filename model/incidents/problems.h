/* Incidents folded by victim's name, reason, culprit's name and site. */
#pragma once

#include "incidents/incidents.h"

typedef struct {
    WlSubject subject;
    guint file; /* Its place in `files`. */
    int pid, cpu;
    gboolean missed; /* As of WlIncident. */
} WlInstance;

static inline WlTime wl_instance_length(const WlInstance *instance)
{
    return instance->subject.end - instance->subject.start;
}

/* Finds it again in its trace, which may have been read anew. Fails if the file has changed. */
gboolean wl_instance_find(const WlInstance *instance, const WlTrace *trace, WlSubject *subject);

/* What is said of a problem's worst instance, so that its trace need not stay in memory. */
typedef struct {
    char *headline, *summary, *remedy, *extra;
} WlPortrait;

typedef struct {
    char *task;
    const char *reason; /* As in JSON. */
    char *culprit;      /* This and the next may be NULL. */
    char *site;         /* The victim's function, else the interrupt or the kernel's function. */
    char *
        culprit_kind; /* The culprit or interrupt, without numbers that the next boot may change. */
    WlArray *instances; /* WlInstance, the worst first, and then by length. */
    WlTime longest, total;
    guint n_missed;
    GHashTable *also_late; /* The names of the other victims. */

    WlTier tier; /* These are of its most harmful incident. */
    double harm;
    WlCause cause;
    gboolean is_recorder_s;

    int priority; /* These are of its worst instance. */
    gboolean inferred;
    WlExplanation *worst; /* NULL in a pool. */
    WlPortrait portrait;  /* Empty until report/problem-words.h fills it in. */
} WlProblem;

typedef struct {
    GPtrArray *list;  /* WlProblem, the most harmful first. */
    GPtrArray *files; /* Paths. */
    guint n_incidents;
    gboolean has_more, healthy;
    WlTime duration; /* That was watched, for rates; 0 if that is not known. */
    GHashTable *by_key;

    WlTrace *trace; /* These are of one trace, and empty in a pool. */
    WlRange range;
    WlIncidents *incidents; /* With an empty list. */
    guint n_catches;        /* Files of a pool of which only the spike counts. */
    GPtrArray *warnings;    /* Of a pool's files. */
} WlProblems;

/* Of up to `options->limit` incidents. Fails only when cancelled. */
WlProblems *wl_find_problems(const WlTrace *trace, const WlIncidentOptions *options, WlJob *job,
                             GError **error);
WlProblems *wl_problems_new_pool(void);
/* Moves the problems of one trace into the pool, which keeps nothing of that trace alive. */
void wl_problems_pool(WlProblems *pool, WlProblems *problems);
WlProblems *wl_problems_ref(const WlProblems *problems);
void wl_problems_unref(WlProblems *problems);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlProblems, wl_problems_unref)

static inline const WlProblem *wl_problem(const WlProblems *problems, guint index)
{
    return problems->list->pdata[index];
}

static inline const WlInstance *wl_instance(const WlProblem *problem, guint index)
{
    return &g_array_index(problem->instances, WlInstance, index);
}

/* Per second; not a number if the duration is not known. */
double wl_problem_rate(const WlProblems *problems, const WlProblem *problem);
