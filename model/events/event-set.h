/* Some of a trace's events, as a bit beside each: what a filter lets through, or a search found. */
#pragma once

#include "trace.h"

typedef struct WlEventSet WlEventSet;

/* Empty. Fill it, seal it, and from then on any thread may read it. */
WlEventSet *wl_event_set_new(const WlTrace *trace);
WlEventSet *wl_event_set_ref(const WlEventSet *set);
void wl_event_set_unref(WlEventSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlEventSet, wl_event_set_unref)

/* Event i of the stream is bit i % 64 of word i / 64. */
guint64 *wl_event_set_words(WlEventSet *set, guint stream);
void wl_event_set_seal(WlEventSet *set);

/* NULL is the set of all events. */
gboolean wl_event_set_has(const WlEventSet *set, const WlStream *stream, guint32 index);
/* How many of the stream's first `end` events are in the set. */
guint32 wl_event_set_rank(const WlEventSet *set, const WlStream *stream, guint32 end);
guint64 wl_event_set_count(const WlEventSet *set, const WlTrace *trace);
/* The member that has `rank` members before it; the stream's length if there is none. */
guint32 wl_event_set_select(const WlEventSet *set, const WlStream *stream, guint32 rank);
/* The first member at or after `index`; likewise. */
guint32 wl_event_set_next(const WlEventSet *set, const WlStream *stream, guint32 index);
/* `set` if it was made for this trace, and else NULL. */
const WlEventSet *wl_event_set_for(const WlEventSet *set, const WlTrace *trace);
/* Makes a block of memory at the first call for each `key`, and keeps it as long as the set. */
gconstpointer wl_event_set_derive(const WlEventSet *set,
                                  gpointer (*make)(const WlEventSet *set, gconstpointer key),
                                  gconstpointer key);
