/* What perf saw of threads and their memory maps, from which names and symbols come. */
#pragma once

#include "readers/common/builder.h"
#include "symbols/unwind.h"

#define WL_PERF_KERNEL_PID (-1)

typedef enum {
    WL_CHANGE_FORK,
    WL_CHANGE_NAME,
    WL_CHANGE_EXEC, /* With a name. */
    WL_CHANGE_MAP,
} WlChangeKind;

typedef struct {
    WlChangeKind kind;
    WlTime time;
    int pid, tid, parent_pid, parent_tid;
    const char *name;
    guint64 start, size, offset;
    WlBinary *binary;
} WlChange;

typedef struct WlProcesses WlProcesses;

/* Gives the trace its symbols, which need the result for as long as they are used. */
WlProcesses *wl_processes_new(WlTrace *trace);
void wl_processes_free(WlProcesses *self);
WlBinary *wl_processes_binary(WlProcesses *self, const char *path);
/* In any order. A map's `name` is its file. */
WlBinary *wl_processes_add(WlProcesses *self, WlChange change);
/* The user frames of a sample were taken `later`, perhaps after an exec or a new map. */
void wl_processes_add_delay(WlProcesses *self, int pid, WlTime time, WlTime later);
/* perf in a container knows a thread as `tid`, and tracepoints as `outer`. */
void wl_processes_add_alias(WlProcesses *self, int tid, int outer);
int wl_processes_outer_id(const WlProcesses *self, int tid);
/* Plays the changes through in time order, and names the tasks. */
void wl_processes_finish(WlProcesses *self, WlBuilder *builder);
/* Once that is done: the user frames of a thread at a time. */
guint wl_processes_unwind(const WlProcesses *self, int pid, WlTime time, const WlUserState *state,
                          guint64 addresses[WL_MOST_USER_FRAMES]);
