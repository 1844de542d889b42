/* A trace buffer, set up as the user asked: an instance of our own, or the borrowed top level. */
#pragma once

#include "common/setup.h"
#include "server/undo.h"

typedef struct {
    const WlSetup *setup;
    const WlReport *report;
    char *tracefs;
    char *dir; /* of the buffer */
    gboolean is_top_level;
    WlUndo *undo;
    GPtrArray *probes; /* the names of our probe events, all in the system `probe_system` */
    char *probe_system;
    GPtrArray *events;  /* "system/name" of each enabled event */
    GHashTable *stacks; /* when each has a kernel stack: "always", "blocking" or "overdue" */
    GArray *pids;       /* int: the only threads traced; empty for all */
} WlSession;

/* Tracing is off at first. `binaries` holds the WlMessage of each uprobe. */
WlSession *wl_session_open(const WlSetup *setup, const GArray *binaries, const WlReport *report,
                           GError **error);

/* `command` is the pid of the command, or 0. */
gboolean wl_session_start(WlSession *session, int command, GError **error);
void wl_session_stop(WlSession *session);

/* Puts the kernel back as it was. Every file of the buffer must be closed by now. */
void wl_session_close(WlSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlSession, wl_session_close)

/* Sets a one-value file that all buffers share, and restores it at the end. */
gboolean wl_session_set_global(WlSession *session, const char *dir, const char *file,
                               const char *value, GError **error);

/* To be called before adding to a list file of the buffer, which is empty. */
void wl_session_will_fill(WlSession *session, const char *file);
