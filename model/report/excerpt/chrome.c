/*
 * The Trace Event Format of Chrome, which Perfetto opens. Slices of one of its threads must nest,
 * so CPUs, interrupts and task states each get a process of their own, beyond any real pid.
 */
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/program.h"
#include "base/text.h"
#include "kernel/processes.h"
#include "latency/samples.h"
#include "report/excerpt/event-lines.h"
#include "report/excerpt/excerpt.h"

/* Stands for a name that only events outside the range give. */
#define UNNAMED "<...>"
#define N_PIECES 8
#define EVENTS_PER_PIECE 2048

enum {
    PROCESS_CPUS = WL_MAX_PID + 1,
    PROCESS_INTERRUPTS,
    PROCESS_STATES,
    PROCESS_EVENTS,
    FIRST_MADE_UP_THREAD,
};

typedef struct {
    const WlExcerpt *excerpt;
    const WlTrace *trace;
    WlRange range;
    atomic_bool *emitters; /* By task id: it has events in the range. */
    GHashTable *entered;   /* The interrupts that begin in it. */
    int fd;                /* -1 while the text is only gathered. */
    WlJob *job;
    WlJson *json;
    int next_thread;
    GError *error;
} Output;

/* A thread is named when its first entry comes, so that empty ones do not appear. */
typedef struct {
    int pid, tid;
    const char *name;
    gboolean is_named;
} Thread;

static void flush(Output *output, GString *text, gsize least)
{
    if (output->error || !wl_excerpt_flush(output->fd, text, least, output->job, &output->error))
        g_string_truncate(text, 0);
}

static void begin_entry(Output *output, const char *phase, int pid, int tid, const char *name)
{
    WlJson *json = output->json;
    if (output->fd >= 0)
        flush(output, json->out, WL_FLUSH_SIZE);
    wl_json_begin_object(json, NULL);
    wl_json_text(json, "ph", phase);
    wl_json_number(json, "pid", pid);
    wl_json_number(json, "tid", tid);
    wl_json_text(json, "name", name);
}

static void end_args_and_entry(Output *output)
{
    wl_json_end(output->json);
    wl_json_end(output->json);
}

static void put_name(Output *output, const char *what, int pid, int tid, const char *name)
{
    begin_entry(output, "M", pid, tid, what);
    wl_json_begin_object(output->json, "args");
    wl_json_text(output->json, "name", name);
    end_args_and_entry(output);
}

static void put_microseconds(Output *output, const char *key, WlTime time)
{
    /* Perfetto truncates the product, and drops a slice that then outlasts its parent by 1 ns. */
    gboolean falls_short = (WlTime)((double)time / 1000 * 1000) < time;
    wl_json_number(output->json, key, time / 1000);
    wl_append_padded(g_string_append_c(output->json->out, '.'), time % 1000, 3, '0');
    wl_append_bytes(output->json->out, "1", falls_short);
}

static void name_thread(Output *output, Thread *thread)
{
    if (!thread->is_named)
        put_name(output, "thread_name", thread->pid, thread->tid, thread->name);
    thread->is_named = TRUE;
}

static void begin_timed(Output *output, const char *phase, Thread *thread, const char *name,
                        WlTime time)
{
    name_thread(output, thread);
    begin_entry(output, phase, thread->pid, thread->tid, name);
    put_microseconds(output, "ts", time);
}

/* NULL for a step that is left out. */
typedef char *(*NameFunc)(Output *output, guint32 value, WlTime start);

static void put_spans(Output *output, Thread *thread, const WlSteps *steps, NameFunc name_of)
{
    guint32 step = wl_steps_find(steps, output->range.from);
    for (step = step == WL_NO_STEP ? 0 : step;
         step < steps->length && steps->times[step] <= output->range.to && !output->error; step++) {
        WlTime from = MAX(steps->times[step], output->range.from),
               to = MIN(wl_steps_end(steps, step), output->range.to);
        g_autofree char *name = wl_span_class(steps->values[step])
                                    ? name_of(output, steps->values[step], steps->times[step])
                                    : NULL;
        if (!name)
            continue;
        begin_timed(output, "X", thread, name, from);
        put_microseconds(output, "dur", to - from);
        wl_json_end(output->json);
    }
}

