/* What the subcommands share: options, loading, errors and exit statuses. */
#pragma once

#include "base/output.h"
#include "latency/latency.h"

typedef enum {
    WL_EXIT_DONE = 0,
    WL_EXIT_FAILED = 1,
    WL_EXIT_USAGE = 2,
    WL_EXIT_OVER_LIMIT = 3,
} WlExit;

/* The common options that a command takes. --from and --to go without saying. */
typedef enum {
    WL_TAKES_JSON = 1 << 0,
    WL_TAKES_TASK = 1 << 1,
    WL_TAKES_KIND = 1 << 2,
    WL_TAKES_CPU = 1 << 3,
    WL_TAKES_NO_FILE = 1 << 4, /* FILE may be left out, and is then "". */
    WL_TAKES_FORCE = 1 << 5,
    WL_TAKES_MORE_FILES = 1 << 6,
    WL_TAKES_OVERLAY = 1 << 7, /* Goes without saying where FILE is the only operand. */
} WlTakes;

typedef struct {
    const char *name;
    const char *operands; /* "FILE" */
    guint n_files;
    const char *summary;
    WlTakes takes;
    const GOptionEntry *entries; /* Its own options; may be NULL. */
} WlSyntax;

/* Starts zeroed. */
typedef struct {
    const char *command;
    GStrv files, overlays;
    gboolean json, force;
    WlRange range;
    WlLatencyKind kind;
    gboolean has_kind;
    GStrv task_names;
    GArray *cpus; /* guint32; empty for all. */

    WlTrace *trace;         /* From here on, set by wl_request_load(). */
    GArray *tasks;          /* guint32 ids from wl_trace_find_tasks(); empty for all. */
    WlSelection *selection; /* NULL for all. */
} WlRequest;

void wl_request_clear(WlRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlRequest, wl_request_clear)

/* These report their own errors. `argv[0]` is the command's name. */
WlExit wl_request_parse(WlRequest *request, const WlSyntax *syntax, char **argv);
/* Loads the first file and finds the tasks. */
WlExit wl_request_load(WlRequest *request);
/* For a trace that was loaded in another way. */
gboolean wl_request_find_tasks(WlRequest *request, GError **error);
/* Loads a trace and prints its warnings; NULL after printing the error. `overlays` may be NULL. */
WlTrace *wl_command_load(const char *path, GStrv overlays, WlRange part);

gboolean wl_request_wants_task(const WlRequest *request, guint32 task);
gboolean wl_request_wants_cpu(const WlRequest *request, guint32 cpu);

static inline WlReplace wl_request_replace(const WlRequest *request)
{
    return request->force ? WL_REPLACE_ALL : WL_REPLACE_SAME_KIND;
}

/* Each prints "wakeline: ..." to standard error, made printable. */
WlExit wl_command_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
WlExit wl_command_misuse(const char *command, const char *format, ...) G_GNUC_PRINTF(2, 3);
void wl_command_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Each of the trace's warnings. */
void wl_command_warn_of(const WlTrace *trace);
/* From now on nothing is translated, since output for programs is the same in every locale. */
void wl_command_speak_plainly(void);
