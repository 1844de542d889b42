#include "server/session.h"

#include "server/events.h"
#include "server/probes.h"
#include "server/tracers.h"

#include <stdlib.h>
#include <string.h>
#include <tracefs.h>

/* Readers are woken at this fill, which leaves the rest of the buffer for their delay. */
#define WAKE_AT_PERCENT "20"

/* What to write to a file to get its present state back. */
static char *read_setting(const char *dir, const char *file)
{
    if (g_str_equal(file, "trace_clock"))
        return wl_kernel_read_choice(dir, file);
    char *value = wl_kernel_read_value(dir, file);
    /* "7 (expanded: 1408)": a buffer that was never used has that size when it is. */
    const char *expanded = strstr(value, "expanded: ");
    if (expanded)
        g_snprintf(value, strlen(value), "%lu", strtoul(expanded + strlen("expanded: "), NULL, 10));
    return value;
}

static gboolean set(const char *dir, const char *file, const char *value, GError **error)
{
    return wl_kernel_write(dir, file, value, WL_WRITE_REPLACE) ||
           wl_fail_errno(error, _("cannot set %s/%s to %s"), dir, file, value);
}

static gboolean set_and_restore(WlSession *session, const char *dir, const char *file,
                                const char *value, GError **error)
{
    g_autofree char *old = read_setting(dir, file);
    wl_undo_add_write(session->undo, dir, file, old);
    if (set(dir, file, value, error))
        return TRUE;
    wl_undo_drop_last(session->undo);
    return FALSE;
}

gboolean wl_session_set_global(WlSession *session, const char *dir, const char *file,
                               const char *value, GError **error)
{
    return wl_undo_claim_globals(session->undo, error) &&
           set_and_restore(session, dir, file, value, error);
}

/* Sets a one-value file of the buffer, and restores it at the end if the buffer is borrowed. */
static gboolean set_own(WlSession *session, const char *file, const char *value, GError **error)
{
    return session->is_top_level ? set_and_restore(session, session->dir, file, value, error)
                                 : set(session->dir, file, value, error);
}

void wl_session_will_fill(WlSession *session, const char *file)
{
    if (session->is_top_level)
        wl_undo_add_write(session->undo, session->dir, file, "");
}

static gboolean borrow_top_level(WlSession *session, const char *reason, GError **error)
{
    if (!wl_undo_claim_globals(session->undo, error))
        return FALSE;
    g_autofree char *use = wl_kernel_describe_top_level_use(session->tracefs);
    if (use)
        return wl_fail_run(error,
                           _("%s needs the top-level buffer, which is in use: %s. `wakeline record "
                             "--extract` saves it, and `trace-cmd reset` frees it"),
                           reason, use);
    g_free(session->dir);
    session->dir = g_strdup(session->tracefs);
    session->is_top_level = TRUE;
    if (!set_own(session, "tracing_on", "0", error))
        return FALSE;
    wl_session_will_fill(session, "trace");
    return TRUE;
}

static gboolean choose_buffer(WlSession *session, const char *name, GError **error)
{
    const char *tracer = session->setup->tracer;
    if (session->setup->top_level)
        return borrow_top_level(session, "--top-level", error);
    if (!wl_kernel_has(session->tracefs, "instances"))
        return borrow_top_level(session, _("a kernel without instances"), error);

    session->dir = g_build_filename(session->tracefs, "instances", name, NULL);
    wl_undo_add_instance(session->undo, session->dir);
    struct tracefs_instance *instance = tracefs_instance_create(name);
    if (!instance)
        return wl_fail_errno(error, _("cannot create %s"), session->dir);
    gboolean is_enough = !tracer || tracefs_tracer_available(session->dir, tracer);
    if (is_enough)
        tracefs_trace_off(instance);
    else
        tracefs_instance_destroy(instance);
    tracefs_instance_free(instance);
    return is_enough || borrow_top_level(session, tracer, error);
}

static gboolean set_clock(WlSession *session, GError **error)
{
    g_autofree char *text = wl_kernel_read(session->dir, "trace_clock");
    g_auto(GStrv) clocks = wl_split(text, " []\n");
    /* On this clock, the due times of timers and the times of events never drift apart. */
    const char *clock = session->setup->clock ? session->setup->clock : "mono";
    /* These tracers time their case on the top level's clock, and hide the events before it. */
    g_autofree char *top_clock = wl_kernel_read_choice(session->tracefs, "trace_clock");
    if (wl_tracer_keeps_worst_case(session->setup->tracer) && !session->is_top_level) {
        if (session->setup->clock && !g_str_equal(clock, top_clock))
            return wl_fail_run(error, _("%s works only on the top level's clock, which is %s"),
                               session->setup->tracer, top_clock);
        clock = top_clock;
    }
    if (g_strv_contains((const char *const *)clocks, clock))
        return set_own(session, "trace_clock", clock, error);
    g_autofree char *list = g_strjoinv(", ", clocks);
    return !session->setup->clock ||
           wl_fail_run(error, _("this kernel has no clock \"%s\", only %s"), clock, list);
}

