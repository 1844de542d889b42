#include "server/provenance.h"

#include "server/events.h"

static void note(const WlRecording *recording, const char *key, const char *value)
{
    wl_settings_set(recording->file->settings, WL_ABOUT_RECORDING, "", key, value);
}

static void note_number(const WlRecording *recording, const char *key, gint64 value)
{
    wl_settings_set_number(recording->file->settings, WL_ABOUT_RECORDING, "", key, value);
}

static void flag_task(const WlRecording *recording, int pid, const char *key)
{
    g_autofree char *name = g_strdup_printf("%d", pid);
    wl_settings_set(recording->file->settings, WL_ABOUT_TASK, name, key, "1");
}

static void note_events(const WlRecording *recording)
{
    const GPtrArray *events = recording->session->events;
    for (guint i = 0; i < events->len; i++) {
        g_autofree char *filter = wl_event_filter(recording->setup, events->pdata[i]);
        const char *stack = g_hash_table_lookup(recording->session->stacks, events->pdata[i]);
        wl_settings_set(recording->file->settings, WL_ABOUT_EVENT, events->pdata[i], "stack",
                        recording->setup->all_stacks ? "always" : stack);
        wl_settings_set(recording->file->settings, WL_ABOUT_EVENT, events->pdata[i], "filter",
                        filter);
    }
}

void wl_provenance_note_threads(const WlRecording *recording)
{
    if (wl_kernel_in_pid_namespace())
        return;
    g_auto(GStrv) threads = wl_kernel_list_dir("/proc/self", "task");
    for (GStrv thread = threads; *thread; thread++)
        flag_task(recording, (int)wl_settings_number(*thread, 0), "recorder");
    flag_task(recording, getppid(), "recorder"); /* the client */
}

static void note_choices(const WlRecording *recording)
{
    const GArray *pids = recording->session->pids;
    if (pids->len > 0)
        note(recording, "follows", recording->setup->children ? "children" : "tasks");
    for (guint i = 0; i < pids->len; i++)
        flag_task(recording, g_array_index(pids, int, i), "followed");
    note(recording, "tracer", recording->setup->tracer);
    note_events(recording);
}

/* A CPU that was offline for a while has events from the rest of the time. */
static void note_cpus(const WlRecording *recording)
{
    cpu_set_t cpus;
    wl_setup_get_cpus(recording->setup, &cpus);
    for (guint cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (cpu >= recording->file->n_cpus ||
            (!wl_kernel_is_online(cpu) && !wl_kernel_has_traced(recording->session->dir, cpu)))
            CPU_CLR(cpu, &cpus);
    g_autofree char *list = wl_format_cpus(&cpus);
    note(recording, "cpus", list);
}

void wl_provenance_note_rest(const WlRecording *recording)
{
    note_choices(recording);
    wl_provenance_note_threads(recording);
    note_cpus(recording);
    note_number(recording, "duration_ns", recording->end_ns - recording->start_ns);
    note(recording, "stop", wl_stop_name(recording->stop));
    if (recording->setup->stop_over_ns)
        note_number(recording, "stop_over_ns", recording->setup->stop_over_ns);
    if (recording->stop != WL_STOP_LATENCY && recording->stop != WL_STOP_MARKER)
        return;
    const WlMeasured *trigger = &recording->trigger;
    note_number(recording, "trigger_pid", trigger->pid);
    note_number(recording, "trigger_ns", (gint64)trigger->start_ns);
    if (!trigger->duration_ns)
        return;
    note_number(recording, "trigger_duration_ns", (gint64)trigger->duration_ns);
    note(recording, "trigger_kind", recording->setup->span ? "span" : recording->setup->kind);
}
