#include "trackers/fact-log.h"

void wl_fact_log_init(WlFactLog *log, WlStream *stream)
{
    *log = (WlFactLog){
        .stream = stream,
        .type_counts = g_array_new(FALSE, TRUE, sizeof(guint32)),
        .clock_samples = g_array_new(FALSE, FALSE, sizeof(WlClockSample)),
        .thread_execs = g_array_new(FALSE, FALSE, sizeof(WlFact)),
        .switched_in = WL_NO_PID,
    };
}

void wl_fact_log_drop_chunk(WlFactLog *log)
{
    WlFactChunk *next = log->first->next;
    g_free(log->first);
    log->first = next;
}

void wl_fact_log_clear(WlFactLog *log)
{
    while (log->first)
        wl_fact_log_drop_chunk(log);
    g_array_unref(log->type_counts);
    g_array_unref(log->clock_samples);
    g_array_unref(log->thread_execs);
}

static void survey(WlFactLog *log, const WlFact *fact, WlTime time)
{
    if (fact->kind == WL_FACT_SWITCH) {
        log->n_switches++;
        log->n_jumps += log->switched_in != WL_NO_PID && log->switched_in != fact->task.pid;
        log->switched_in = fact->other.pid;
    } else if (fact->kind == WL_FACT_GAP_END) {
        log->switched_in = WL_NO_PID;
    } else if (fact->kind == WL_FACT_EXEC && fact->task.pid != fact->other.pid) {
        g_array_append_vals(log->thread_execs, fact, 1);
    } else if (fact->kind == WL_FACT_TIMER_ENTRY && (guint64)fact->timer.time <= WL_TIME_MAX) {
        WlClockSample sample = {time, time - fact->timer.time};
        g_array_append_val(log->clock_samples, sample);
    }
}

void wl_fact_log_add(WlFactLog *log, const WlFact *fact, WlTime time)
{
    if (!log->last || log->last->length == WL_FACTS_PER_CHUNK) {
        WlFactChunk *chunk = g_new(WlFactChunk, 1);
        chunk->next = NULL;
        chunk->length = 0;
        *(log->last ? &log->last->next : &log->first) = chunk;
        log->last = chunk;
    }
    log->last->facts[log->last->length++] = *fact;
    log->n_facts++;
    survey(log, fact, time);
}
