#include "explain/tracer-subjects.h"

#include <glib/gi18n-lib.h>

#include "explain/walk.h"
#include "kernel/tracers.h"
#include "latency/distribution.h"

/* As for a real-time thread's wake-up. */
#define TIMES_USUAL 10
#define FLOOR (100 * WL_MICROSECOND)
#define CEILING (2 * WL_MILLISECOND)

/* The others are parts or sums of these. */
static const WlMeasure judged[] = {WL_MEASURE_TIMERLAT_THREAD, WL_MEASURE_OSNOISE_SINGLE,
                                   WL_MEASURE_HWLAT, WL_MEASURE_WORST_CASE};

static WlSubject subject_of(const WlPoint *sample, WlMeasure measure)
{
    return (WlSubject){.task = sample->task,
                       .start = sample->time,
                       .end = sample->time + sample->value,
                       .kind = WL_SUBJECT_TRACER,
                       .measure = measure,
                       .cpu = (int)sample->tag};
}

void wl_round_up_tracers(WlRoundup *roundup, const WlTrace *trace, const WlIncidentOptions *options,
                         const guint8 *wanted, guint limit)
{
    for (gsize m = 0; m < G_N_ELEMENTS(judged); m++) {
        if (!wl_may_have_measure(trace, judged[m]))
            continue;
        const WlSeries *samples = wl_measure_samples(trace, judged[m]);
        WlTime usual = wl_distribution_of(samples->points, samples->length).p50;
        WlTime bound = options->deadline ? options->deadline
                       : judged[m] == WL_MEASURE_WORST_CASE
                           ? 0
                           : CLAMP(TIMES_USUAL * MIN(usual, CEILING), FLOOR, CEILING);
        g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(WlSuspect));
        for (guint32 i = 0; i < samples->length; i++) {
            const WlPoint *sample = &samples->points[i];
            if (sample->value <= bound || sample->task == WL_NO_TASK || !wanted[sample->task] ||
                sample->time < options->range.from || sample->time > options->range.to)
                continue;
            WlSuspect suspect = {subject_of(sample, judged[m]), WL_STANDING_REAL_TIME,
                                 sample->value};
            suspect.subject.deadline = options->deadline;
            g_array_append_val(found, suspect);
        }
        g_array_sort(found, wl_compare_suspects);
        roundup->cut_short |= found->len > limit;
        g_array_append_vals(roundup->suspects, found->data, MIN(found->len, limit));
    }
}

gboolean wl_tracer_subject_at(const WlTrace *trace, guint32 task, WlTime from, WlTime to,
                              WlSubject *subject)
{
    for (gsize m = 0; m < G_N_ELEMENTS(judged); m++) {
        if (!wl_may_have_measure(trace, judged[m]))
            continue;
        const WlSeries *samples = wl_measure_samples(trace, judged[m]);
        for (guint32 i = wl_series_count_before(samples, from);
             i < samples->length && samples->points[i].time == from; i++) {
            *subject = subject_of(&samples->points[i], judged[m]);
            if (subject->task == task && subject->end == to)
                return TRUE;
        }
    }
    return FALSE;
}

gboolean wl_tracer_subject_is_placed(const WlTrace *trace, const WlSubject *subject)
{
    return subject->measure == WL_MEASURE_TIMERLAT_THREAD && trace->contents & WL_HAS_SWITCH;
}

/* When timerlat's interrupt came, or WL_NO_TIME. Both its samples count from one due time. */
static WlTime interrupt_time(const WlTrace *trace, const WlSubject *subject)
{
    const WlSeries *samples = wl_measure_samples(trace, WL_MEASURE_TIMERLAT_IRQ);
    WlTime found = WL_NO_TIME;
    for (guint32 i = wl_series_count_before(samples, subject->start - FLOOR);
         i < samples->length && samples->points[i].time <= subject->start + FLOOR; i++) {
        WlTime end = samples->points[i].time + samples->points[i].value;
        if ((int)samples->points[i].tag == subject->cpu && end > subject->start &&
            end <= subject->end)
            found = end;
    }
    return found;
}

static void charge_whole(WlLedger *ledger, const WlSubject *subject, WlPartKind kind, WlTime from,
                         WlTime to)
{
    if (from >= to)
        return;
    ledger->path.hops[0] =
        (WlHop){wl_trace_task(ledger->trace, subject->task), WL_NO_STEP, from, to};
    ledger->path.length = 1;
    wl_ledger_charge(ledger, wl_piece(kind, WL_CAUSE_UNEXPLAINED, from, to, subject->cpu));
    ledger->path.length = 0;
}

void wl_charge_tracer_subject(WlLedger *ledger, const WlSubject *subject)
{
    const WlTrace *trace = ledger->trace;
    WlTime from = subject->start;
    if (subject->measure == WL_MEASURE_TIMERLAT_THREAD) {
        from = MAX(interrupt_time(trace, subject), from);
        charge_whole(ledger, subject, WL_PART_TIMER, subject->start, from);
    }
    WlTime seen = wl_tracer_subject_is_placed(trace, subject)
                      ? CLAMP(trace->start, from, subject->end)
                      : subject->end;
    charge_whole(ledger, subject, WL_PART_UNKNOWN, from, seen);
    if (seen < subject->end)
        wl_charge_task(ledger, wl_trace_task(trace, subject->task), seen, subject->end);
}

char *wl_tracer_subject_what(const WlSubject *subject)
{
    return g_strdup(subject->measure == WL_MEASURE_TIMERLAT_THREAD  ? _("timerlat latency")
                    : subject->measure == WL_MEASURE_OSNOISE_SINGLE ? _("osnoise noise")
                    : subject->measure == WL_MEASURE_HWLAT          ? _("hwlat latency")
                                                                    : _("Tracer’s worst case"));
}

char *wl_tracer_subject_sentence(const WlTrace *trace, const WlSubject *subject)
{
    WlLabel length = wl_format_duration_digits(subject->end - subject->start, 4);
    const char *name = wl_trace_task(trace, subject->task)->name;
    if (subject->measure == WL_MEASURE_TIMERLAT_THREAD)
        return g_strdup_printf(_("%s ran %s after its timer was due, as timerlat measured it."),
                               name, length.text);
    if (subject->measure == WL_MEASURE_WORST_CASE)
        return wl_worst_case_sentence(trace);
    return g_strdup_printf(_("%s lost CPU %d for %s at a stretch, at some time in the period that "
                             "ends here."),
                           subject->measure == WL_MEASURE_HWLAT ? "hwlat" : "osnoise", subject->cpu,
                           length.text);
}