static gboolean takes_part(const Output *output, const WlTask *task)
{
    guint32 last = wl_steps_find(&task->states, output->range.to);
    return (last != WL_NO_STEP && task->states.times[last] >= output->range.from) ||
           output->emitters[task->id];
}

static const char *name_task(const Output *output, const WlTask *task, WlTime time)
{
    const char *name = wl_excerpt_task_name(output->excerpt, task, MAX(time, output->range.from));
    return name && takes_part(output, task) ? name : UNNAMED;
}

static char *name_runner(Output *output, guint32 value, WlTime start)
{
    if (wl_span_class(value) != WL_CPU_BUSY)
        return NULL;
    const WlTask *task = wl_trace_task(output->trace, wl_span_payload(value));
    return g_strdup_printf("%s (%d)", name_task(output, task, start), task->pid);
}

static char *name_loss(Output *output, guint32 value, WlTime start)
{
    return g_strdup("Events lost");
}

static char *name_interrupt(Output *output, guint32 value, WlTime start)
{
    gpointer key = GUINT_TO_POINTER(wl_span_payload(value));
    if (start >= output->range.from && wl_span_class(value) == WL_INTERRUPT_ENTERED)
        g_hash_table_add(output->entered, key);
    return g_hash_table_contains(output->entered, key)
               ? wl_trace_interrupt_name(output->trace, wl_span_payload(value))
               : g_strdup(UNNAMED);
}

static char *name_state(Output *output, guint32 value, WlTime start)
{
    WlState state = wl_span_class(value);
    return state == WL_STATE_SLEEPING || state == WL_STATE_UNKNOWN
               ? NULL
               : g_strdup(wl_state_label(state));
}

static char *name_marker(Output *output, guint32 value, WlTime start)
{
    return start < output->range.from
               ? NULL
               : g_strdup(wl_names_get(output->trace->names, wl_span_payload(value)));
}

static void put_track(Output *output, int pid, const char *name, const WlSteps *steps,
                      NameFunc name_of)
{
    put_spans(output, &(Thread){pid, output->next_thread++, name, FALSE}, steps, name_of);
}

static void put_cpu(Output *output, guint number)
{
    static const char *const levels[] = {"softirqs", "hardware", "timers"};
    const WlCpu *cpu = &output->trace->cpus[number];
    g_autofree char *name = g_strdup_printf("CPU %d", number);
    g_autofree char *losses = g_strdup_printf("CPU %d, lost events", number);
    put_track(output, PROCESS_CPUS, name, &cpu->tasks, name_runner);
    put_track(output, PROCESS_CPUS, losses, &cpu->blind, name_loss);
    for (guint level = 0; level < WL_N_INTERRUPT_LEVELS; level++) {
        g_autofree char *title = g_strdup_printf("%s, %s", name, levels[level]);
        put_track(output, PROCESS_INTERRUPTS, title, &cpu->interrupts[level], name_interrupt);
    }
}

static void put_task(Output *output, const WlTask *task)
{
    if (!takes_part(output, task))
        return;
    const char *name = name_task(output, task, output->range.to);
    g_autofree char *title = g_strdup_printf("%s (%d)", name, task->pid);
    put_track(output, PROCESS_STATES, title, &task->states, name_state);
    guint32 head = wl_process_of(output->trace, task->id);
    const WlTask *leader = head == WL_NO_TASK ? task : wl_trace_task(output->trace, head);
    g_autofree char *async_title = g_strdup_printf("%s, asynchronous", name);
    Thread own = {leader->pid, task->pid, name, FALSE};
    for (guint level = 0; level < task->markers.n_levels; level++)
        put_spans(output, &own, &task->markers.levels[level], name_marker);
    for (guint level = 0; level < task->async_markers.n_levels; level++)
        put_track(output, leader->pid, async_title, &task->async_markers.levels[level],
                  name_marker);
    if (own.is_named || task->async_markers.n_levels > 0)
        put_name(output, "process_name", leader->pid, leader->pid,
                 name_task(output, leader, output->range.to));
}

