/* One recording, from setting up to saving. */
#include "server/catcher.h"
#include "server/machine.h"
#include "server/provenance.h"
#include "server/tracers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>

#define ROUND_NS 100000000
#define PROGRESS_NS 200000000
/* Kernels before 6.1 wake a reader for every event, its own wake-up included. */
#define IDLE_ROUND_PAUSE_MS 5

static void clear_recording(WlRecording *recording)
{
    g_clear_pointer(&recording->catcher, wl_catcher_free);
    g_clear_pointer(&recording->user_stacks, wl_user_stacks_free);
    g_clear_pointer(&recording->bpftrace, wl_bpftrace_free);
    g_clear_pointer(&recording->counters, wl_counters_free);
    g_clear_pointer(&recording->watch, wl_watch_free);
    g_clear_pointer(&recording->reader, wl_reader_free);
    g_clear_pointer(&recording->file, wl_trace_file_free);
    g_clear_pointer(&recording->session, wl_session_close);
    g_clear_pointer(&recording->tasks, wl_tasks_free);
    g_clear_pointer(&recording->steal_at_start, g_array_unref);
    g_free(recording->hits_at_start);
    g_free(recording->hits_at_end);
    g_clear_error(&recording->failure);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlRecording, clear_recording)

/* Reading one page calls more functions than fit into a page. */
static void hide_from_function_tracer(WlSession *session)
{
    if (!wl_kernel_has(session->dir, "set_ftrace_notrace_pid") || wl_kernel_in_pid_namespace())
        return;
    g_auto(GStrv) threads = wl_kernel_list_dir("/proc/self", "task");
    g_autofree char *list = g_strjoinv(" ", threads);
    wl_session_will_fill(session, "set_ftrace_notrace_pid");
    wl_kernel_write(session->dir, "set_ftrace_notrace_pid", list, WL_WRITE_APPEND);
}

static gboolean prepare_reading(WlRecording *recording, GError **error)
{
    const WlSetup *setup = recording->setup;
    WlTraceFile *file = recording->file;
    gboolean watches = wl_watch_is_needed(setup), is_flight = wl_setup_is_flight(setup);
    recording->kernel_keeps_ring = is_flight && !watches;
    WlReadMode mode = !watches ? WL_READ_SAVE : is_flight ? WL_READ_RING : WL_READ_SAVE_AND_WATCH;

    /* Room for the metadata, and for what is in the buffers when the disk turns out to be full. */
    guint64 per_cpu_kb = 256 + setup->buffer_kb / 2;
    if (!setup->n_catches)
        wl_dat_writer_reserve(file->writer, 1024 * (2048 + per_cpu_kb * file->n_cpus));
    recording->reader =
        wl_reader_new(file->formats, wl_trace_file_add_pages(file), mode, setup->buffer_kb, error);
    if (!recording->reader ||
        (setup->n_catches && !(recording->catcher = wl_catcher_new(recording, error))))
        return FALSE;
    if (wl_tracer_follows_functions(setup->tracer))
        hide_from_function_tracer(recording->session);
    return !watches || (recording->watch = wl_watch_new(recording->session, file->formats,
                                                        recording->reader, error));
}

static gboolean prepare(WlRecording *recording, GError **error)
{
    const WlRequest *request = recording->request;
    const WlSetup *setup = recording->setup;
    WlSession *session = wl_session_open(setup, request->binaries, recording->report, error);
    if (!session)
        return FALSE;
    recording->session = session;
    recording->file = wl_trace_file_new(request, session->tracefs, session->dir, session->events);
    if (setup->user_stacks && wl_tracer_keeps_worst_case(setup->tracer))
        return wl_fail_run(error,
                           _("--user-stacks does not go with a tracer that keeps its worst case"));
    /* It forks, so it comes before the first thread. */
    if (setup->user_stacks &&
        !(recording->user_stacks = wl_user_stacks_new(recording->file, error)))
        return FALSE;
    if (setup->counters->len && !(recording->counters = wl_counters_new(session, error)))
        return FALSE;
    if (setup->bpftrace_program && !(recording->bpftrace = wl_bpftrace_new(recording->file, error)))
        return FALSE;
    wl_placement_init(&recording->placement);
    return wl_tracer_keeps_worst_case(setup->tracer) || prepare_reading(recording, error);
}

static gboolean is_on(const char *buffer_dir)
{
    g_autofree char *state = wl_kernel_read(buffer_dir, "tracing_on");
    return *state != '0';
}

static gboolean attached_has_ended(const WlSetup *setup)
{
    return setup->attach && kill((pid_t)setup->attach, 0) != 0 && errno == ESRCH;
}

