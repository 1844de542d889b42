#include "trackers/fact-log.h"

#include "base/column.h"

/* Chunks grow with the log, since there may be thousands of logs. */
#define FIRST_CHUNK_SIZE 4096

void wl_fact_log_init(WlFactLog *log, WlStream *stream)
{
    *log = (WlFactLog){
        .stream = stream,
        .clock_samples = wl_array_new(sizeof(WlClockSample)),
        .thread_execs = g_array_new(FALSE, FALSE, sizeof(WlFact)),
        .switched_in = WL_NO_PID,
    };
}

void wl_fact_log_drop_chunk(WlFactLog *log)
{
    WlFactChunk *next = log->first->next;
    wl_column_resize(log->first, log->first->size, 0);
    log->first = next;
}

void wl_fact_log_clear(WlFactLog *log)
{
    while (log->first)
        wl_fact_log_drop_chunk(log);
    g_free(log->type_counts);
    wl_array_free(log->clock_samples);
    g_array_unref(log->thread_execs);
}

void wl_fact_log_note_rare(WlFactLog *log, const WlFact *fact)
{
    if (fact->kind == WL_FACT_GAP_END) {
        log->switched_in = WL_NO_PID;
    } else if (fact->kind == WL_FACT_EXEC && fact->task.pid != fact->other.pid) {
        g_array_append_vals(log->thread_execs, fact, 1);
    } else if (fact->kind == WL_FACT_TIMER_ENTRY && (guint64)fact->timer.time <= WL_TIME_MAX) {
        WlTime time = wl_stream_time(log->stream, fact->index);
        WlClockSample sample = {time, time - fact->timer.time};
        WL_APPEND(log->clock_samples, sample);
    }
}

void wl_fact_log_add_chunk(WlFactLog *log)
{
    gsize size = log->last ? MIN(2 * log->last->size, WL_HUGE_PAGE_SIZE) : FIRST_CHUNK_SIZE;
    WlFactChunk *chunk = wl_column_resize(NULL, 0, size);
    *chunk = (WlFactChunk){.end = chunk->facts, .size = size};
    *(log->last ? &log->last->next : &log->first) = chunk;
    log->last = chunk;
}

void wl_fact_log_admit_type(WlFactLog *log, guint type)
{
    log->type_counts = g_renew(guint32, log->type_counts, type + 1);
    while (log->n_types <= type)
        log->type_counts[log->n_types++] = 0;
}

void wl_fact_log_join(WlFactLog *log, WlFactLog *sequel)
{
    gboolean is_past_joint = FALSE;
    for (WlFactChunk *chunk = sequel->first; chunk; chunk = chunk->next) {
        for (WlFact *fact = chunk->facts; fact < chunk->end; fact = wl_fact_after(fact)) {
            fact->index += log->stream->length;
            if (is_past_joint || (fact->kind != WL_FACT_SWITCH && fact->kind != WL_FACT_GAP_END))
                continue;
            is_past_joint = TRUE;
            log->n_mismatches += fact->kind == WL_FACT_SWITCH && wl_fact_log_mismatches(log, fact);
            log->switched_in = sequel->switched_in;
        }
    }
    if (sequel->first) {
        *(log->last ? &log->last->next : &log->first) = g_steal_pointer(&sequel->first);
        log->last = sequel->last;
    }
    log->n_facts += sequel->n_facts;
    log->n_switches += sequel->n_switches;
    log->n_mismatches += sequel->n_mismatches;
    if (sequel->n_types > log->n_types)
        wl_fact_log_admit_type(log, sequel->n_types - 1);
    for (guint type = 0; type < sequel->n_types; type++)
        log->type_counts[type] += sequel->type_counts[type];
    wl_array_append(log->clock_samples, sequel->clock_samples->data, sequel->clock_samples->len);
    g_array_append_vals(log->thread_execs, sequel->thread_execs->data, sequel->thread_execs->len);
}