static void put_counter(Output *output, const WlCounter *counter)
{
    const WlSeries *series = &counter->readings;
    guint32 end = wl_series_count_before(series, output->range.to + 1);
    for (guint32 i = wl_series_count_before(series, output->range.from); i < end && !output->error;
         i++) {
        begin_entry(output, "C", counter->pid, counter->pid, counter->name);
        put_microseconds(output, "ts", series->points[i].time);
        char value[32];
        g_snprintf(value, sizeof value,
                   counter->decimals > 0 ? "%" G_GINT64_FORMAT "e-%d" : "%" G_GINT64_FORMAT,
                   series->points[i].value, counter->decimals);
        wl_json_begin_object(output->json, "args");
        wl_json_literal(output->json, "value", value);
        end_args_and_entry(output);
    }
}

static void put_event(Output *output, Thread *thread, WlDecoder *decoder, WlEventRef ref)
{
    WlEvent event;
    if (!wl_decoder_read(decoder, ref, &event) && !output->error)
        wl_excerpt_fail_changed(&output->error);
    const WlTask *task = wl_trace_task_at(output->trace, event.pid, event.cpu, event.time);
    const char *task_name = wl_excerpt_task_name(output->excerpt, task, event.time);
    if (task && !output->emitters[task->id])
        output->emitters[task->id] = TRUE;
    begin_timed(output, "i", thread, event.type->name, event.time);
    wl_json_text(output->json, "s", "t");
    wl_json_text(output->json, "cat", event.type->system);
    wl_json_begin_object(output->json, "args");
    wl_json_text(output->json, "task", task_name ? task_name : UNNAMED);
    wl_json_number(output->json, "pid", event.pid);
    wl_json_text(output->json, "text", wl_decoder_text(decoder, &event));
    wl_json_event_fields(output->json, "fields", &event);
    end_args_and_entry(output);
}

/* A stretch of one stream's events, put into words beside others while the last ones are written.
 */
typedef struct {
    WlDecoder *decoder;
    GString *text, *finished;
    GError *error;
} Piece;

typedef struct {
    Output *output;
    Output blank; /* What each piece starts from. */
    WlJson json;
    Piece pieces[N_PIECES];
    Thread thread;
    WlEventRef next;
    guint32 end;
} Round;

static void put_piece(guint job, gpointer data)
{
    Round *round = data;
    if (job == 0) {
        for (guint i = 0; i < N_PIECES; i++)
            flush(round->output, round->pieces[i].finished, 0);
        return;
    }
    Piece *piece = &round->pieces[job - 1];
    Output output = round->blank;
    WlJson json = round->json;
    Thread thread = round->thread;
    output.json = &json;
    json.out = piece->text;
    guint64 first = round->next.index + (guint64)(job - 1) * EVENTS_PER_PIECE;
    for (guint64 i = first; i < MIN(first + EVENTS_PER_PIECE, round->end); i++)
        put_event(&output, &thread, piece->decoder, (WlEventRef){round->next.stream, i});
    piece->error = output.error;
}

static void put_stream(Round *round, const WlStream *stream)
{
    Output *output = round->output;
    g_autofree char *name = g_strchomp(g_strdup_printf("CPU %d %s", stream->cpu, stream->buffer));
    round->thread = (Thread){PROCESS_EVENTS, output->next_thread++, name, FALSE};
    round->next = (WlEventRef){stream, wl_stream_count_before(stream, output->range.from)};
    round->end = wl_stream_count_before(stream, output->range.to + 1);
    if (round->next.index >= round->end)
        return;
    name_thread(output, &round->thread);
    flush(output, output->json->out, 0);
    for (guint32 count = 1; count > 0 && !output->error; round->next.index += count) {
        count = MIN(round->end - round->next.index, N_PIECES * EVENTS_PER_PIECE);
        wl_parallel_for(1 + (count + EVENTS_PER_PIECE - 1) / EVENTS_PER_PIECE, put_piece, round);
        wl_job_advance(output->job, count);
        for (Piece *piece = round->pieces; piece < round->pieces + N_PIECES; piece++) {
            if (!output->error)
                output->error = g_steal_pointer(&piece->error);
            g_clear_error(&piece->error);
            *piece = (Piece){piece->decoder, piece->finished, piece->text, NULL};
        }
    }
}

