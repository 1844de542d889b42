/* The state of one recording, which record.c runs and recording-report.c tells of. */
#pragma once

#include "kernel/placement.h"
#include "server/bpftrace.h"
#include "server/counters.h"
#include "server/probes.h"
#include "server/tasks.h"
#include "server/trace-file.h"
#include "server/user-stacks.h"
#include "server/watch.h"

typedef enum {
    WL_STOP_NOT_YET,
    WL_STOP_REQUEST,
    WL_STOP_DURATION,
    WL_STOP_LATENCY,
    WL_STOP_MARKER,
    WL_STOP_TRACING_OFF,
    WL_STOP_FAILURE
} WlStop;

const char *wl_stop_name(WlStop stop);

typedef struct WlCatcher WlCatcher;

typedef struct {
    const WlRequest *request;
    const WlSetup *setup;
    const WlReport *report;
    WlSession *session;
    WlTraceFile *file;
    WlReader *reader; /* NULL for a tracer that keeps its worst case */
    WlWatch *watch;
    WlCatcher *catcher;
    WlCounters *counters;
    WlBpftrace *bpftrace;
    WlUserStacks *user_stacks;
    WlTasks *tasks;
    WlPlacement placement;
    WlTime next_placement;
    GArray *steal_at_start;
    WlProbeCount *hits_at_start, *hits_at_end;
    gboolean kernel_keeps_ring; /* so nothing is read until the end */
    gboolean top_level_was_on;
    gint64 start_ns, end_ns;
    WlStop stop;
    WlMeasured trigger; /* with WL_STOP_LATENCY or WL_STOP_MARKER */
    GError *failure;    /* ends the recording early, which is saved all the same */
} WlRecording;

void wl_recording_report_start(const WlRecording *recording, gboolean has_command);
void wl_recording_report_progress(const WlRecording *recording, gint64 now_ns);
void wl_recording_report_summary(const WlRecording *recording);
