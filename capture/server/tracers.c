#include "server/tracers.h"

#include <errno.h>

typedef enum {
    OTHER,
    FUNCTIONS,
    WORST_CASE,
    NOISE,
    HARDWARE
} Family;

static const struct Tracer {
    const char *name, *config;
    Family family;
    const char *description;
} tracers[] = {
    {"function", "FUNCTION_TRACER", FUNCTIONS, N_("Every call of the chosen kernel functions")},
    {"function_graph", "FUNCTION_GRAPH_TRACER", FUNCTIONS, N_("Kernel calls, nested and timed")},
    {"wakeup", "SCHED_TRACER", WORST_CASE, N_("The worst wake-up of the highest-priority task")},
    {"wakeup_rt", "SCHED_TRACER", WORST_CASE, N_("The worst wake-up of a real-time task")},
    {"wakeup_dl", "SCHED_TRACER", WORST_CASE, N_("The worst wake-up of a deadline task")},
    {"irqsoff", "IRQSOFF_TRACER", WORST_CASE, N_("The longest time with interrupts off")},
    {"preemptoff", "PREEMPT_TRACER", WORST_CASE, N_("The longest time with preemption off")},
    {"preemptirqsoff", "IRQSOFF_TRACER and CONFIG_PREEMPT_TRACER", WORST_CASE,
     N_("The longest time with interrupts or preemption off")},
    {"timerlat", "TIMERLAT_TRACER", NOISE, N_("The latency of a timer’s interrupt and thread")},
    {"osnoise", "OSNOISE_TRACER", NOISE, N_("The time that the system takes from a busy thread")},
    {"hwlat", "HWLAT_TRACER", HARDWARE, N_("Stalls caused by hardware and firmware")},
    {"blk", "BLK_DEV_IO_TRACE", OTHER, N_("Block I/O of chosen devices, as blktrace sees it")},
    {"mmiotrace", "MMIOTRACE", OTHER, N_("A driver’s memory-mapped I/O; stops all CPUs but one")},
};

static const struct Tracer *find(const char *name)
{
    for (guint i = 0; i < G_N_ELEMENTS(tracers); i++)
        if (g_strcmp0(tracers[i].name, name) == 0)
            return &tracers[i];
    return NULL;
}

static Family family_of(const char *name)
{
    const struct Tracer *tracer = find(name);
    return tracer ? tracer->family : OTHER;
}

gboolean wl_tracer_follows_functions(const char *name)
{
    return family_of(name) == FUNCTIONS;
}

gboolean wl_tracer_keeps_worst_case(const char *name)
{
    return family_of(name) == WORST_CASE;
}

static GStrv list_available(const char *tracefs)
{
    g_autofree char *text = wl_kernel_read(tracefs, "available_tracers");
    return wl_split(text, " \n");
}

void wl_tracers_list(const char *tracefs, const WlReport *report)
{
    g_auto(GStrv) available = list_available(tracefs);
    for (guint i = 0; i < G_N_ELEMENTS(tracers); i++) {
        const struct Tracer *tracer = &tracers[i];
        gboolean is_there = g_strv_contains((const char *const *)available, tracer->name);
        g_autofree char *remedy =
            g_strdup_printf(_("needs a kernel with CONFIG_%s"), tracer->config);
        if (!report->json) {
            wl_report_line(report, "%-15s %s%s%s", tracer->name, _(tracer->description),
                           is_there ? "" : _(". Absent: "), is_there ? "" : remedy);
            continue;
        }
        WlJson *object = wl_report_begin("tracer");
        wl_json_text(object, "name", tracer->name);
        wl_json_text(object, "description", _(tracer->description));
        wl_json_boolean(object, "available", is_there);
        wl_json_text(object, "remedy", is_there ? NULL : remedy);
        wl_report_data(report, object);
    }
}

/* `names` are the tracers that `what` would disturb. */
static gboolean check_unused(const WlSession *session, const char *what, const char *names,
                             GError **error)
{
    g_auto(GStrv) list = wl_split(names, " ");
    g_autofree char *user = wl_kernel_find_tracer_user(session->tracefs, (const char *const *)list);
    return !user ||
           wl_fail_run(error, _("%s is shared by the whole system, and in use: %s"), what, user);
}

static gboolean check_graph_settings(const WlSession *session, GError **error)
{
    const WlSetup *setup = session->setup;
    g_auto(GStrv) functions = wl_kernel_read_lines(session->tracefs, "set_graph_function");
    g_autofree char *depth = wl_kernel_read_value(session->tracefs, "max_graph_depth");
    if (*functions || (*depth && !g_str_equal(depth, "0")))
        return wl_fail_run(
            error,
            _("set_graph_function or max_graph_depth in %s is in use, and would apply "
              "to this recording too"),
            session->tracefs);
    return (!setup->graph_functions->len && !setup->graph_depth) ||
           check_unused(session, _("what -g and --max-graph-depth set"), "function_graph", error);
}

static gboolean check_available(const WlSession *session, const char *name, GError **error)
{
    g_auto(GStrv) available = list_available(session->tracefs);
    if (g_strv_contains((const char *const *)available, name))
        return TRUE;
    const struct Tracer *known = find(name);
    if (known)
        return wl_fail_run(error, _("this kernel has no %s tracer: it was built without CONFIG_%s"),
                           name, known->config);
    g_autofree char *hint = wl_suggest(name, (const char *const *)available);
    return wl_fail_run(error, _("there is no tracer \"%s\".%s"), name,
                       *hint ? hint : _(" `wakeline check --tracers` lists them."));
}

