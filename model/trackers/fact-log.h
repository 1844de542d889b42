/* The facts of one stream, with what the trackers must know before they start. */
#pragma once

#include "trackers/facts.h"

#define WL_FACTS_PER_CHUNK 16000

typedef struct WlFactChunk {
    struct WlFactChunk *next;
    guint32 length;
    WlFact facts[WL_FACTS_PER_CHUNK];
} WlFactChunk;

/* One hrtimer expiry: the trace's clock minus the timer's own. */
typedef struct {
    WlTime time, offset;
} WlClockSample;

typedef struct {
    WlStream *stream;
    WlFactChunk *first, *last;
    guint64 n_facts;
    GArray *type_counts;         /* guint32 by type id */
    GArray *clock_samples;       /* WlClockSample */
    GArray *thread_execs;        /* WlFact: those in which the pid changed. */
    gint32 switched_in;          /* By the last switch, or WL_NO_PID. */
    guint64 n_switches, n_jumps; /* A jump switches out a task that was not switched in. */
} WlFactLog;

void wl_fact_log_init(WlFactLog *log, WlStream *stream);
void wl_fact_log_clear(WlFactLog *log);
void wl_fact_log_add(WlFactLog *log, const WlFact *fact, WlTime time);
void wl_fact_log_drop_chunk(WlFactLog *log);

static inline guint32 wl_fact_log_count(const WlFactLog *log, guint type)
{
    return type < log->type_counts->len ? g_array_index(log->type_counts, guint32, type) : 0;
}
