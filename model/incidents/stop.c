#include "incidents/stop.h"

#include "explain/tracer-subjects.h"
#include "kernel/scan.h"

/* A tool stops tracing right after its message, so that is among a stream's last. */
#define LAST_MESSAGES 16
/* How long before a marker the delay that it reports may have ended. */
#define REPORTED_WITHIN WL_SECOND
#define WAKES_BEFORE_MESSAGE 4

WL_DEFINE_ROLES(message_roles, "print", "bprint", "bputs", "tracing_mark_write", "timerlat_*",
                "osnoise_*")

/* cyclictest's figure is of the timer that last woke the thread. */
static gboolean find_break(const WlTrace *trace, const WlSighting *message, WlTime measured,
                           WlSubject *subject)
{
    const WlTask *task = wl_task_of_sighting(trace, message);
    if (!task || task->is_idle)
        return FALSE;
    guint32 step = wl_steps_find(&task->states, message->time);
    for (guint reach = 0; step != WL_NO_STEP && reach < 3 * WAKES_BEFORE_MESSAGE; reach++, step--) {
        WlWait wait;
        if (wl_wait_at_step(trace, task, step, WL_LATENCY_TIMER, &wait)) {
            *subject = wl_subject_of_wait(&wait, WL_LATENCY_TIMER);
            return TRUE;
        }
    }
    WlPoint sample = {message->time - measured, measured, task->id, message->ref.stream->cpu};
    *subject = wl_subject_of_sample(&sample, WL_MEASURE_BREAK);
    return measured > 0;
}

/* The CPU's last sample. One of timerlat's interrupt has no task, so it gets the CPU's thread. */
static gboolean find_last_sample(const WlTrace *trace, guint cpu, WlSubject *subject)
{
    static const WlMeasure measures[] = {WL_MEASURE_TIMERLAT_THREAD, WL_MEASURE_TIMERLAT_IRQ,
                                         WL_MEASURE_OSNOISE_GAP};
    gboolean found = FALSE;
    for (gsize m = 0; m < G_N_ELEMENTS(measures); m++) {
        const WlSeries *samples = wl_measure_samples(trace, measures[m]);
        guint32 count = samples->length;
        while (count > 0 && samples->points[count - 1].tag != cpu)
            count--;
        WlPoint last = count ? samples->points[count - 1] : (WlPoint){0};
        if (count == 0 || (found && last.time + last.value <= subject->end))
            continue;
        last.task = last.task == WL_NO_TASK && found ? subject->task : last.task;
        if (last.task != WL_NO_TASK) {
            *subject = wl_subject_of_sample(&last, measures[m]);
            found = TRUE;
        }
    }
    return found;
}

static gboolean read_message(const WlTrace *trace, WlDecoder *decoder, const WlSighting *message,
                             WlSubject *subject)
{
    static const char breaks[] = "hit latency threshold (";
    WlEvent event;
    wl_decoder_read(decoder, message->ref, &event);
    const char *text = wl_decoder_text(decoder, &event), *found = strstr(text, breaks);
    if (found) {
        guint64 measured = g_ascii_strtoull(found + strlen(breaks), NULL, 10);
        return find_break(trace, message,
                          measured < G_MAXINT32 ? (WlTime)measured * WL_MICROSECOND : 0, subject);
    }
    return strstr(text, "stop tracing hit") && find_last_sample(trace, event.cpu, subject);
}

static gboolean find_by_message(const WlTrace *trace, WlSubject *subject)
{
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    WlScan scan = wl_scan(trace, message_roles(trace), WL_ANY_CPU, NULL,
                          (WlRange){MAX(trace->end - REPORTED_WITHIN, trace->start), trace->end});
    WlSighting message;
    for (guint i = 0; i < LAST_MESSAGES && wl_scan_last(scan, &message); i++) {
        if (read_message(trace, decoder, &message, subject))
            return TRUE;
        scan.range.to = message.time - 1;
    }
    return FALSE;
}

