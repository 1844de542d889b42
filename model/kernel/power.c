#include "kernel/power.h"

#include "kernel/scan.h"

#define IDLE_EXIT G_MAXUINT32
#define MOST_IDLE_STATES 1000
#define KHZ_PER_MHZ 1000

enum {
    FREQUENCY,
    IDLE
};

typedef struct {
    guint n_cpus;
    WlSeries *frequencies;
    WlSteps *idle_states;
} Power;

static guint8 frequency_role(const WlEventType *type)
{
    return g_str_equal(type->name, "cpu_frequency");
}

static guint8 idle_role(const WlEventType *type)
{
    return g_str_equal(type->name, "cpu_idle");
}

guint64 wl_frequency_events(const WlTrace *trace)
{
    return wl_count_events(trace, frequency_role);
}

guint64 wl_idle_events(const WlTrace *trace)
{
    return wl_count_events(trace, idle_role);
}

static void leave_idle(const WlTrace *trace, guint cpu, WlSteps *states, WlTime time, gboolean seen)
{
    if (wl_steps_last(states, WL_SPAN_NONE) == WL_SPAN_NONE)
        return;
    const WlSteps *blind = &trace->cpus[cpu].blind;
    WlTime start = states->times[states->length - 1];
    guint32 step = wl_steps_find(blind, start);
    /* Where the CPU next goes blind. Steps alternate. */
    if (step == WL_NO_STEP || !blind->values[step])
        step++;
    if (step < blind->length && blind->times[step] < time)
        wl_span_end(states, blind->times[step], WL_SPAN_CUT);
    else
        wl_span_end(states, time, seen ? WL_SPAN_WHOLE : WL_SPAN_CUT);
}

static gpointer make_power(const WlTrace *trace, guint what)
{
    Power *self = g_new(Power, 1);
    *self = (Power){trace->n_cpus, g_new0(WlSeries, trace->n_cpus), g_new0(WlSteps, trace->n_cpus)};
    g_autoptr(WlPass) pass =
        wl_pass_new(trace, what == IDLE ? idle_role : frequency_role, NULL, WL_ALL_TIME);
    for (WlSighting at; wl_pass_next(pass, &at);) {
        gint64 state, cpu;
        wl_pass_read(pass, at.ref);
        if (!wl_pass_number(pass, "state", &state) || !wl_pass_number(pass, "cpu_id", &cpu) ||
            (guint64)cpu >= trace->n_cpus)
            continue;
        if (what == FREQUENCY) {
            gint64 megahertz = ((gint64)(guint32)state + KHZ_PER_MHZ / 2) / KHZ_PER_MHZ;
            WlSeries *series = &self->frequencies[cpu];
            if (series->length == 0 || series->points[series->length - 1].value != megahertz)
                wl_series_append(series, (WlPoint){at.time, megahertz, WL_NO_TASK, cpu});
            continue;
        }
        leave_idle(trace, cpu, &self->idle_states[cpu], at.time, (guint32)state == IDLE_EXIT);
        if ((guint32)state < MOST_IDLE_STATES)
            wl_steps_append(&self->idle_states[cpu], at.time, wl_span_value(WL_SPAN_WHOLE, state));
    }
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++)
        leave_idle(trace, cpu, &self->idle_states[cpu], trace->end, FALSE);
    /* Drawing would otherwise do this, in a window's main thread. */
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        wl_steps_prepare(&self->idle_states[cpu]);
        wl_series_prepare(&self->frequencies[cpu]);
    }
    return self;
}

static void free_power(gpointer data)
{
    Power *self = data;
    for (guint cpu = 0; cpu < self->n_cpus; cpu++) {
        wl_series_clear(&self->frequencies[cpu]);
        wl_steps_clear(&self->idle_states[cpu]);
    }
    g_free(self->frequencies);
    g_free(self->idle_states);
    g_free(self);
}

static const Power *power_of(const WlTrace *trace, guint what)
{
    static const WlDerived derived = {make_power, free_power};
    return wl_trace_derive(trace, &derived, what);
}

const WlSeries *wl_cpu_frequency(const WlTrace *trace, guint32 cpu)
{
    return &power_of(trace, FREQUENCY)->frequencies[cpu];
}

const WlSteps *wl_cpu_idle_states(const WlTrace *trace, guint32 cpu)
{
    return &power_of(trace, IDLE)->idle_states[cpu];
}

WL_DEFINE_ROLES(idle_roles, "cpu_idle")

int wl_idle_state_at(const WlTrace *trace, int cpu, WlTime time)
{
    const WlSteps *tasks = &trace->cpus[cpu].tasks;
    guint32 step = wl_steps_find(tasks, time);
    WlSighting last;
    if (step == WL_NO_STEP || !wl_scan_last(wl_scan(trace, idle_roles(trace), cpu, NULL,
                                                    (WlRange){tasks->times[step], time}),
                                            &last))
        return -1;
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    guint32 state = wl_read_number(decoder, last.ref, "state", IDLE_EXIT);
    return state < MOST_IDLE_STATES ? (int)state : -1;
}

typedef struct {
    const WlSeries *frequencies; /* May be NULL. */
    gint64 top_mhz;
    gboolean is_little;
    double share; /* At that frequency. */
} Core;

/* Without the kernel's capacities, top frequencies understate how far the cores differ. */
static gpointer find_cores(const WlTrace *trace, guint key)
{
    Core *cores = g_new0(Core, trace->n_cpus);
    double best = 0;
    gboolean all_known = TRUE;
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        const WlSeries *series = wl_frequency_events(trace) ? wl_cpu_frequency(trace, cpu) : NULL;
        const char *top = wl_settings_get_of(trace->settings, WL_ABOUT_CPU, (int)cpu, "top_khz");
        const char *size = wl_settings_get_of(trace->settings, WL_ABOUT_CPU, (int)cpu, "capacity");
        cores[cpu].frequencies = series;
        cores[cpu].top_mhz = wl_settings_number(top, 0) / 1000;
        for (guint32 i = 0; series && i < series->length; i++)
            cores[cpu].top_mhz = MAX(cores[cpu].top_mhz, series->points[i].value);
        cores[cpu].share = (double)wl_settings_number(size, 0);
        all_known &= cores[cpu].share > 0 || !trace->cpus[cpu].is_recorded;
    }
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        cores[cpu].share = all_known ? cores[cpu].share : (double)cores[cpu].top_mhz;
        best = MAX(best, cores[cpu].share);
    }
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        cores[cpu].share = cores[cpu].share > 0 ? cores[cpu].share / best : 1;
        /* A low top frequency may only mean that the trace never needed a higher one. */
        cores[cpu].is_little = all_known && cores[cpu].share < 0.8;
    }
    return cores;
}

WlSpeed wl_cpu_speed(const WlTrace *trace, guint32 cpu, WlTime time, WlTime *until)
{
    static const WlDerived derived = {find_cores, g_free};
    const Core *core = (const Core *)wl_trace_derive(trace, &derived, 0) + cpu;
    const WlSeries *series = core->frequencies;
    WlSpeed speed = {core->share, 0, core->top_mhz, core->is_little};
    if (core->top_mhz <= 0 || !series)
        return speed;
    guint32 next = wl_series_count_before(series, time + 1);
    if (until && next < series->length)
        *until = MIN(*until, series->points[next].time);
    speed.mhz = next > 0 ? MAX(series->points[next - 1].value, 0) : 0;
    speed.share *= speed.mhz ? (double)speed.mhz / (double)core->top_mhz : 1;
    return speed;
}
