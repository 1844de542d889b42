/*
 * A look at the events of a few types near some time. It goes by the store's columns, so it costs a
 * nanosecond an event and reads no file; kernel/pass.h is for whole traces.
 */
#pragma once

#include "kernel/pass.h"

/* An event's role is its name's place in a list, counted from 1. */
typedef struct {
    guint64 count; /* Of the events that have one. */
    guint8 of_type[];
} WlRoles;

/* The names are patterns with * and ?, and end with NULL. */
WlRoles *wl_roles_by_names(const WlTrace *trace, const char *const *names);

WlRoles *wl_roles_by_function(const WlTrace *trace, WlRoleFunc role_of);

/* Defines `function(trace)`, which gives the roles of these names. The trace owns them. */
#define WL_DEFINE_ROLES(function, ...)                                             \
    static gpointer make_##function(const WlTrace *trace, guint key)               \
    {                                                                              \
        return wl_roles_by_names(trace, (const char *const[]){__VA_ARGS__, NULL}); \
    }                                                                              \
    static const WlRoles *function(const WlTrace *trace)                           \
    {                                                                              \
        static const WlDerived derived = {make_##function, g_free};                \
        return wl_trace_derive(trace, &derived, 0);                                \
    }

/* Whether such events came, or were enabled and so would have. `name` is a pattern likewise. */
gboolean wl_was_recorded(const WlTrace *trace, const char *name);

#define WL_ANY_CPU (-1)

typedef struct {
    const WlTrace *trace;
    const WlRoles *roles;
    int cpu;
    const WlTask *task; /* Only the events with its thread id, unless NULL. */
    WlRange range;      /* Both ends count. */
    guint n_streams_begun;
    WlEventRef next;
    guint32 end;
} WlScan;

static inline WlScan wl_scan(const WlTrace *trace, const WlRoles *roles, int cpu,
                             const WlTask *task, WlRange range)
{
    return (WlScan){.trace = trace, .roles = roles, .cpu = cpu, .task = task, .range = range};
}

/* Stream after stream, each in time order. The sighting's `task` is the scan's. */
gboolean wl_scan_next(WlScan *scan, WlSighting *sighting);
/* The earliest and the latest of all streams. */
gboolean wl_scan_first(WlScan scan, WlSighting *sighting);
gboolean wl_scan_last(WlScan scan, WlSighting *sighting);
guint64 wl_scan_count(WlScan scan);

/* Over the run that the task's state at `step` ended; empty if it was not seen running before. */
WlScan wl_scan_run_before(const WlTrace *trace, const WlRoles *roles, const WlTask *task,
                          guint32 step);

/* The task's last event up to `time`, within `reach` states and with no loss since. */
gboolean wl_scan_back(const WlTrace *trace, const WlRoles *roles, const WlTask *task, WlTime time,
                      guint reach, WlSighting *sighting);

/* Whether an interrupt wrote the event, so that it says nothing of the task whose name it bears. */
gboolean wl_is_in_interrupt(const WlTrace *trace, const WlSighting *sighting);

/* What one task did, of what all did. */
typedef struct {
    const WlTask *task; /* NULL if no task did any. */
    gint64 amount, whole;
} WlShare;

/*
 * The task that itself wrote most of the scan's first few thousand events. With a `pass`, each
 * counts for the value of its `field`.
 */
WlShare wl_main_writer(WlScan scan, WlPass *pass, const char *field);

/* The task in whose name the event was written, perhaps the idle one; or NULL. */
const WlTask *wl_task_of_sighting(const WlTrace *trace, const WlSighting *sighting);
/* A numeric field of the event, or `unknown`. */
gint64 wl_read_number(WlDecoder *decoder, WlEventRef ref, const char *field, gint64 unknown);