/* A program writes its marker once it has noticed the delay: in that cycle, or in the next. */
static gboolean find_before_marker(const WlTrace *trace, const WlTask *task, WlTime time,
                                   const WlArray *suspects, WlSubject *subject)
{
    const WlSubject *any = NULL, *own = NULL;
    for (guint i = 0; i < suspects->len; i++) {
        const WlSubject *late = &g_array_index(suspects, WlSuspect, i).subject;
        if (late->start > time || late->end < time - REPORTED_WITHIN)
            continue;
        any = any ? any : late;
        own = late->task == task->id && (!own || late->start > own->start) ? late : own;
    }
    const WlCycles *cycles = wl_cycles_of(trace, task);
    const WlCycle *cycle = cycles->usual ? wl_cycle_at(cycles, time) : NULL;
    if (cycle && cycle > cycles->all &&
        cycle[-1].certain_end - cycle[-1].start > time - cycle->start)
        cycle--;
    if (cycle && !(own && own->end > cycle->start)) {
        WlWait whole = wl_wait_of_cycle(task, cycle);
        *subject = wl_subject_of_certain_part(&whole, WL_LATENCY_CYCLE);
        subject->usual = cycles->usual;
    } else if (any) {
        *subject = own ? *own : *any;
    }
    return cycle || any;
}

static gboolean find_span(const WlNest *nest, const WlTask *task, WlTime start, WlSubject *subject)
{
    for (const WlSteps *track = nest->levels; track < nest->levels + nest->n_levels; track++) {
        guint32 step = wl_steps_find(track, start);
        if (step == WL_NO_STEP || track->times[step] != start ||
            wl_span_class(track->values[step]) != WL_SPAN_WHOLE)
            continue;
        *subject = (WlSubject){.task = task->id,
                               .start = start,
                               .end = wl_steps_end(track, step),
                               .kind = WL_SUBJECT_MARKER,
                               .marker = wl_span_payload(track->values[step])};
        return TRUE;
    }
    return FALSE;
}

static gboolean find_by_trigger(const WlTrace *trace, const WlArray *suspects, WlSubject *subject)
{
    WlTrigger trigger;
    const WlTask *task = wl_settings_trigger(trace->settings, &trigger) && trigger.pid > 0
                             ? wl_trace_task_at(trace, trigger.pid, 0, trigger.time)
                             : NULL;
    if (!task)
        return FALSE;
    if (trigger.duration == 0)
        return find_before_marker(trace, task, trigger.time, suspects, subject);
    const char *name = wl_settings_get(trace->settings, WL_ABOUT_RECORDING, "", "trigger_kind");
    WlTime middle = trigger.time + trigger.duration / 2;
    WlLatencyKind kind;
    WlWait wait;
    if (g_strcmp0(name, "span") == 0)
        return find_span(&task->markers, task, trigger.time, subject) ||
               find_span(&task->async_markers, task, trigger.time, subject);
    if (name && wl_latency_kind_parse(name, &kind) &&
        wl_wait_at_time(trace, task, middle, kind, &wait)) {
        *subject = wl_subject_of_certain_part(&wait, kind);
        subject->usual = kind == WL_LATENCY_CYCLE ? wl_cycles_of(trace, task)->usual : 0;
        return subject->end > subject->start;
    }
    return wl_subject_at(trace, task, middle, subject) && subject->kind == WL_SUBJECT_WAIT;
}

gboolean wl_find_stop(const WlTrace *trace, const WlArray *suspects, WlSuspect *stop)
{
    const WlPoint *worst = wl_worst_case(trace);
    WlSubject subject;
    if (worst && worst->task != WL_NO_TASK)
        subject = wl_subject_of_sample(worst, WL_MEASURE_WORST_CASE);
    else if (!trace->timeless && !trace->continues &&
             (find_by_trigger(trace, suspects, &subject) || find_by_message(trace, &subject)))
        subject.stopped_trace = TRUE;
    else
        return FALSE;
    *stop = (WlSuspect){subject,     WL_TIER_REAL_TIME,    -1, subject.end - subject.start,
                        G_MAXDOUBLE, subject.stopped_trace};
    return TRUE;
}
