/*
 * For formats whose records cannot be read again where they lie: takes events roughly in order,
 * keeps their records in a store, and hands them to the builder in time order.
 *
 * Events come in rounds, as in perf.data: none is earlier than any of the round before last. So a
 * round can be handed over once the next has ended.
 */
#pragma once

#include "readers/spool/store.h"

typedef struct WlSpool WlSpool;
/* One CPU of one buffer. */
typedef struct WlQueue WlQueue;

/* A round ends by itself after `round_size` bytes of records. */
WlSpool *wl_spool_new(WlBuilder *builder, gsize round_size);
void wl_spool_free(WlSpool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlSpool, wl_spool_free)
WlStore *wl_spool_store(const WlSpool *spool);

/* These two return NULL past a limit, which makes the spool fail. The second takes `type`. */
WlQueue *wl_spool_queue(WlSpool *spool, const char *buffer, guint64 cpu);
WlEventType *wl_spool_add_type(WlSpool *spool, WlEventType *type);

/* Stores the event's record with `text` after it. Without text, it is described by its fields. */
void wl_spool_add(WlSpool *spool, WlQueue *queue, const WlEvent *event, const char *text,
                  gsize length);
/* Adds to the text, or else the call chain, of the event last added. */
void wl_spool_extend(WlSpool *spool, gboolean to_chain, const char *bytes, gsize size);
/* The time of the queue's last event was computed, and gives way to that of its next. */
void wl_queue_mark_estimate(WlQueue *queue);
/* It has all of the events only after wl_spool_finish(). */
WlIntake *wl_queue_intake(const WlQueue *queue);
gboolean wl_queue_is_empty(const WlQueue *queue);
/* As wl_intake_add_loss() and wl_intake_add_hole(), before the queue's next event. */
void wl_queue_add_loss(WlQueue *queue, guint64 count);
void wl_queue_add_hole(WlQueue *queue);
/* For damage that may have hit any CPU: a hole in each queue that has events. */
void wl_spool_add_holes(WlSpool *spool);

void wl_spool_end_round(WlSpool *spool);
gboolean wl_spool_has_failed(const WlSpool *spool);
/* Hands over the rest. Reports any earlier failure, and cancellation. */
gboolean wl_spool_finish(WlSpool *spool, GError **error);