static gboolean set_cpus(WlSession *session, GError **error)
{
    cpu_set_t cpus;
    gboolean chosen = wl_setup_get_cpus(session->setup, &cpus);
    guint n_cpus = wl_kernel_count_cpus(session->dir);
    for (guint cpu = 0; chosen && cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus) && !wl_kernel_is_online(cpu))
            return wl_fail_run(error, _("CPU %u is offline, so there is nothing to record on it"),
                               cpu);
        else if (CPU_ISSET(cpu, &cpus) && cpu >= n_cpus)
            return wl_fail_run(error, _("there is no CPU %u: this machine has 0 to %u"), cpu,
                               n_cpus - 1);
    if (!chosen)
        return TRUE;

    g_autoptr(GString) mask = g_string_new(NULL);
    for (guint word = (n_cpus + 31) / 32; word-- > 0;) {
        guint32 bits = 0;
        for (guint bit = 0; bit < 32; bit++)
            bits |= (CPU_ISSET(word * 32 + bit, &cpus) ? 1U : 0U) << bit;
        g_string_append_printf(mask, "%x%s", bits, word ? "," : "");
    }
    return set_own(session, "tracing_cpumask", mask->str, error);
}

static gboolean set_option(WlSession *session, const char *name, GError **error)
{
    g_auto(GStrv) known = wl_kernel_list_dir(session->dir, "options");
    gboolean is_off =
        g_str_has_prefix(name, "no") && !g_strv_contains((const char *const *)known, name);
    g_autofree char *file = g_strconcat("options/", name + (is_off ? 2 : 0), NULL);
    /* Even in an instance: a tracer's options, such as func_stack_trace, are shared by all. */
    if (wl_kernel_has(session->dir, file))
        return set_and_restore(session, session->dir, file, is_off ? "0" : "1", error);
    g_autofree char *hint = wl_suggest(name, (const char *const *)known);
    return wl_fail_run(error, _("this kernel has no trace option \"%s\".%s"), name, hint);
}

static gboolean set_options(WlSession *session, GError **error)
{
    const WlSetup *setup = session->setup;
    /* An instance inherits the top level's options. Only an overwriting buffer marks the place
     * where events were lost. */
    if (!set_option(session, "overwrite", error) || !set_option(session, "markers", error) ||
        !set_option(session, setup->all_stacks ? "stacktrace" : "nostacktrace", error))
        return FALSE;
    if (setup->tgids && wl_kernel_has(session->dir, "options/record-tgid") &&
        !set_option(session, "record-tgid", error))
        return FALSE;
    for (guint i = 0; i < setup->options->len; i++)
        if (!set_option(session, setup->options->pdata[i], error))
            return FALSE;
    return TRUE;
}

static gboolean set_size(WlSession *session, GError **error)
{
    g_autofree char *size = g_strdup_printf("%" G_GINT64_FORMAT, session->setup->buffer_kb);
    /* The kernel would try, and its out-of-memory killer might answer. */
    gint64 memory_kb = (gint64)sysconf(_SC_PHYS_PAGES) * (sysconf(_SC_PAGESIZE) / 1024);
    if (session->setup->buffer_kb * sysconf(_SC_NPROCESSORS_ONLN) > memory_kb / 2)
        return wl_fail_run(error, _("%s KB for each CPU is over half of the memory: lower -b"),
                           size);

    /* The top-level buffer starts tiny and grows at its first use. On Linux 6.1, sizing an
     * instance counts as that, and would leave the next user of the top level with 7 KB. */
    g_autofree char *top_before = read_setting(session->tracefs, "buffer_size_kb");
    gboolean is_sized = set_own(session, "buffer_size_kb", size, error);
    g_autofree char *top_after = read_setting(session->tracefs, "buffer_size_kb");
    if (!session->is_top_level && !g_str_equal(top_before, top_after))
        set(session->tracefs, "buffer_size_kb", top_before, NULL);

    return is_sized && (!wl_kernel_has(session->dir, "buffer_percent") ||
                        set_own(session, "buffer_percent", WAKE_AT_PERCENT, error));
}

