/* Loading traces and sessions off the main thread, and making the document that was asked for. */
#pragma once

#include "document.h"
#include "incidents/problems.h"
#include "session/session.h"

typedef struct {
    int first, last;
} WlPidRange;

typedef struct {
    char *path;   /* Of a trace or a session. */
    GStrv tasks;  /* May be NULL. */
    GArray *cpus; /* guint32; may be NULL. */
    WlTime at;    /* Or WL_NO_TIME. */
    WlRange part; /* To frame, and all that is read of a large file; or WL_ALL_TIME. */

    WlTrace *trace; /* After wl_opening_load(), one of these is set. */
    GError *error;

    GArray *pids;                   /* WlPidRange; may be NULL. */
    GPtrArray *overlays, *appended; /* Paths. */
    char *session_path;             /* To apply to the trace; may be NULL. */
    WlSession *session;             /* Likewise; after loading, the one that was applied. */
    gboolean reloads;               /* The traces are `session`'s. */
    WlScene *scene;                 /* If set beforehand, its traces are used as they are. */
    gboolean hides_path;            /* `path` is not a file that the user knows. */
    gboolean may_resume, resumed;   /* With the rows and view that the trace was left with. */
    GArray *saved_notes;            /* After loading, those that the trace's place held. */
    GPtrArray *remarks;             /* For the user. */
    gboolean chooses_primary;       /* Any of `appended` may be the trace that is analysed. */

    WlProblems *pool; /* Of a folder of traces, in which the trace is that of `instance`. */
    const WlInstance *instance;
    WlExplanation *focus; /* After loading, that instance's; or NULL. */
} WlOpening;

WlOpening *wl_opening_new(const char *path);
/* For the traces that are open in `scene`, with its notes and nothing else. */
WlOpening *wl_opening_new_again(const WlScene *scene);
/* Brings back `session`, which it takes, reading its traces from their files again. */
WlOpening *wl_opening_new_reload(WlSession *session);
WlOpening *wl_opening_new_in_pool(const WlProblems *pool, const WlInstance *instance);
void wl_opening_free(WlOpening *opening);
/* A script's lines and Chrome JSON go over the trace; any other trace goes beside it. */
void wl_opening_append(WlOpening *opening, const char *path);
gboolean wl_is_overlay_file(const char *path);
/* For a thread. */
void wl_opening_load(WlOpening *opening, WlJob *job);
/* `complaint` is set if part of the request could not be met. */
WlDocument *wl_opening_make_document(const WlOpening *opening, char **complaint);