static gboolean start(WlRecording *recording, GError **error)
{
    const WlRequest *request = recording->request;
    WlSession *session = recording->session;
    g_autofree char *path = g_build_filename(session->dir, "trace_marker", NULL);
    g_auto(WlFd) marker = recording->setup->marker_fd ? open(path, O_WRONLY | O_CLOEXEC) : -1;
    wl_channel_send(request->channel, WL_MESSAGE_READY, session->dir, marker);
    g_auto(WlMessage) answer = wl_request_receive(request);
    if (answer.type != WL_MESSAGE_START)
        return wl_fail_run(error, _("stopped before the recording began"));

    gint64 command = recording->setup->attach;
    if (attached_has_ended(recording->setup))
        return wl_fail_run(error, _("there is no process %jd"), command);
    if (!command &&
        !g_ascii_string_to_signed(answer.text, 10, recording->setup->only_command ? 1 : 0, G_MAXINT,
                                  &command, NULL))
        return wl_fail_run(error, _("there is no process %s"), answer.text);
    if (recording->user_stacks &&
        !wl_user_stacks_start(recording->user_stacks, (int)command, error))
        return FALSE;
    recording->tasks = wl_tasks_new();
    wl_placement_update(&recording->placement, recording->setup);
    recording->steal_at_start = wl_machine_read_steal();
    recording->top_level_was_on = is_on(session->tracefs);
    recording->hits_at_start = wl_probes_count(session);
    if (!wl_session_start(session, command, error))
        return FALSE;
    recording->start_ns = wl_now_ns();
    wl_tasks_add(recording->tasks, (int)command);
    for (guint i = 0; i < session->pids->len; i++)
        wl_tasks_add(recording->tasks, g_array_index(session->pids, int, i));
    if (recording->counters)
        wl_counters_start(recording->counters);
    wl_recording_report_start(recording, command != 0);
    wl_channel_send(request->channel, WL_MESSAGE_STARTED, "", -1);
    return TRUE;
}

static gboolean on_spike(gpointer owner, const WlMeasured *spike)
{
    WlRecording *recording = owner;
    if (recording->catcher) {
        wl_catcher_add(recording->catcher, spike);
        return TRUE;
    }
    recording->trigger = *spike;
    recording->stop = spike->duration_ns ? WL_STOP_LATENCY : WL_STOP_MARKER;
    return FALSE;
}

static WlStop look(WlRecording *recording)
{
    if (!recording->watch)
        return WL_STOP_NOT_YET;
    gboolean is_read = wl_watch_advance(recording->watch, on_spike, recording);
    /* The ring keeps the start of the spike, or of whatever may yet turn out to be one. */
    wl_reader_trim_rings(recording->reader,
                         recording->catcher ? wl_catcher_settle(recording->catcher)
                         : recording->stop == WL_STOP_LATENCY
                             ? recording->trigger.start_ns
                             : wl_watch_get_oldest_open(recording->watch, 0).start_ns);
    return recording->stop || is_read ? recording->stop : WL_STOP_REQUEST;
}

static gboolean was_turned_off(WlRecording *recording)
{
    if (!is_on(recording->session->dir))
        return TRUE;
    if (!wl_setup_is_flight(recording->setup))
        return FALSE;
    /* A program that we did not start stops tracing through the top-level tracing_on. */
    gboolean was_on = recording->top_level_was_on;
    recording->top_level_was_on = is_on(recording->session->tracefs);
    return was_on && !recording->top_level_was_on;
}

/*
 * A new task may have pinned itself. Finding out scans all of /proc, so it is done ever less often.
 */
static void watch_tasks(WlRecording *recording)
{
    WlTime now = wl_now_ns();
    if (wl_tasks_poll(recording->tasks) && now >= recording->next_placement) {
        wl_placement_update(&recording->placement, recording->setup);
        recording->next_placement = now + 3 * (now - recording->start_ns);
    }
}

static WlStop run_round(WlRecording *recording, gboolean was_woken)
{
    guint n_pages = 0;
    watch_tasks(recording);
    if (attached_has_ended(recording->setup))
        return WL_STOP_REQUEST;
    if (recording->catcher && !wl_catcher_check(recording->catcher, &recording->failure))
        return WL_STOP_FAILURE;
    if (recording->bpftrace && !wl_bpftrace_read(recording->bpftrace, &recording->failure))
        return WL_STOP_FAILURE;
    if (!recording->reader || recording->kernel_keeps_ring)
        return WL_STOP_NOT_YET;
    if (!wl_reader_read(recording->reader, &n_pages, &recording->failure))
        return WL_STOP_FAILURE;
    if (wl_reader_is_late(recording->reader))
        wl_placement_give_up(&recording->placement);
    WlStop stop = look(recording);
    if (!stop && was_woken && n_pages <= 2 * recording->file->n_cpus)
        wl_request_is_cancelled(recording->request, IDLE_ROUND_PAUSE_MS);
    return stop;
}

