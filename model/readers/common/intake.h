/* Where the events of one stream go in: into its columns, and as facts for the trackers. */
#pragma once

#include "base/limits.h"
#include "store/outline.h"
#include "trackers/fact-log.h"

typedef struct {
    _Alignas(WL_CACHE_LINE_SIZE) WlFactLog log;
    const WlFactPlan *plans;
    WlNames *names;
    WlOutline *outline;
    WlRange kept;

    WlTime last_time;
    guint32 plain_end; /* Before this index, an ordinary event needs only to be stored. */

    gboolean is_sequel, skipped_early, skipped_late;
    gboolean in_gap, in_loss, too_long;
    guint n_losses;
    guint64 uncounted_losses;
    guint64 out_of_order, unreadable;
    WlNameCache name_cache;
} WlIntake;

/* `plans` is by type. `outline` may be NULL. */
WlIntake *wl_intake_new(WlStream *stream, const WlFactPlan *plans, WlNames *names, WlRange kept,
                        WlOutline *outline);
/* For later events of the same stream, so that another thread can take them meanwhile. */
WlIntake *wl_intake_new_sequel(const WlIntake *intake);
/*
 * Goes on as if the sequel's events had been added here. Fails, changing nothing, where they would
 * have been taken otherwise: across a gap, or out of order.
 */
gboolean wl_intake_join(WlIntake *intake, WlIntake *sequel);
void wl_intake_free(WlIntake *intake);

const WlStream *wl_intake_stream(const WlIntake *intake);
/* All that follows lies beyond what is kept. */
gboolean wl_intake_is_done(const WlIntake *intake);
/* The kernel lost `count` events here; 0 if it does not say how many. */
void wl_intake_add_loss(WlIntake *intake, guint64 count);
/* Events are missing here for a reason that the reader warns of itself. */
void wl_intake_add_hole(WlIntake *intake);
/* The ring wrapped, though nothing in the stream marked it. Call after the last event. */
void wl_intake_mark_wrapped(WlIntake *intake, guint64 count);
/* The kernel's total for the stream, which is used if none of its gaps has a count. */
void wl_intake_count_losses(WlIntake *intake, guint64 total);

/* The parts of wl_intake_add(). */
void wl_intake_add_with_care(WlIntake *intake, const WlEvent *event, guint64 location);
/* Of the event that was stored last. */
void wl_intake_take_fact(WlIntake *intake, const WlEvent *event);

/* `location` comes back in WlSourceClass.fetch. An event out of order takes the last one's time. */
static inline void wl_intake_add(WlIntake *intake, const WlEvent *event, guint64 location)
{
    WlStream *stream = intake->log.stream;
    guint16 type = event->type->id;
    WlTime time = event->time;
    if (G_UNLIKELY(stream->length >= intake->plain_end || time < intake->last_time ||
                   time > intake->kept.to || type >= intake->log.n_types ||
                   (guint)event->pid > WL_MAX_PID)) {
        wl_intake_add_with_care(intake, event, location);
        return;
    }
    intake->last_time = time;
    intake->log.type_counts[type]++;
    wl_stream_append(stream, time, type, event->pid, location);
    if (intake->plans[type].kind != WL_FACT_NONE)
        wl_intake_take_fact(intake, event);
}
