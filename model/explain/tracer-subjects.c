#include "explain/tracer-subjects.h"

#define SAME_DUE_TIME (100 * WL_MICROSECOND)

const WlMeasure wl_late_measures[WL_N_LATE_MEASURES] = {
    WL_MEASURE_TIMERLAT_THREAD, WL_MEASURE_OSNOISE_GAP, WL_MEASURE_OSNOISE_SINGLE, WL_MEASURE_HWLAT,
    WL_MEASURE_WORST_CASE};

WlSubject wl_subject_of_sample(const WlPoint *sample, WlMeasure measure)
{
    return (WlSubject){.task = sample->task,
                       .start = sample->time,
                       .end = sample->time + sample->value,
                       .kind = WL_SUBJECT_TRACER,
                       .measure = measure,
                       .cpu = (int)sample->tag};
}

gboolean wl_tracer_subject_at(const WlTrace *trace, guint32 task, WlTime from, WlTime to,
                              WlSubject *subject)
{
    for (gsize m = 0; m < WL_N_LATE_MEASURES; m++) {
        if (!wl_may_have_measure(trace, wl_late_measures[m]))
            continue;
        const WlSeries *samples = wl_measure_samples(trace, wl_late_measures[m]);
        for (guint32 i = wl_series_count_before(samples, from);
             i < samples->length && samples->points[i].time == from; i++) {
            *subject = wl_subject_of_sample(&samples->points[i], wl_late_measures[m]);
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

/* Both of timerlat's samples count from one due time. */
WlTime wl_tracer_subject_interrupt(const WlTrace *trace, const WlSubject *subject)
{
    WlTime found = subject->start;
    if (subject->measure == WL_MEASURE_TIMERLAT_IRQ)
        return subject->end;
    if (subject->measure != WL_MEASURE_TIMERLAT_THREAD)
        return found;
    const WlSeries *samples = wl_measure_samples(trace, WL_MEASURE_TIMERLAT_IRQ);
    for (guint32 i = wl_series_count_before(samples, subject->start - SAME_DUE_TIME);
         i < samples->length && samples->points[i].time <= subject->start + SAME_DUE_TIME; i++) {
        WlTime end = samples->points[i].time + samples->points[i].value;
        if ((int)samples->points[i].tag == subject->cpu && end > subject->start &&
            end <= subject->end)
            found = end;
    }
    return found;
}
