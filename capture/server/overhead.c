/* `wakeline check --overhead`: times two loops on one CPU without the set-up, with it, and without
 * it again, so that drift shows in the spread. It is the kernel's cost of writing events: nothing
 * reads the buffer meanwhile. */
#include "base/decimals.h"
#include "server/server.h"
#include "server/tracers.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#define N_ROUNDS 9
#define ROUND_NS 40000000
#define BATCH 20
/* With fewer, the events come from the machine's background and not from the loop. */
#define MIN_EVENTS_PER_PASS 0.5

typedef enum {
    SYSTEM_CALL,
    CONTEXT_SWITCH,
    N_LOOPS
} Loop;

typedef struct {
    double plain_ns[N_ROUNDS], traced_ns[N_ROUNDS]; /* for one pass of the loop */
    double n_events, n_passes;                      /* while traced */
} Timing;

typedef struct {
    int ping[2], pong[2];
    guint cpu;
    Timing timings[N_LOOPS];
} Bench;

static gpointer echo(gpointer data)
{
    const Bench *bench = data;
    char byte;
    while (read(bench->ping[0], &byte, 1) == 1 && write(bench->pong[1], &byte, 1) == 1)
        continue;
    return NULL;
}

static double time_round(const Bench *bench, Loop loop, double *n_passes)
{
    gint64 start_ns = wl_now_ns(), elapsed_ns = 0, passes = 0;
    /* Batches grow, so that reading the clock is no part of the result. */
    for (gint64 batch = BATCH; elapsed_ns < ROUND_NS; batch += batch / 2) {
        for (gint64 i = 0; i < batch; i++) {
            char byte = 0;
            if (loop == SYSTEM_CALL)
                passes += syscall(SYS_getppid) >= 0;
            else
                passes +=
                    write(bench->ping[1], &byte, 1) == 1 && read(bench->pong[0], &byte, 1) == 1;
        }
        elapsed_ns = wl_now_ns() - start_ns;
    }
    if (n_passes)
        *n_passes += passes;
    return (double)elapsed_ns / passes;
}

static void time_plain(Bench *bench, guint first, guint end)
{
    for (Loop loop = 0; loop < N_LOOPS; loop++)
        for (guint round = first; round < end; round++)
            bench->timings[loop].plain_ns[round] = time_round(bench, loop, NULL);
}

static guint64 count_events(const WlSession *session, guint cpu)
{
    WlBufferStats stats = {0};
    wl_kernel_add_stats(session->dir, cpu, &stats);
    return stats.entries + stats.overwritten + stats.dropped;
}

