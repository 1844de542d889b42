#include "server/counters.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name

static const struct Kind {
    const char *name;
    guint32 type;
    guint64 config;
} kinds[] = {
    {"cycles", HARDWARE(CPU_CYCLES)},
    {"cpu-cycles", HARDWARE(CPU_CYCLES)},
    {"instructions", HARDWARE(INSTRUCTIONS)},
    {"cache-references", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", HARDWARE(CACHE_MISSES)},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", HARDWARE(BRANCH_MISSES)},
    {"bus-cycles", HARDWARE(BUS_CYCLES)},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"cpu-clock", SOFTWARE(CPU_CLOCK)},
    {"page-faults", SOFTWARE(PAGE_FAULTS)},
    {"faults", SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES)},
    {"cs", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"alignment-faults", SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", SOFTWARE(EMULATION_FAULTS)},
};

/* What read() gives. Dividing by the time it ran is right even when counters take turns. */
typedef struct {
    guint64 count, running_ns;
} Reading;

typedef struct {
    const char *name;
    guint cpu;
    WlFd fd;
    Reading last;
} Counter;

struct WlCounters {
    const WlSetup *setup;
    GArray *counters;
    WlFd marker;
    GThread *thread;
    GAsyncQueue *stop;
};

static WlFd open_counter(const struct Kind *kind, pid_t pid, int cpu)
{
    struct perf_event_attr attributes = {.size = sizeof attributes,
                                         .type = kind->type,
                                         .config = kind->config,
                                         .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
                                         .exclude_kernel = cpu < 0};
    return syscall(SYS_perf_event_open, &attributes, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

gboolean wl_counters_probe_hardware(void)
{
    g_auto(WlFd) fd = open_counter(&kinds[0], 0, -1);
    return fd >= 0;
}

static const struct Kind *find_kind(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(kinds) + 1] = {NULL};
    for (guint i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_str_equal(kinds[i].name, name))
            return &kinds[i];
        names[i] = kinds[i].name;
    }
    g_autofree char *hint = wl_suggest(name, names);
    wl_fail_run(error, _("there is no counter \"%s\".%s"), name, hint);
    return NULL;
}

static gboolean add_counter(WlCounters *counters, const WlSession *session, const char *name,
                            GError **error)
{
    const struct Kind *kind = find_kind(name, error);
    if (!kind)
        return FALSE;
    cpu_set_t cpus;
    wl_setup_get_cpus(session->setup, &cpus);
    guint before = counters->counters->len, n_cpus = wl_kernel_count_cpus(session->dir);
    for (guint cpu = 0; cpu < n_cpus; cpu++) {
        if (!CPU_ISSET(cpu, &cpus))
            continue;
        Counter counter = {kind->name, cpu, open_counter(kind, -1, cpu), {0, 0}};
        if (counter.fd >= 0)
            g_array_append_val(counters->counters, counter);
        else if (errno != ENODEV && errno != ENOENT && errno != EOPNOTSUPP)
            return wl_fail_errno(error, _("cannot count %s on CPU %u"), name, cpu);
    }
    if (counters->counters->len == before)
        wl_report_warning(session->report,
                          _("this machine has no counter for %s, so it is left out. Software ones, "
                            "such as page-faults, work everywhere"),
                          name);
    return TRUE;
}

static void close_counter(gpointer counter)
{
    wl_close(&((Counter *)counter)->fd);
}

static gboolean open_all(WlCounters *counters, const WlSession *session, GError **error)
{
    for (guint i = 0; i < session->setup->counters->len; i++) {
        g_auto(GStrv) names = wl_split(session->setup->counters->pdata[i], ",");
        for (GStrv name = names; *name; name++)
            if (!add_counter(counters, session, *name, error))
                return FALSE;
    }
    if (counters->counters->len == 0)
        return wl_fail_run(error, _("none of the counters exists on this machine"));
    g_autofree char *path = g_build_filename(session->dir, "trace_marker", NULL);
    counters->marker = open(path, O_WRONLY | O_CLOEXEC);
    return counters->marker >= 0 || wl_fail_errno(error, _("cannot open %s"), path);
}

WlCounters *wl_counters_new(const WlSession *session, GError **error)
{
    WlCounters *counters = g_new(WlCounters, 1);
    *counters = (WlCounters){.setup = session->setup,
                             .counters = g_array_new(FALSE, FALSE, sizeof(Counter)),
                             .marker = -1,
                             .stop = g_async_queue_new()};
    g_array_set_clear_func(counters->counters, close_counter);
    if (open_all(counters, session, error))
        return counters;
    wl_counters_free(counters);
    return NULL;
}

static void sample(const WlCounters *counters, gboolean is_first)
{
    for (guint i = 0; i < counters->counters->len; i++) {
        Counter *counter = &g_array_index(counters->counters, Counter, i);
        Reading now;
        if (read(counter->fd, &now, sizeof now) != sizeof now ||
            now.running_ns == counter->last.running_ns)
            continue;
        double rate =
            (now.count - counter->last.count) * 1e9 / (now.running_ns - counter->last.running_ns);
        counter->last = now;
        if (!is_first)
            dprintf(counters->marker, "C|%d|%s/s cpu%u|%.0f\n", getpid(), counter->name,
                    counter->cpu, rate);
    }
}

static gpointer keep_sampling(gpointer data)
{
    const WlCounters *counters = data;
    /* A marker written on a CPU that is not traced is refused. */
    cpu_set_t cpus;
    if (wl_setup_get_cpus(counters->setup, &cpus))
        sched_setaffinity(0, sizeof cpus, &cpus);
    for (gboolean is_last = FALSE; !is_last; sample(counters, FALSE))
        is_last = g_async_queue_timeout_pop(counters->stop,
                                            counters->setup->counter_interval_ns / 1000) != NULL;
    return NULL;
}

void wl_counters_start(WlCounters *counters)
{
    sample(counters, TRUE);
    counters->thread = g_thread_new("counters", keep_sampling, counters);
}

void wl_counters_free(WlCounters *counters)
{
    if (counters->thread) {
        g_async_queue_push(counters->stop, counters);
        g_thread_join(counters->thread);
    }
    g_async_queue_unref(counters->stop);
    g_array_unref(counters->counters);
    wl_close(&counters->marker);
    g_free(counters);
}
