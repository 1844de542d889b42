/*
 * A scene in a form that outlives its trace: files by path, rows by kind and tasks by name.
 * docs/sessions.md gives the file's format. KernelShark's session files are read too.
 */
#pragma once

#include "arrange.h"

#define WL_SESSION_SUFFIX ".wakeline"
#define WL_SESSION_MAX_ROWS WL_MOST_ROWS
#define WL_SESSION_MAX_NOTES 10000

typedef struct {
    char *path;     /* Absolute; where it was found, or else where it was saved from. */
    GStrv overlays; /* May be NULL. */
    WlTime offset;
    WlRange part; /* As in WlTrace. */
    /* These tell one recording from the next; WL_NO_TIME and 0 where not known. */
    WlTime start;
    guint64 n_events;
} WlSessionTrace;

typedef struct {
    char *name; /* NULL if only the pid is known. */
    int pid;
    guint nth; /* Among the tasks of that name, from 0. */
} WlSessionTask;

typedef struct {
    char *kind;
    guint source;
    int cpu; /* The kind's scope says which of these three counts. */
    WlSessionTask task;
    char *name;
    double height; /* 0 for the natural one. */
    gboolean pinned, collapsed, transient;
} WlSessionRow;

typedef struct {
    GArray *traces;    /* WlSessionTrace; at least one. */
    GArray *rows;      /* WlSessionRow */
    GArray *notes;     /* WlNote, by time. */
    GVariant *filters; /* As in WlScene. */

    WlLatencyKind kind;
    gboolean linear_axis, plots_chosen_only, counts_from_mark;
    WlRange view, selection;
    WlTime marks[WL_N_MARKS], cursor;
    gint64 mark_rows[WL_N_MARKS]; /* KernelShark marks events by their rows; else -1. */
    WlSessionTask focus_task;
    WlRange focus;
    WlLatencyKind focus_kind; /* WL_N_LATENCY_KINDS unless the focus is a wait. */
} WlSession;

/* With no traces yet. */
WlSession *wl_session_new(void);
WlSession *wl_session_of_scene(const WlScene *scene);
void wl_session_free(WlSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlSession, wl_session_free)

/* Whether the file is meant as a session, by its name or its first bytes. */
gboolean wl_session_is_file(const char *path);
/* Errors name the file. */
WlSession *wl_session_read(const char *path, GError **error);
/* Atomic. Refuses to replace a file that is not a sound session of ours. */
gboolean wl_session_write(const WlSession *session, const char *path, GError **error);

/* Loads its traces, and makes a scene of them without rows. `job` may be NULL. */
WlScene *wl_session_load_traces(const WlSession *session, const WlRowKinds *kinds, WlJob *job,
                                GError **error);
/* Whether its times belong to this trace. */
gboolean wl_session_fits(const WlSession *session, const WlTrace *trace);
/*
 * Replaces the scene's rows, plot settings and filters; if the session fits the trace, also the
 * view, marks, focus and notes. Returns how many rows had to be left out because the traces have
 * nothing for them.
 */
guint wl_session_apply(const WlSession *session, WlScene *scene);
/* A sentence for the user if that leaves out a marker of KernelShark's; else NULL. */
const char *wl_session_marker_warning(const WlSession *session, const WlScene *scene);
/* Only the notes, whether the session fits or not. */
void wl_session_apply_notes(const WlSession *session, WlScene *scene);