static WlStop run(WlRecording *recording)
{
    enum {
        CHANNEL,
        SIGNALS,
        BPFTRACE,
        CPUS
    };
    const WlSetup *setup = recording->setup;
    guint n_sources = CPUS;
    g_autofree struct pollfd *sources = g_new(struct pollfd, CPUS + recording->file->n_cpus);
    sources[CHANNEL] = (struct pollfd){recording->request->channel, POLLIN, 0};
    sources[SIGNALS] = (struct pollfd){recording->request->signals, POLLIN, 0};
    if (recording->reader && !recording->kernel_keeps_ring)
        for (guint cpu = 0; cpu < recording->file->n_cpus; cpu++)
            sources[n_sources++] =
                (struct pollfd){wl_reader_get_fd(recording->reader, cpu), POLLIN, 0};

    gint64 deadline_ns = setup->duration_ns ? recording->start_ns + setup->duration_ns : G_MAXINT64;
    gint64 progress_ns = recording->start_ns + PROGRESS_NS;
    for (gint64 now_ns; (now_ns = wl_now_ns()) < deadline_ns;) {
        if (setup->json && now_ns >= progress_ns) {
            wl_recording_report_progress(recording, now_ns);
            progress_ns = now_ns + PROGRESS_NS;
        }
        sources[BPFTRACE] = (struct pollfd){
            recording->bpftrace ? wl_bpftrace_get_fd(recording->bpftrace) : -1, POLLIN, 0};
        const struct timespec timeout = {0, MIN(deadline_ns - now_ns, ROUND_NS)};
        int n_ready = ppoll(sources, n_sources, &timeout, NULL);
        if (n_ready > 0 && (sources[CHANNEL].revents || sources[SIGNALS].revents))
            return was_turned_off(recording) ? WL_STOP_TRACING_OFF : WL_STOP_REQUEST;
        if (wl_now_ns() >= deadline_ns)
            break;
        /* A CPU that has never been online. It is still read in every round. */
        for (guint i = CPUS; n_ready > 0 && i < n_sources; i++)
            if (sources[i].revents & POLLERR)
                sources[i].fd = -1;
        WlStop stop = run_round(recording, n_ready > 0);
        if (stop || was_turned_off(recording))
            return stop ? stop : WL_STOP_TRACING_OFF;
    }
    return WL_STOP_DURATION;
}

static gboolean collect(WlRecording *recording, GError **error)
{
    if (!recording->reader)
        return wl_trace_file_add_text(recording->file, G_MAXUINT64, error);

    wl_reader_read_to_end(recording->reader, recording->failure ? NULL : &recording->failure);
    look(recording); /* The spike may be among the last events, and is the better reason then. */
    wl_reader_finish(recording->reader, &recording->file->usage);
    if (recording->bpftrace)
        wl_bpftrace_save(recording->bpftrace, recording->start_ns, recording->end_ns);
    return TRUE;
}

static void report_end(const WlRecording *recording)
{
    if (recording->setup->json)
        wl_recording_report_progress(recording, recording->end_ns);
    wl_recording_report_summary(recording);
}

static gboolean save_trace(WlRecording *recording, GError **error)
{
    WlTraceFile *file = recording->file;
    wl_machine_note(file->settings, recording->steal_at_start);
    if (!collect(recording, error))
        return FALSE;
    /* STOPPED ends the command, so its threads' settings are read first. */
    wl_tasks_note(recording->tasks, file->usage.tasks, file->settings);
    wl_channel_send(recording->request->channel, WL_MESSAGE_STOPPED, "", -1);

    if (recording->user_stacks)
        wl_user_stacks_save(recording->user_stacks, file, recording->reader, WL_ALL_TIME);
    wl_provenance_note_rest(recording);
    report_end(recording);
    return wl_trace_file_save(file, recording->reader, error);
}

static gboolean save_last_catches(WlRecording *recording, GError **error)
{
    wl_reader_read_to_end(recording->reader, recording->failure ? NULL : &recording->failure);
    look(recording);
    wl_catcher_finish(recording->catcher);
    wl_channel_send(recording->request->channel, WL_MESSAGE_STOPPED, "", -1);
    report_end(recording);
    wl_channel_send(recording->request->channel, WL_MESSAGE_SAVED, "", -1);
    return wl_catcher_check(recording->catcher, error);
}

gboolean wl_record(const WlRequest *request, GError **error)
{
    g_auto(WlRecording) recording = {
        .request = request, .setup = request->setup, .report = &request->report};
    if (!prepare(&recording, error) || !start(&recording, error))
        return FALSE;

    recording.stop = run(&recording);
    if (recording.counters)
        wl_provenance_note_threads(&recording);
    g_clear_pointer(&recording.counters, wl_counters_free);
    if (recording.user_stacks)
        wl_user_stacks_stop(recording.user_stacks);
    wl_session_stop(recording.session);
    recording.end_ns = wl_now_ns();
    recording.hits_at_end = wl_probes_count(recording.session);
    wl_placement_give_up(&recording.placement);
    if (!(recording.catcher ? save_last_catches : save_trace)(&recording, error))
        return FALSE;
    return !recording.failure || wl_fail_run(error, _("%s ends early: %s"), recording.setup->output,
                                             recording.failure->message);
}
