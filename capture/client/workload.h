/* The command that runs while the trace is recorded. It is the client's child, so it has the
 * user's rights and environment. */
#pragma once

#include "common/report.h"
#include "common/setup.h"

typedef struct {
    GStrv argv;
    char *program;
    pid_t pid; /* 0 when it is not running */
    WlFd gate; /* it waits for a byte here, and answers with errno if it cannot run */
    gboolean own_group;
    gboolean told_to_end;
} WlWorkload;

/* Finds the program and the user, so that a typing error costs no recording. */
gboolean wl_workload_init(WlWorkload *workload, GStrv argv, const WlSetup *setup, GError **error);

/* Creates the process but holds it back, so that its pid can be traced from the first instant. */
gboolean wl_workload_fork(WlWorkload *workload, const WlSetup *setup, const char *buffer_dir,
                          int marker_fd, GError **error);
gboolean wl_workload_release(WlWorkload *workload, GError **error);

/* Returns whether it has just ended, with a warning if it failed. */
gboolean wl_workload_reap(WlWorkload *workload, const WlReport *report);

/* Asks it to end, and insists after a while. */
void wl_workload_end(WlWorkload *workload, const WlReport *report);
void wl_workload_clear(WlWorkload *workload);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlWorkload, wl_workload_clear)