static gboolean time_traced(Bench *bench, const WlRequest *request, GError **error)
{
    g_autoptr(WlSession) session =
        wl_session_open(request->setup, request->binaries, &request->report, error);
    if (!session || !wl_session_start(session, 0, error))
        return FALSE;
    for (Loop loop = 0; loop < N_LOOPS; loop++) {
        Timing *timing = &bench->timings[loop];
        guint64 before = count_events(session, bench->cpu);
        for (guint round = 0; round < N_ROUNDS; round++)
            timing->traced_ns[round] = time_round(bench, loop, &timing->n_passes);
        guint64 after = count_events(session, bench->cpu);
        /* The worst-case tracers keep emptying their buffer. */
        timing->n_events = after > before && !wl_tracer_keeps_worst_case(request->setup->tracer)
                               ? after - before
                               : 0;
    }
    return TRUE;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void add_spread(WlJson *json, GString *row, const char *key, const double *sorted)
{
    double median = sorted[N_ROUNDS / 2], least = sorted[0], most = sorted[N_ROUNDS - 1];
    wl_json_begin_object(json, key);
    wl_json_literal(json, "median", wl_format_decimal(median, 1).text);
    wl_json_literal(json, "min", wl_format_decimal(least, 1).text);
    wl_json_literal(json, "max", wl_format_decimal(most, 1).text);
    wl_json_end(json);
    g_autofree char *cell = g_strdup_printf("%.0f (%.0f to %.0f)", median, least, most);
    g_string_append_printf(row, " %-26s", cell);
}

static void report_loop(const WlReport *report, const char *name, Timing *timing)
{
    qsort(timing->plain_ns, N_ROUNDS, sizeof(double), compare_doubles);
    qsort(timing->traced_ns, N_ROUNDS, sizeof(double), compare_doubles);
    double events = timing->n_events / timing->n_passes, per_event_ns[N_ROUNDS];

    WlJson *object = wl_report_begin("overhead");
    g_autoptr(GString) row = g_string_new(NULL);
    wl_json_text(object, "loop", name);
    add_spread(object, row, "plain_ns", timing->plain_ns);
    add_spread(object, row, "traced_ns", timing->traced_ns);
    wl_json_literal(object, "events_per_pass", wl_format_decimal(events, 2).text);
    g_string_append_printf(row, " %-7.1f", events);
    if (events >= MIN_EVENTS_PER_PASS) {
        for (guint i = 0; i < N_ROUNDS; i++)
            per_event_ns[i] = (timing->traced_ns[i] - timing->plain_ns[N_ROUNDS / 2]) / events;
        add_spread(object, row, "ns_per_event", per_event_ns);
    } else {
        wl_json_text(object, "ns_per_event", NULL);
        g_string_append(row, " -");
    }
    wl_report_data(report, object);
    if (!report->json)
        wl_report_line(report, "%-15s%s", name, g_strchomp(row->str));
}

static void report_machine(const WlReport *report)
{
    struct utsname system;
    uname(&system);
    g_autofree char *cpuinfo = wl_kernel_read("/proc", "cpuinfo");
    const char *label = strstr(cpuinfo, "model name"), *model = label ? strstr(label, ": ") : NULL;
    g_autofree char *cpu =
        model ? g_strndup(model + 2, strcspn(model + 2, "\n")) : g_strdup(system.machine);
    /* Only x86 processors say so themselves; elsewhere the firmware may. */
    g_autofree char *product = wl_kernel_read("/sys/class/dmi/id", "product_name");
    g_autofree char *board = wl_kernel_read("/proc/device-tree", "compatible");
    gboolean is_virtual = strstr(cpuinfo, " hypervisor") || strstr(product, "Virtual") ||
                          strstr(board, "dummy-virt") || wl_kernel_has("/sys/hypervisor", "type");

    WlJson *object = wl_report_begin("machine");
    wl_json_text(object, "kernel", system.release);
    wl_json_text(object, "cpu", cpu);
    wl_json_boolean(object, "virtual", is_virtual);
    wl_report_data(report, object);
    if (report->json)
        return;
    wl_report_line(report, "Linux %s on %s; %s.", system.release, cpu,
                   is_virtual ? "a virtual machine" : "no sign of a virtual machine");
    wl_report_line(report, "In ns: the median of %d rounds, and their range.\n", N_ROUNDS);
    wl_report_line(report, "%-15s %-26s %-26s %-7s %s", "loop", "a pass, plain", "a pass, traced",
                   "events", "each event");
}

/* To the last CPU that is both traced and open to us, since the first takes most interrupts. */
static gboolean pin(const WlSetup *setup, guint *cpu, GError **error)
{
    cpu_set_t traced, allowed, one;
    wl_setup_get_cpus(setup, &traced);
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (*cpu = CPU_SETSIZE; (*cpu)-- > 0;) {
        if (CPU_ISSET(*cpu, &traced) && CPU_ISSET(*cpu, &allowed)) {
            CPU_ZERO(&one);
            CPU_SET(*cpu, &one);
            return sched_setaffinity(0, sizeof one, &one) == 0 ||
                   wl_fail_errno(error, _("cannot run on CPU %u"), *cpu);
        }
    }
    return wl_fail_run(error, _("this process may run on none of the chosen CPUs"));
}

gboolean wl_measure_overhead(const WlRequest *request, GError **error)
{
    Bench bench = {0};
    g_autofree char *tracefs = wl_kernel_open_tracefs(error);
    if (!tracefs || !pin(request->setup, &bench.cpu, error))
        return FALSE;
    if (pipe2(bench.ping, O_CLOEXEC) != 0 || pipe2(bench.pong, O_CLOEXEC) != 0)
        return wl_fail_errno(error, _("cannot create a pipe"));
    GThread *partner = g_thread_new("echo", echo, &bench);

    time_plain(&bench, 0, N_ROUNDS / 2);
    gboolean is_measured = time_traced(&bench, request, error);
    if (is_measured) {
        time_plain(&bench, N_ROUNDS / 2, N_ROUNDS);
        report_machine(&request->report);
        report_loop(&request->report, "getppid", &bench.timings[SYSTEM_CALL]);
        report_loop(&request->report, "context-switch", &bench.timings[CONTEXT_SWITCH]);
    }
    close(bench.ping[1]);
    g_thread_join(partner);
    close(bench.ping[0]);
    close(bench.pong[0]);
    close(bench.pong[1]);
    return is_measured;
}
