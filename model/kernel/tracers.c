#include "kernel/tracers.h"

enum {
    TIMERLAT = 1,
    OSNOISE,
    HWLAT,
    WAKEUP,
    SWITCH,
    GAP
};

static const struct {
    const char *name, *event;
} measures[WL_N_MEASURES] = {
    {"timerlat thread", "timerlat"},
    {"timerlat irq", "timerlat"},
    {"timerlat user", "timerlat"},
    {"osnoise", "osnoise"},
    {"osnoise single", "osnoise"},
    {"osnoise gap", "sample_threshold"},
    {"hwlat", "hwlat"},
    {"wakeup", "wakeup"},
    {"worst case", NULL},
    {"break", ""},
};

const char *wl_measure_name(WlMeasure measure)
{
    return measures[measure].name;
}

static guint8 role_of(const WlEventType *type)
{
    static const char *const names[] = {"timerlat", "osnoise",        "hwlat",
                                        "wakeup",   "context_switch", "sample_threshold"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(type->name, names[i]))
            return i + 1;
    return 0;
}

guint64 wl_tracer_events(const WlTrace *trace)
{
    return wl_count_events(trace, role_of);
}

gboolean wl_may_have_measure(const WlTrace *trace, WlMeasure measure)
{
    /* A report's own figure includes the time that its two events took to write. */
    if (measure == WL_MEASURE_WORST_CASE || (measure == WL_MEASURE_WAKEUP && wl_worst_case(trace)))
        return measure == WL_MEASURE_WORST_CASE && wl_worst_case(trace);
    for (guint id = 0; id < trace->types->len && !trace->timeless; id++)
        if (wl_trace_type(trace, id)->count > 0 &&
            g_str_equal(wl_trace_type(trace, id)->name, measures[measure].event))
            return TRUE;
    return FALSE;
}

static WlTime duration_in(WlPass *pass, const char *field, WlTime unit)
{
    gint64 value;
    return wl_pass_number(pass, field, &value) && value >= 0 && value < WL_TIME_MAX / 2 / unit
               ? value * unit
               : -1;
}

static void add(WlSeries *series, const WlSighting *at, const WlTask *task, WlTime value)
{
    if (value >= 0)
        wl_series_append(series, (WlPoint){at->time - value, value, task ? task->id : WL_NO_TASK,
                                           at->ref.stream->cpu});
}

static void add_timerlat(WlSeries *all, WlPass *pass, const WlSighting *at)
{
    static const WlMeasure contexts[] = {WL_MEASURE_TIMERLAT_IRQ, WL_MEASURE_TIMERLAT_THREAD,
                                         WL_MEASURE_TIMERLAT_USER};
    gint64 context;
    /* The task that the interrupt happened to hit has no part in it. */
    if (wl_pass_number(pass, "context", &context) && (guint64)context < G_N_ELEMENTS(contexts))
        add(&all[contexts[context]], at, context ? at->task : NULL,
            duration_in(pass, "timer_latency", 1));
}

static gpointer make_samples(const WlTrace *trace, guint unused)
{
    WlSeries *all = g_new0(WlSeries, WL_N_MEASURES);
    if (wl_worst_case(trace))
        wl_series_append(&all[WL_MEASURE_WORST_CASE], *wl_worst_case(trace));
    g_autoptr(WlPass) pass = wl_pass_new(trace, role_of, NULL, WL_ALL_TIME);
    gint64 pid, woken = -1;
    WlTime woken_at = 0;
    for (WlSighting at; !trace->timeless && wl_pass_next(pass, &at);) {
        wl_pass_read(pass, at.ref);
        if (at.role == TIMERLAT) {
            add_timerlat(all, pass, &at);
        } else if (at.role == OSNOISE) {
            add(&all[WL_MEASURE_OSNOISE], &at, at.task, duration_in(pass, "noise", WL_MICROSECOND));
            add(&all[WL_MEASURE_OSNOISE_SINGLE], &at, at.task,
                duration_in(pass, "max_sample", WL_MICROSECOND));
        } else if (at.role == GAP) {
            add(&all[WL_MEASURE_OSNOISE_GAP], &at, at.task, duration_in(pass, "duration", 1));
        } else if (at.role == HWLAT) {
            add(&all[WL_MEASURE_HWLAT], &at, at.task,
                MAX(duration_in(pass, "duration", WL_MICROSECOND),
                    duration_in(pass, "outer_duration", WL_MICROSECOND)));
        } else if (wl_pass_number(pass, "next_pid", &pid) && !wl_worst_case(trace)) {
            /* The tracer follows one task at a time. */
            if (at.role == SWITCH && pid == woken && !wl_trace_is_blind(trace, woken_at, at.time))
                add(&all[WL_MEASURE_WAKEUP], &at,
                    wl_trace_task_at(trace, (int)pid, at.ref.stream->cpu, at.time),
                    at.time - woken_at);
            woken = at.role == WAKEUP ? pid : -1;
            woken_at = at.time;
        }
    }
    for (guint measure = 0; measure < WL_N_MEASURES; measure++) {
        wl_series_sort(&all[measure]);
        wl_series_prepare(&all[measure]);
    }
    return all;
}

static void free_samples(gpointer all)
{
    for (guint measure = 0; measure < WL_N_MEASURES; measure++)
        wl_series_clear((WlSeries *)all + measure);
    g_free(all);
}

const WlSeries *wl_measure_samples(const WlTrace *trace, WlMeasure measure)
{
    static const WlDerived derived = {make_samples, free_samples};
    return (const WlSeries *)wl_trace_derive(trace, &derived, 0) + measure;
}