gboolean wl_tracer_check(const WlSession *session, GError **error)
{
    const WlSetup *setup = session->setup;
    for (guint i = 0; i < setup->globals->len; i++) {
        const char *global = setup->globals->pdata[i];
        const char *readers = g_str_has_prefix(global, "osnoise/") ? "osnoise timerlat"
                              : g_str_has_prefix(global, "hwlat")
                                  ? "hwlat"
                                  : "function_graph wakeup wakeup_rt wakeup_dl irqsoff preemptoff "
                                    "preemptirqsoff osnoise hwlat";
        if (!check_unused(session, global, readers, error))
            return FALSE;
    }
    const char *name = setup->tracer;
    if (!name)
        return TRUE;
    if (!check_available(session, name, error))
        return FALSE;
    if (wl_tracer_keeps_worst_case(name) && (wl_setup_is_flight(setup) || setup->print ||
                                             setup->counters->len || setup->bpftrace_program))
        return wl_fail_usage(error,
                             _("%s keeps only its worst case, so it does not go with a flight "
                               "recorder, --print, --counters or --bpftrace"),
                             name);
    if (g_str_equal(name, "function_graph"))
        return check_graph_settings(session, error);
    const char *rivals = family_of(name) == NOISE         ? "osnoise timerlat"
                         : family_of(name) == HARDWARE    ? "hwlat"
                         : g_str_has_prefix(name, "wake") ? "wakeup wakeup_rt wakeup_dl"
                         : family_of(name) == WORST_CASE  ? "irqsoff preemptoff preemptirqsoff"
                                                          : "";
    return check_unused(session, name, rivals, error);
}

static gboolean add_functions(const WlSession *session, const char *dir, const char *file,
                              const GPtrArray *globs, GError **error)
{
    for (guint i = 0; i < globs->len; i++) {
        const char *glob = globs->pdata[i];
        if (wl_kernel_write(dir, file, glob, WL_WRITE_APPEND))
            continue;
        if (errno != EINVAL)
            return wl_fail_errno(error, _("cannot add %s to %s/%s"), glob, dir, file);
        g_auto(GStrv) functions = wl_kernel_list_functions(session->tracefs);
        g_autofree char *hint = wl_suggest(glob, (const char *const *)functions);
        return wl_fail_run(error, _("no traceable function matches \"%s\".%s"), glob,
                           *hint ? hint : _(" `wakeline check --functions` lists them."));
    }
    return TRUE;
}

static gboolean set_functions(WlSession *session, GError **error)
{
    const WlSetup *setup = session->setup;
    if (setup->functions->len)
        wl_session_will_fill(session, "set_ftrace_filter");
    if (setup->notrace->len)
        wl_session_will_fill(session, "set_ftrace_notrace");
    if (setup->graph_functions->len) {
        if (!wl_undo_claim_globals(session->undo, error))
            return FALSE;
        wl_undo_add_write(session->undo, session->tracefs, "set_graph_function", "");
    }
    g_autofree char *depth = g_strdup_printf("%" G_GINT64_FORMAT, setup->graph_depth);
    return add_functions(session, session->dir, "set_ftrace_filter", setup->functions, error) &&
           add_functions(session, session->dir, "set_ftrace_notrace", setup->notrace, error) &&
           add_functions(session, session->tracefs, "set_graph_function", setup->graph_functions,
                         error) &&
           (!setup->graph_depth ||
            wl_session_set_global(session, session->tracefs, "max_graph_depth", depth, error));
}

static gboolean set_globals(WlSession *session, GError **error)
{
    const WlSetup *setup = session->setup;
    for (guint i = 0; i < setup->globals->len; i++) {
        g_auto(GStrv) parts = g_strsplit(setup->globals->pdata[i], "=", 2);
        if (!wl_session_set_global(session, session->tracefs, parts[0], parts[1], error))
            return FALSE;
    }
    cpu_set_t cpus;
    if (family_of(setup->tracer) != NOISE || !wl_setup_get_cpus(setup, &cpus))
        return TRUE;
    /* The tracer's own threads would otherwise run on the CPUs that are not traced too. */
    g_autofree char *list = wl_format_cpus(&cpus);
    return wl_session_set_global(session, session->tracefs, "osnoise/cpus", list, error);
}

static gboolean enable_block_devices(WlSession *session, GError **error)
{
    for (guint i = 0; i < session->setup->block_devices->len; i++) {
        const char *device = session->setup->block_devices->pdata[i];
        g_autofree char *dir = g_build_filename("/sys/class/block", device, "trace", NULL);
        g_autofree char *enabled = wl_kernel_read_value(dir, "enable");
        if (!g_str_equal(enabled, "0"))
            return wl_fail_run(
                error, *enabled ? _("%s is being traced already") : _("there is no device %s"),
                device);
        if (!wl_session_set_global(session, dir, "enable", "1", error))
            return FALSE;
    }
    return TRUE;
}

gboolean wl_tracer_enable(WlSession *session, GError **error)
{
    const char *name = session->setup->tracer;
    if (!set_globals(session, error) || !set_functions(session, error))
        return FALSE;
    if (!name)
        return TRUE;
    /* Newer kernels change this by themselves once the tracer's thread runs. */
    g_autofree char *mode = wl_kernel_read_choice(session->tracefs, "hwlat_detector/mode");
    if (family_of(name) == HARDWARE && *mode)
        wl_undo_add_write(session->undo, session->tracefs, "hwlat_detector/mode", mode);
    /* Even in an instance: the tracer must end before the global settings are restored. */
    wl_undo_add_write(session->undo, session->dir, "current_tracer", "nop");
    if (!wl_kernel_write(session->dir, "current_tracer", name, WL_WRITE_REPLACE)) {
        wl_fail_errno(error, _("cannot start the %s tracer"), name);
        wl_undo_drop_last(session->undo);
        return FALSE;
    }
    return enable_block_devices(session, error);
}
