/*
 * A quick way into an intake, for a stretch of ordinary events.
 *
 * A batch does what wl_intake_add() does, from a local variable that the compiler can keep
 * in registers, and with no branch that depends on an event's type or task. Events that hold facts
 * are only noted; the reader hands them to wl_intake_take_fact() once the batch is closed.
 */
#pragma once

#include "readers/common/intake.h"

#define WL_EXPRESS_LENGTH 256

/* A type's id, and whether its events hold facts. */
typedef guint32 WlRoute;

#define WL_NO_ROUTE ((WlRoute)G_MAXUINT16)

static inline WlRoute wl_route_of(const WlEventType *type, const WlFactPlan *plans)
{
    return type->id | (plans[type->id].kind != WL_FACT_NONE) << 16;
}

/* A batch's events, until it closes. */
typedef struct {
    guint32 times[WL_EXPRESS_LENGTH];
    guint16 locations[WL_EXPRESS_LENGTH], types[WL_EXPRESS_LENGTH];
    WlRun runs[WL_EXPRESS_LENGTH];
    guint32 facts[WL_EXPRESS_LENGTH]; /* Which of them hold one. */
} WlExpressNotes;

typedef struct {
    gsize length, room, n_runs, n_facts;
    guint32 n_types;
    gint32 pid;
    guint64 time, latest; /* Counted from the stream's last block. */
} WlExpressBatch;

/* For events from `earliest` to `latest`. Fails when the next event needs care. */
static inline gboolean wl_express_open(WlExpressBatch *batch, const WlIntake *intake,
                                       guint64 earliest, guint64 latest)
{
    const WlStream *stream = intake->log.stream;
    guint32 end = MIN(intake->plain_end, stream->capacity);
    latest = MIN(latest, (guint64)intake->kept.to);
    *batch = (WlExpressBatch){
        .room = MIN(end - stream->length, WL_EXPRESS_LENGTH),
        .n_types = intake->log.n_types,
        .pid = stream->last_pid,
        .time = earliest - stream->last_block.time,
        .latest = MIN(latest - stream->last_block.time, G_MAXUINT32),
    };
    return stream->length < end && earliest >= (guint64)intake->last_time && earliest <= latest;
}

/*
 * `delay` counts from the event before, and `offset` from the stream's last anchor. Fails, adding
 * nothing, at an event for wl_intake_add().
 */
static inline gboolean wl_express_add(WlExpressBatch *batch, WlExpressNotes *notes, guint32 delay,
                                      WlRoute route, int pid, guint16 offset)
{
    gsize index = batch->length;
    guint16 type = route;
    if (G_UNLIKELY(index == batch->room || batch->time + delay > batch->latest ||
                   type >= batch->n_types || (guint)pid > WL_MAX_PID))
        return FALSE;
    notes->times[index] = batch->time += delay;
    notes->locations[index] = offset;
    notes->types[index] = type;
    notes->runs[batch->n_runs] = (WlRun){index, pid};
    batch->n_runs += pid != batch->pid;
    notes->facts[batch->n_facts] = index;
    batch->n_facts += route >> 16;
    batch->pid = pid;
    batch->length++;
    return TRUE;
}

/* Stores the events, of which there is at least one. */
void wl_express_close(WlExpressBatch batch, WlExpressNotes *notes, WlIntake *intake);
