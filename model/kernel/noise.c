#include "kernel/noise.h"

#define MOST_NOISES 512
#define MOST_LINES 100000

enum {
    THREAD = 1,
    SOFTIRQ,
    IRQ,
    NMI
};
WL_DEFINE_ROLES(noise_roles, "thread_noise", "softirq_noise", "irq_noise", "nmi_noise")
WL_DEFINE_ROLES(all_roles, "*")

static void add_noise(GArray *all, WlNoise noise)
{
    WlNoise *last = all->len ? &g_array_index(all, WlNoise, all->len - 1) : NULL;
    if (last && last->level == noise.level && last->task == noise.task && last->name == noise.name)
        last->to = noise.to;
    else if (noise.to > noise.from)
        g_array_append_val(all, noise);
}

static WlName name_of(const WlTrace *trace, WlPass *pass, guint role)
{
    static const char *const softirqs[] = {"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                           "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
    gint64 vector = -1;
    wl_pass_number(pass, "vector", &vector);
    if (role == NMI)
        return wl_pass_name(pass, "NMI");
    if (role == SOFTIRQ)
        return (guint64)vector < G_N_ELEMENTS(softirqs) ? wl_pass_name(pass, softirqs[vector])
                                                        : WL_NO_NAME;
    gsize size = 0;
    const guint8 *text = wl_event_bytes(wl_pass_event(pass), wl_pass_field(pass, "desc"), &size);
    return text ? wl_names_add(trace->names, (const char *)text, size) : WL_NO_NAME;
}

/* An event comes as its noise ends, and its duration leaves out the noise inside it. */
static GArray *read_noises(const WlTrace *trace, int cpu, WlRange range)
{
    g_autoptr(WlPass) pass = wl_pass_new_reader(trace);
    GArray *all = g_array_new(FALSE, FALSE, sizeof(WlNoise));
    WlScan scan = wl_scan(trace, noise_roles(trace), cpu, NULL, range);
    for (WlSighting at; all->len < MOST_NOISES && wl_scan_next(&scan, &at);) {
        gint64 duration, pid;
        wl_pass_read(pass, at.ref);
        if (!wl_pass_number(pass, "duration", &duration) || duration < 0 || duration > at.time)
            continue;
        WlNoise noise = {at.time - duration, at.time, .level = MIN(at.role, (guint)WL_NOISE_HARD)};
        if (at.role != THREAD)
            noise.name = name_of(trace, pass, at.role);
        else if (wl_pass_number(pass, "pid", &pid))
            noise.task = wl_trace_task_at(trace, (int)pid, cpu, at.time);
        WlTime counted = at.time;
        for (guint i = all->len; i-- > 0;) {
            const WlNoise *inner = &g_array_index(all, WlNoise, i);
            if (inner->level <= noise.level || inner->to <= noise.from)
                break;
            noise.from -= inner->to <= counted ? inner->to - inner->from : 0;
            counted = MIN(counted, inner->from);
        }
        noise.from = MAX(noise.from, range.from);
        g_array_append_val(all, noise);
    }
    return all;
}

GArray *wl_noise_between(const WlTrace *trace, int cpu, WlRange range)
{
    g_autoptr(GArray) noises = read_noises(trace, cpu, range);
    GArray *all = g_array_new(FALSE, FALSE, sizeof(WlNoise));
    for (WlTime time = range.from; time < range.to;) {
        WlNoise top = {0};
        WlTime until = range.to;
        for (guint i = 0; i < noises->len; i++) {
            const WlNoise *noise = &g_array_index(noises, WlNoise, i);
            if (noise->to > time)
                until = MIN(until, noise->from > time ? noise->from : noise->to);
            if (noise->from <= time && time < noise->to && noise->level > top.level)
                top = *noise;
        }
        add_noise(all, (WlNoise){time, until, top.level, top.task, top.name});
        time = until;
    }
    return all;
}

GArray *wl_noise_of_lines(const WlTrace *trace, int cpu, WlRange range)
{
    g_autoptr(WlPass) pass = wl_pass_new_reader(trace);
    GArray *all = g_array_new(FALSE, FALSE, sizeof(WlNoise));
    WlScan scan = wl_scan(trace, all_roles(trace), cpu, NULL, range);
    WlNoise noise = {range.from, .to = range.from};
    WlSighting at;
    for (guint i = 0; i < MOST_LINES && wl_scan_next(&scan, &at) && at.time >= noise.from; i++) {
        guint flags = wl_pass_read(pass, at.ref)->flags;
        WlNoiseLevel level = flags & (WL_FLAG_HARDIRQ | WL_FLAG_NMI) ? WL_NOISE_HARD
                             : flags & WL_FLAG_SOFTIRQ               ? WL_NOISE_SOFT
                                                                     : WL_NOISE_THREAD;
        /* An interrupt's end leaves no line, so the time after its last is the thread's. */
        WlNoise next = {at.time, at.time, level,
                        .task = level == WL_NOISE_THREAD ? wl_task_of_sighting(trace, &at) : NULL};
        noise = i == 0 || level < noise.level
                    ? (WlNoise){noise.from, at.time, level, .task = next.task}
                    : (WlNoise){noise.from, at.time, noise.level, .task = noise.task};
        add_noise(all, noise);
        noise = next;
    }
    noise.to = range.to;
    add_noise(all, noise);
    return all;
}
