/* The facts of one stream, with what the trackers must know before they start. */
#pragma once

#include "trackers/facts.h"

typedef struct WlFactChunk {
    struct WlFactChunk *next;
    WlFact *end; /* Step there with wl_fact_after(). */
    gsize size;
    WlFact facts[];
} WlFactChunk;

/* One hrtimer expiry: the trace's clock minus the timer's own. */
typedef struct {
    WlTime time, offset;
} WlClockSample;

typedef struct {
    WlStream *stream;
    WlFactChunk *first, *last;
    guint64 n_facts;
    guint32 *type_counts, n_types;
    WlArray *clock_samples;           /* WlClockSample */
    GArray *thread_execs;             /* WlFact: those in which the pid changed. */
    gint32 switched_in;               /* By the last switch, or WL_NO_PID. */
    guint64 n_switches, n_mismatches; /* A mismatch switches out a task that was not switched in. */
    /* Programs wrote it, apart from the kernel's recording, whose losses and end it does not share.
     */
    gboolean is_of_programs;
} WlFactLog;

void wl_fact_log_init(WlFactLog *log, WlStream *stream);
void wl_fact_log_clear(WlFactLog *log);
void wl_fact_log_admit_type(WlFactLog *log, guint type);
void wl_fact_log_drop_chunk(WlFactLog *log);
/* Moves here the facts of `sequel`, whose first event follows the last of this log's stream. */
void wl_fact_log_join(WlFactLog *log, WlFactLog *sequel);

/* The slow paths of the next two functions. */
void wl_fact_log_add_chunk(WlFactLog *log);
void wl_fact_log_note_rare(WlFactLog *log, const WlFact *fact);

/* Where the next fact goes. It counts only after wl_fact_log_commit(). */
static inline WlFact *wl_fact_log_next(WlFactLog *log)
{
    if (G_UNLIKELY(!log->last ||
                   (char *)(log->last->end + 1) > (char *)log->last + log->last->size))
        wl_fact_log_add_chunk(log);
    return log->last->end;
}

static inline gboolean wl_fact_log_mismatches(const WlFactLog *log, const WlFact *next_switch)
{
    return log->switched_in != WL_NO_PID && log->switched_in != next_switch->task.pid;
}

static inline void wl_fact_log_commit(WlFactLog *log)
{
    const WlFact *fact = log->last->end;
    log->last->end = wl_fact_after(fact);
    log->n_facts++;
    if (fact->kind == WL_FACT_SWITCH) {
        log->n_switches++;
        log->n_mismatches += wl_fact_log_mismatches(log, fact);
        log->switched_in = fact->other.pid;
    } else if (fact->kind != WL_FACT_WAKING && fact->kind != WL_FACT_WAKEUP) {
        wl_fact_log_note_rare(log, fact);
    }
}

static inline guint32 wl_fact_log_count(const WlFactLog *log, guint type)
{
    return type < log->n_types ? log->type_counts[type] : 0;
}
