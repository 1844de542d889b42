#include "readers/slices/threads.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"

/* Not so a thread id from another namespace, or one that each process counts from 1. */
static gboolean may_keep_id(const WlSliceThread *thread, const WlTrace *trace, GHashTable *taken)
{
    if (thread->id <= 0 || thread->id > WL_MAX_PID)
        return FALSE;
    gpointer id = GINT_TO_POINTER(thread->id);
    int process = GPOINTER_TO_INT(g_hash_table_lookup(trace->process_ids, id));
    return (!process || process == thread->process || thread == thread->main) &&
           g_hash_table_add(taken, id);
}

/* The pids that have begun spans in the streams read so far. */
static GHashTable *find_markers_writers(const WlBuilder *builder)
{
    GHashTable *writers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < builder->intakes->len; i++) {
        const WlFactLog *log = &((const WlIntake *)builder->intakes->pdata[i])->log;
        for (const WlFactChunk *chunk = log->first; chunk; chunk = chunk->next)
            for (const WlFact *fact = chunk->facts; fact < chunk->end; fact = wl_fact_after(fact))
                if (fact->kind == WL_FACT_MARKER && fact->marker.phase == 'B')
                    g_hash_table_add(writers,
                                     GINT_TO_POINTER(wl_stream_pid(log->stream, fact->index)));
    }
    return writers;
}

gboolean wl_slice_threads_register(const GPtrArray *threads, WlBuilder *builder, GError **error)
{
    WlTrace *trace = builder->trace;
    if (threads->len > WL_MAX_TASKS)
        return wl_fail(error, WL_ERROR_LIMIT, _("It has more than %d tasks"), WL_MAX_TASKS);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (int is_main = TRUE; is_main >= FALSE; is_main--) {
        for (guint i = 0; i < threads->len; i++) {
            WlSliceThread *thread = threads->pdata[i];
            if ((thread == thread->main) == is_main && may_keep_id(thread, trace, taken))
                thread->pid = (int)thread->id;
        }
    }
    g_autoptr(GHashTable) writers = threads->len ? find_markers_writers(builder) : NULL;
    int made_up = WL_MAX_PID;
    for (guint i = 0; i < threads->len; i++) {
        WlSliceThread *thread = threads->pdata[i];
        while (!thread->pid && made_up > 1) {
            gpointer id = GINT_TO_POINTER(--made_up);
            if (!g_hash_table_contains(taken, id) && !g_hash_table_contains(trace->process_ids, id))
                thread->pid = made_up;
        }
        gpointer pid = GINT_TO_POINTER(thread->pid);
        /* Spans from two sources need not nest, and would take each other's ends. */
        thread->track.is_async = g_hash_table_contains(writers, pid);
        if (thread->name && !g_hash_table_contains(builder->saved_names, pid))
            wl_builder_name_task(builder, thread->pid, thread->name, strlen(thread->name));
        if (!g_hash_table_contains(trace->process_ids, pid))
            wl_trace_note_process(trace, thread->pid, thread->main->pid);
    }
    return TRUE;
}

typedef struct {
    const WlStream *stream;
    WlTime until;
    int pid;
} Runner;

WlRunners *wl_runners_new(const WlTrace *trace)
{
    GArray *runners = g_array_new(FALSE, FALSE, sizeof(Runner));
    for (guint id = 0; id < trace->streams->len; id++) {
        Runner runner = {wl_trace_stream(trace, id), WL_NO_TIME, WL_NO_PID};
        if (runner.stream->length > 0 && !*runner.stream->buffer)
            g_array_append_val(runners, runner);
    }
    return runners;
}

/* A task writes its own switch-out, so the next event on a CPU is that of whoever runs there. */
static int runner_at(Runner *runner, WlTime time)
{
    const WlStream *stream = runner->stream;
    if (time <= runner->until)
        return runner->pid;
    guint32 next = wl_stream_count_before(stream, time);
    if (next == stream->length) {
        runner->until = WL_TIME_MAX;
        return runner->pid = WL_NO_PID;
    }
    guint32 run = wl_stream_find_run(stream, next);
    runner->until = wl_stream_time(stream, wl_stream_run_end(stream, run) - 1);
    return runner->pid = g_array_index(stream->runs, WlRun, run).pid;
}

int wl_runners_find_cpu(WlRunners *runners, WlSliceThread *thread, WlTime time)
{
    for (guint i = 0; i < runners->len; i++) {
        guint place = (thread->last_cpu + i) % runners->len;
        Runner *runner = &g_array_index(runners, Runner, place);
        if (runner_at(runner, time) == thread->pid) {
            thread->last_cpu = place;
            return runner->stream->cpu;
        }
    }
    return 0;
}