static void put_events(Output *output)
{
    Round round = {.output = output, .blank = *output, .json = *output->json};
    round.blank.fd = -1;
    round.blank.error = NULL;
    for (guint i = 0; i < N_PIECES; i++)
        round.pieces[i] =
            (Piece){wl_decoder_new(output->trace), g_string_new(NULL), g_string_new(NULL), NULL};
    for (guint id = 0; id < output->trace->streams->len; id++)
        put_stream(&round, wl_trace_stream(output->trace, id));
    for (guint i = 0; i < N_PIECES; i++) {
        wl_decoder_free(round.pieces[i].decoder);
        g_string_free(round.pieces[i].text, TRUE);
        g_string_free(round.pieces[i].finished, TRUE);
    }
}

static gboolean write_json(const WlExcerpt *excerpt, int fd, WlJob *job, GError **error)
{
    static const char *const processes[] = {"CPUs", "Interrupts", "Task states", "Events"};
    const WlTrace *trace = excerpt->trace;
    g_autoptr(GString) out = g_string_new(NULL);
    WlJson *json = &(WlJson){out, .indented_depth = 2};
    wl_json_begin_object(json, NULL);
    wl_json_text(json, "displayTimeUnit", "ns");
    wl_json_begin_array(json, "traceEvents");
    WlRange range = {MAX(excerpt->range.from, trace->start), MIN(excerpt->range.to, trace->end)};
    g_autofree atomic_bool *emitters = g_new0(atomic_bool, trace->tasks->len);
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    Output output = {excerpt, trace, range, emitters, entered, fd, job, json, FIRST_MADE_UP_THREAD,
                     NULL};
    for (int pid = PROCESS_CPUS; pid <= PROCESS_EVENTS; pid++)
        put_name(&output, "process_name", pid, pid, processes[pid - PROCESS_CPUS]);
    wl_job_begin_stage(job, 0.7, wl_excerpt_count(excerpt));
    put_events(&output);
    wl_job_begin_stage(job, 0.8, trace->n_cpus);
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++, wl_job_advance(job, 1))
        put_cpu(&output, cpu);
    const WlNest *devices = wl_device_spans(trace);
    for (guint level = 0; devices && level < devices->n_levels; level++)
        put_track(&output, PROCESS_CPUS, "GPU and displays", &devices->levels[level], name_marker);
    wl_job_begin_stage(job, 1, trace->tasks->len);
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++, wl_job_advance(job, 1))
        put_task(&output, wl_trace_task(trace, id));
    for (guint i = 0; i < trace->counters->len; i++)
        put_counter(&output, &g_array_index(trace->counters, WlCounter, i));
    wl_json_end(json);
    wl_json_end(json);
    if (!output.error)
        return wl_excerpt_flush(fd, g_string_append(out, "\n"), 0, job, error);
    g_propagate_error(error, output.error);
    return FALSE;
}

gboolean wl_excerpt_write_chrome(const WlExcerpt *excerpt, int fd, WlJob *job, GError **error)
{
    if (excerpt->trace->timeless)
        return wl_fail(error, WL_ERROR_UNSUPPORTED,
                       _("This trace’s clock does not count nanoseconds, which Chrome JSON needs"));
    /* The names of states and interrupts are translated, but the file is the same everywhere. */
    WlSpeech speech = wl_speech_begin_plain();
    gboolean written = write_json(excerpt, fd, job, error);
    wl_speech_end(speech);
    return written;
}
