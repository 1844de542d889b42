/*
 * Runs a filter over slices of the streams, in parallel.
 *
 * Most verdicts follow from an event's type and task alone. They are worked out once for each such
 * pair and kept in a table, so the inner loop is two look-ups; only the rest is read from the file.
 */
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "filter/tree.h"

/* Multiples of 64, so that no two threads write to one word. */
#define SLICE_LENGTH (1u << 21)
#define EVENTS_PER_REPORT (1u << 15)
#define TASK_BITS 11
#define MOST_TASKS_KEPT (1 << TASK_BITS)
#define NOT_JUDGED 0xff

typedef struct {
    const WlFilter *filter;
    const WlEventSet *within;
    WlEventSet *set;
    WlJob *job;
    GArray *slices; /* WlEventRef: where each starts. */
    atomic_bool file_changed;
} Run;

/* A task under one name. */
typedef struct {
    int pid;
    guint32 end; /* From this event on, the pid may be another task's or have another name. */
    const char *name;
    guint8 *verdicts; /* By slot. */
} Emitter;

typedef struct {
    Run *run;
    const WlStream *stream;
    WlPass *pass; /* Only for reading. */
    GString *scratch;
    Emitter emitters[MOST_TASKS_KEPT];
    WlArena verdicts;
} Worker;

static WlTime next_change(const WlTask *task, WlTime time)
{
    if (task->names.length < 2)
        return task->superseded;
    guint32 step = wl_steps_find(&task->names, time);
    return MIN(task->superseded, wl_steps_end(&task->names, step == WL_NO_STEP ? 0 : step));
}

static Emitter *find_emitter(Worker *worker, int pid, guint32 index)
{
    Emitter *emitter = &worker->emitters[wl_spread(pid, TASK_BITS)];
    if (G_LIKELY(emitter->pid == pid && index < emitter->end))
        return emitter;
    const WlFilter *filter = worker->run->filter;
    const WlStream *stream = worker->stream;
    WlTime time = wl_stream_time(stream, index);
    const WlTask *task =
        filter->uses_task ? wl_trace_task_at(filter->trace, pid, stream->cpu, time) : NULL;
    WlTime change = task ? next_change(task, time) : WL_TIME_MAX;
    emitter->pid = pid;
    emitter->name = task ? wl_trace_task_name_at(filter->trace, task, time) : "";
    emitter->end = change == WL_TIME_MAX ? stream->length : wl_stream_count_before(stream, change);
    emitter->end = MAX(emitter->end, index + 1);
    if (!emitter->verdicts)
        emitter->verdicts = wl_arena_take(&worker->verdicts, filter->types->len);
    memset(emitter->verdicts, NOT_JUDGED, filter->types->len);
    return emitter;
}

static guint8 no_role(const WlEventType *type)
{
    return 0;
}

static G_GNUC_NO_INLINE gboolean judge(Worker *worker, Emitter *emitter, guint32 index, guint slot)
{
    const WlFilter *filter = worker->run->filter;
    const WlStream *stream = worker->stream;
    WlCandidate candidate = {
        .trace = filter->trace,
        .event = {.type = filter->types->pdata[slot], .cpu = stream->cpu, .pid = emitter->pid},
        .slot = slot,
        .task = emitter->name,
        .buffer = stream->buffer,
    };
    if (emitter->verdicts[slot] == NOT_JUDGED)
        emitter->verdicts[slot] =
            filter->root ? wl_node_judge(filter->root, &candidate) : WL_VERDICT_YES;
    if (emitter->verdicts[slot] != WL_VERDICT_DEPENDS)
        return emitter->verdicts[slot];
    if (!wl_event_set_has(worker->run->within, stream, index))
        return FALSE;

    if (!worker->pass)
        worker->pass = wl_pass_new(filter->trace, no_role, NULL, (WlRange){0, 0});
    candidate.pass = worker->pass;
    candidate.scratch = worker->scratch;
    candidate.event = *wl_pass_read(worker->pass, (WlEventRef){stream, index});
    if (candidate.event.record)
        return wl_node_judge(filter->root, &candidate) == WL_VERDICT_YES;
    worker->run->file_changed = TRUE;
    return FALSE;
}

static void sift(Worker *worker, guint32 first, guint32 end)
{
    const WlStream *stream = worker->stream;
    const WlFilter *filter = worker->run->filter;
    const WlRun *runs = (const WlRun *)stream->runs->data;
    const guint16 *slots = filter->slots, *types = stream->types;
    guint64 *words = wl_event_set_words(worker->run->set, stream->id), word = 0;
    guint32 run = wl_stream_find_run(stream, first);
    for (guint32 index = first; index < end;) {
        guint32 run_end =
            filter->uses_task && run + 1 < stream->runs->len ? runs[run + 1].first : end;
        Emitter *emitter = find_emitter(worker, runs[run].pid, index);
        const guint8 *verdicts = emitter->verdicts;
        for (guint32 stop = MIN(MIN(run_end, end), emitter->end); index < stop; index++) {
            guint64 verdict = verdicts[slots[types[index]]];
            if (G_UNLIKELY(verdict > WL_VERDICT_YES))
                verdict = judge(worker, emitter, index, slots[types[index]]);
            word = (index % 64 ? word : 0) | verdict << index % 64;
            words[index / 64] = word;
        }
        run += index == run_end;
    }
    if (!worker->run->within)
        return;
    const guint64 *allowed = wl_event_set_words((WlEventSet *)worker->run->within, stream->id);
    for (guint32 at = first / 64; at <= (end - 1) / 64; at++)
        words[at] &= allowed[at];
}

static void sift_slice(guint index, gpointer data)
{
    Run *run = data;
    WlEventRef slice = g_array_index(run->slices, WlEventRef, index);
    g_autofree Worker *worker = g_new0(Worker, 1);
    worker->scratch = g_string_new(NULL);
    worker->run = run;
    worker->stream = slice.stream;
    guint32 end = slice.index + MIN(slice.stream->length - slice.index, SLICE_LENGTH);
    for (guint32 first = slice.index; first < end; first += EVENTS_PER_REPORT) {
        guint32 count = MIN(end - first, EVENTS_PER_REPORT);
        if (run->file_changed || !wl_job_advance(run->job, count))
            break;
        sift(worker, first, first + count);
    }
    g_string_free(worker->scratch, TRUE);
    wl_arena_clear(&worker->verdicts);
    g_clear_pointer(&worker->pass, wl_pass_free);
}

WlEventSet *wl_filter_run(const WlFilter *filter, const WlEventSet *within, WlJob *job,
                          GError **error)
{
    const WlTrace *trace = filter->trace;
    g_autoptr(WlEventSet) set = wl_event_set_new(trace);
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(WlEventRef));
    for (guint id = 0; id < trace->streams->len; id++) {
        WlEventRef slice = {wl_trace_stream(trace, id), 0};
        for (; slice.index < slice.stream->length; slice.index += SLICE_LENGTH)
            g_array_append_val(slices, slice);
    }
    Run run = {filter, within, set, job, slices, FALSE};
    wl_parallel_for(slices->len, sift_slice, &run);
    if (!wl_job_check(job, error))
        return NULL;
    if (run.file_changed) {
        wl_fail(error, WL_ERROR_DAMAGED, _("The file has changed since it was opened"));
        return NULL;
    }
    wl_event_set_seal(set);
    return g_steal_pointer(&set);
}
