#include "server/user-stacks.h"

#include "server/event-pages.h"
#include "unwinder/unwinder.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* Reading the debug information of a very large program takes a while. */
#define PATIENCE_MS 120000
#define PERIOD_OFFSET 8
#define FRAMES_OFFSET 12
#define TEXT_OFFSET 16

struct WlUserStacks {
    guint16 types[WL_STACKS_LOST];
    gboolean has_warned;
    clockid_t clock;
    pid_t unwinder;
    WlFd socket;
};

static gboolean find_clock(const char *name, clockid_t *clock)
{
    static const char *const names[] = {[CLOCK_MONOTONIC] = "mono",
                                        [CLOCK_MONOTONIC_RAW] = "mono_raw",
                                        [CLOCK_BOOTTIME] = "boot",
                                        [CLOCK_TAI] = "tai"};
    for (*clock = 0; *clock < (clockid_t)G_N_ELEMENTS(names); ++*clock)
        if (g_strcmp0(names[*clock], name) == 0)
            return TRUE;
    return FALSE;
}

static G_GNUC_NORETURN void become_unwinder(const WlTraceFile *file, clockid_t clock, int server)
{
    struct ucred caller = {0};
    getsockopt(file->request->channel, SOL_SOCKET, SO_PEERCRED, &caller,
               &(socklen_t){sizeof caller});
    /* It must not keep the trace's buffer busy, nor be able to write the output. */
    dup2(server, STDIN_FILENO);
    close(STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1);
    wl_unwinder_run(&(WlUnwinderJob){file->request->setup, file->tracefs, file->n_cpus, clock,
                                     caller.uid, caller.gid},
                    STDIN_FILENO);
    _exit(WL_EXIT_DONE);
}

WlUserStacks *wl_user_stacks_new(WlTraceFile *file, GError **error)
{
    static const char *const events[] = {"wakeline/switch_frames", "wakeline/waking_frames",
                                         "perf/cpu_clock"};
    static const char fields[] =
        "\tfield:u32 period;\toffset:8;\tsize:4;\tsigned:0;\n"
        "\tfield:__data_loc char[] frames;\toffset:12;\tsize:4;\tsigned:0;\n\n"
        "print fmt: \"\\n%s\", __get_str(frames)\n";
    WlUserStacks self = {0};
    for (guint kind = 0; kind < WL_STACKS_LOST; kind++)
        self.types[kind] = wl_formats_invent(file->formats, events[kind], fields);
    int ends[2];
    if (!find_clock(file->clock, &self.clock)) {
        wl_fail_run(error, _("--user-stacks needs the clock mono, mono_raw, boot or tai"));
    } else if (wl_kernel_in_pid_namespace()) {
        wl_fail_run(error, _("--user-stacks cannot work in a pid namespace, as in a container. "
                             "Record on the host"));
    } else if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 ||
               (self.unwinder = fork()) < 0) {
        wl_fail_errno(error, _("cannot start the recorder"));
    } else if (self.unwinder == 0) {
        become_unwinder(file, self.clock, ends[1]);
    } else {
        close(ends[1]);
        self.socket = ends[0];
        return g_memdup2(&self, sizeof self);
    }
    return NULL;
}

static gssize receive(const WlUserStacks *self, void *to, gsize room)
{
    return TEMP_FAILURE_RETRY(poll(&(struct pollfd){self->socket, POLLIN, 0}, 1, PATIENCE_MS)) > 0
               ? recv(self->socket, to, room, 0)
               : -1;
}

gboolean wl_user_stacks_start(WlUserStacks *self, int command, GError **error)
{
    char answer[512] = "";
    if (send(self->socket, &command, sizeof command, MSG_NOSIGNAL) < 0 ||
        receive(self, answer, sizeof answer - 1) <= 0)
        return wl_fail_run(error, _("the process that takes user stacks ended early"));
    return !*answer || wl_fail_run(error, "%s", answer);
}

void wl_user_stacks_stop(WlUserStacks *self)
{
    struct timespec now;
    clock_gettime(self->clock, &now);
    const WlStackRequest request = {.stop_ns = now.tv_sec * WL_SECOND + now.tv_nsec};
    send(self->socket, &request, sizeof request, MSG_NOSIGNAL);
}

static void add_event(WlEventPages *pages, guint16 type, guint32 period,
                      const WlStackMessage *message, guint length)
{
    length = MIN(length, wl_event_pages_room(pages) - TEXT_OFFSET - 1);
    guint8 *record = wl_event_pages_add(pages, message->cpu, message->time_ns, type, message->tid,
                                        TEXT_OFFSET + length + 1);
    wl_store_number(record + PERIOD_OFFSET, 4, message->kind == WL_STACK_SAMPLED ? period : 0);
    wl_store_number(record + FRAMES_OFFSET, 4, (length + 1) << 16 | TEXT_OFFSET);
    memcpy(record + TEXT_OFFSET, message->frames, length);
}

/* Returns the number lost, or -1 if the unwinder ended early. */
static gint64 save_events(WlUserStacks *self, WlTraceFile *file, const WlReader *reader,
                          WlRange range)
{
    g_autoptr(WlEventPages) pages = wl_event_pages_new(file, "user-stacks");
    WlStackMessage message;
    send(self->socket, &(WlStackRequest){.range = range}, sizeof(WlStackRequest), MSG_NOSIGNAL);
    for (gssize length; (length = receive(self, &message, sizeof message) -
                                  (gssize)offsetof(WlStackMessage, frames)) >= 0;) {
        if (message.kind >= WL_STACKS_LOST)
            return (gint64)MIN(message.time_ns, G_MAXINT64);
        if (message.cpu < file->n_cpus &&
            message.time_ns >= wl_reader_get_first_time(reader, message.cpu))
            add_event(pages, self->types[message.kind],
                      WL_SECOND / file->request->setup->sample_rate, &message, length);
    }
    shutdown(self->socket, SHUT_RDWR); /* A late answer must not pass for the next one. */
    return -1;
}

void wl_user_stacks_save(WlUserStacks *self, WlTraceFile *file, const WlReader *reader,
                         WlRange range)
{
    const WlRequest *request = file->request;
    WlSettings *settings = file->settings;
    gint64 n_lost = save_events(self, file, reader, range);
    g_autofree char *unwinder = g_strdup_printf("%d", self->unwinder);
    wl_settings_set(settings, WL_ABOUT_TASK, unwinder, "recorder", "1");
    wl_settings_set_number(settings, WL_ABOUT_RECORDING, "", "sample_rate",
                           request->setup->sample_rate);
    wl_settings_set_number(settings, WL_ABOUT_RECORDING, "", "lost_stacks", n_lost);
    if (!n_lost || self->has_warned)
        return;
    self->has_warned = TRUE;
    if (n_lost < 0)
        wl_report_warning(&request->report, _("the process that takes user stacks ended early"));
    else
        wl_report_warning(&request->report,
                          ngettext("%jd user stack was lost. Raise -b, or follow fewer threads",
                                   "%jd user stacks were lost. Raise -b, or follow fewer threads",
                                   n_lost),
                          n_lost);
}

void wl_user_stacks_free(WlUserStacks *self)
{
    wl_close(&self->socket);
    kill(self->unwinder, SIGKILL);
    waitpid(self->unwinder, NULL, 0);
    g_free(self);
}