/* A process id stands for all its threads; any other thread id for itself. */
static gboolean add_threads(GArray *pids, const char *id, GError **error)
{
    g_autofree char *dir = g_build_filename("/proc", id, NULL);
    g_autofree char *status = wl_kernel_read(dir, "status");
    g_autofree char *as_leader = g_strdup_printf("\nTgid:\t%s\n", id);
    if (!*status)
        return wl_fail_run(error, _("there is no process %s"), id);
    g_auto(GStrv) threads = wl_kernel_list_dir(dir, "task");
    for (GStrv thread = threads; *thread; thread++) {
        int tid = strtol(*thread, NULL, 10);
        if (strstr(status, as_leader) || g_str_equal(*thread, id))
            g_array_append_val(pids, tid);
    }
    return TRUE;
}

static gboolean set_pids(WlSession *session, int command, GError **error)
{
    const WlSetup *setup = session->setup;
    for (guint i = 0; i < setup->pids->len; i++) {
        g_auto(GStrv) ids = wl_split(setup->pids->pdata[i], ",");
        for (GStrv id = ids; *id; id++)
            if (!add_threads(session->pids, *id, error))
                return FALSE;
    }
    g_autofree char *command_id = g_strdup_printf("%d", command);
    if (setup->only_command && !add_threads(session->pids, command_id, error))
        return FALSE;
    if (session->pids->len == 0)
        return TRUE;

    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < session->pids->len; i++)
        g_string_append_printf(list, "%s%d", i ? " " : "", g_array_index(session->pids, int, i));
    const char *const filters[][2] = {{"set_event_pid", "event-fork"},
                                      {"set_ftrace_pid", "function-fork"}};
    for (guint i = 0; i < (wl_tracer_follows_functions(setup->tracer) ? 2U : 1U); i++) {
        wl_session_will_fill(session, filters[i][0]);
        if ((setup->children && !set_option(session, filters[i][1], error)) ||
            !set(session->dir, filters[i][0], list->str, error))
            return FALSE;
    }
    return TRUE;
}

WlSession *wl_session_open(const WlSetup *setup, const GArray *binaries, const WlReport *report,
                           GError **error)
{
    if ((setup->only_command || setup->pids->len) && wl_kernel_in_pid_namespace()) {
        wl_fail_run(error,
                    _("-F and -P cannot work in a pid namespace, as in a container: the kernel "
                      "traces by the host's ids. Record on the host, or without them"));
        return NULL;
    }
    char *tracefs = wl_kernel_open_tracefs(error);
    if (!tracefs)
        return NULL;
    /* The random part tells recorders in different pid namespaces apart. */
    g_autofree char *name = g_strdup_printf("wakeline_%d_%04x", getpid(), g_random_int() & 0xffff);
    g_autoptr(WlSession) session = g_new(WlSession, 1);
    *session = (WlSession){.setup = setup,
                           .report = report,
                           .tracefs = tracefs,
                           .undo = wl_undo_new(report),
                           .probes = g_ptr_array_new_with_free_func(g_free),
                           .probe_system = g_strdup(name),
                           .events = g_ptr_array_new_with_free_func(g_free),
                           .stacks = g_hash_table_new(g_str_hash, g_str_equal),
                           .pids = g_array_new(FALSE, FALSE, sizeof(int))};

    /* Probes come before the buffer, since they can be removed only after it. */
    if (!wl_tracer_check(session, error) || !wl_probes_create(session, binaries, error) ||
        !choose_buffer(session, name, error) || !set_size(session, error) ||
        !set_clock(session, error) || !set_cpus(session, error) ||
        !wl_events_enable(session, error) || !set_options(session, error) ||
        !wl_tracer_enable(session, error))
        return NULL;
    return g_steal_pointer(&session);
}

gboolean wl_session_start(WlSession *session, int command, GError **error)
{
    if (!set_pids(session, command, error))
        return FALSE;
    gboolean keeps_worst = wl_tracer_keeps_worst_case(session->setup->tracer);
    if (keeps_worst && !set_own(session, "tracing_max_latency", "0", error))
        return FALSE;
    wl_undo_seal(session->undo);
    /* A tracer measures even while nothing is written, and such a worst case would be empty. */
    return set(session->dir, "tracing_on", "1", error) &&
           (!keeps_worst || set(session->dir, "tracing_max_latency", "0", error));
}

void wl_session_stop(WlSession *session)
{
    set(session->dir, "tracing_on", "0", NULL);
}

void wl_session_close(WlSession *session)
{
    wl_undo_finish(session->undo);
    g_ptr_array_unref(session->probes);
    g_ptr_array_unref(session->events);
    g_hash_table_unref(session->stacks);
    g_array_unref(session->pids);
    g_free(session->probe_system);
    g_free(session->dir);
    g_free(session->tracefs);
    g_free(session);
}
