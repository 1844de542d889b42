#include "server/bpftrace.h"

#include "base/compare.h"
#include "common/channel.h"
#include "server/marker-pages.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

/* With this variable set, bpftrace prints its name once all probes are attached. Its "Attaching"
 * line comes before that, and is all we get from a version that does not know the variable. */
#define ATTACHED "__BPFTRACE_NOTIFY_PROBES_ATTACHED"
#define SECOND G_GINT64_CONSTANT(1000000000)
#define ATTACH_PATIENCE_NS (10 * SECOND)
#define EXIT_PATIENCE_NS (10 * SECOND)
#define MAX_KEPT_BYTES ((gsize)256 * 1024 * 1024)
#define MAX_COMPLAINTS 16384

typedef struct {
    gint64 time_ns; /* CLOCK_MONOTONIC */
    gboolean has_own_time;
    char text[];
} Line;

struct WlBpftrace {
    WlTraceFile *file;
    GPid pid;
    gboolean is_running;
    WlFd out, err;
    GString *unfinished, *complaints;
    gint64 spawned_ns, attaching_ns;
    GQueue lines;
    gsize kept_bytes, max_bytes;
    guint64 n_dropped;
};

/* bpftrace's nsecs goes on counting through a suspend. */
static gint64 time_suspended_ns(void)
{
    gint64 least = G_MAXINT64;
    for (guint attempt = 0; attempt < 3; attempt++) {
        struct timespec boot;
        gint64 monotonic_ns = wl_now_ns();
        clock_gettime(CLOCK_BOOTTIME, &boot);
        least = MIN(least, boot.tv_sec * SECOND + boot.tv_nsec - monotonic_ns);
    }
    /* What remains below this is the time between the two readings. */
    return least < 1000000 ? 0 : least;
}

static gsize size_of(const Line *line)
{
    return sizeof *line + sizeof(GList) + strlen(line->text);
}

static void add_line(WlBpftrace *bpftrace, const char *text, gint64 suspended_ns)
{
    gint64 now_ns = wl_now_ns();
    if (!bpftrace->attaching_ns &&
        g_regex_match_simple("^Attach\\w+ \\d+ probe", text, G_REGEX_RAW, 0)) {
        bpftrace->attaching_ns = now_ns;
        return;
    }
    char *rest;
    gint64 time_ns = MAX(g_ascii_strtoll(text, &rest, 10), 0) - suspended_ns;
    gboolean has_own_time = time_ns >= bpftrace->spawned_ns && time_ns <= now_ns;
    if (has_own_time)
        text = rest + strspn(rest, " \t:,");
    if (!*text)
        return;

    Line *line = g_malloc(sizeof *line + strlen(text) + 1);
    *line = (Line){has_own_time ? time_ns : now_ns, has_own_time};
    memcpy(line->text, text, strlen(text) + 1);
    g_queue_push_tail(&bpftrace->lines, line);
    bpftrace->kept_bytes += size_of(line);
    while (bpftrace->kept_bytes > bpftrace->max_bytes) {
        g_autofree Line *oldest = g_queue_pop_head(&bpftrace->lines);
        bpftrace->kept_bytes -= size_of(oldest);
        bpftrace->n_dropped++;
    }
}

/* One pipeful at most, so that a talkative program cannot starve the trace. */
static void take(WlFd *fd, GString *text)
{
    char bytes[65536];
    ssize_t size = *fd >= 0 ? read(*fd, bytes, sizeof bytes) : -1;
    if (size == 0)
        wl_close(fd);
    for (ssize_t i = 0; i < size; i++)
        g_string_append_c(text, bytes[i] ? bytes[i] : ' ');
}

static void take_output(WlBpftrace *bpftrace)
{
    take(&bpftrace->err, bpftrace->complaints);
    g_string_truncate(bpftrace->complaints, MAX_COMPLAINTS);
    take(&bpftrace->out, bpftrace->unfinished);
    GString *text = bpftrace->unfinished;
    if (text->len > 0 && (bpftrace->out < 0 || text->len > MAX_COMPLAINTS * 16))
        g_string_append_c(text, '\n');

    gint64 suspended_ns = time_suspended_ns();
    char *start = text->str;
    for (char *end; (end = strchr(start, '\n')); start = end + 1) {
        *end = '\0';
        add_line(bpftrace, start, suspended_ns);
    }
    g_string_erase(text, 0, start - text->str);
}

static void wait_for_output(const WlBpftrace *bpftrace)
{
    struct pollfd sources[] = {{bpftrace->out, POLLIN, 0}, {bpftrace->err, POLLIN, 0}};
    poll(sources, G_N_ELEMENTS(sources), 100);
}

gboolean wl_bpftrace_read(WlBpftrace *bpftrace, GError **error)
{
    take_output(bpftrace);
    if (bpftrace->out >= 0 || !bpftrace->is_running)
        return TRUE;
    int status = 0;
    waitpid(bpftrace->pid, &status, 0);
    bpftrace->is_running = FALSE;
    take_output(bpftrace);
    if (status == 0)
        return TRUE;
    g_string_replace(bpftrace->complaints, ATTACHED "\n", "", 0);
    wl_fail_run(error, _("bpftrace failed: %s"), g_strstrip(bpftrace->complaints->str));
    g_string_truncate(bpftrace->complaints, 0);
    return FALSE;
}

static void pass_on_complaints(WlBpftrace *bpftrace)
{
    g_string_replace(bpftrace->complaints, ATTACHED "\n", "", 0);
    if (*g_strstrip(bpftrace->complaints->str))
        wl_report_warning(&bpftrace->file->request->report, _("bpftrace: %s"),
                          bpftrace->complaints->str);
    g_string_truncate(bpftrace->complaints, 0);
}

/* Ctrl+C must not reach it before the trace has stopped, and it must not outlive us. */
static void prepare_child(gpointer unused)
{
    wl_signals_reset();
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static gboolean launch(WlBpftrace *bpftrace, GError **error)
{
    const WlRequest *request = bpftrace->file->request;
    if (!g_str_equal(bpftrace->file->clock, "mono") && !g_str_equal(bpftrace->file->clock, "boot"))
        return wl_fail_usage(error, _("--bpftrace needs the clock mono or boot"));
    g_autofree char *program = g_find_program_in_path("bpftrace");
    if (!program)
        return wl_fail_run(error, _("bpftrace is not installed"));
    const char *argv[] = {program, "-B", "line", "-e", request->setup->bpftrace_program, NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), ATTACHED, "1", TRUE);
    if (!g_spawn_async_with_pipes(NULL, (char **)argv, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                  prepare_child, NULL, &bpftrace->pid, NULL, &bpftrace->out,
                                  &bpftrace->err, error))
        return FALSE;
    bpftrace->is_running = TRUE;
    fcntl(bpftrace->out, F_SETFL, O_NONBLOCK);
    fcntl(bpftrace->err, F_SETFL, O_NONBLOCK);

    while (bpftrace->is_running && !strstr(bpftrace->complaints->str, ATTACHED "\n") &&
           !(bpftrace->attaching_ns && wl_now_ns() > bpftrace->attaching_ns + ATTACH_PATIENCE_NS)) {
        if (wl_request_is_cancelled(request, 0))
            return wl_fail_run(error, _("stopped before the recording began"));
        wait_for_output(bpftrace);
        if (!wl_bpftrace_read(bpftrace, error))
            return FALSE;
    }
    pass_on_complaints(bpftrace);
    return TRUE;
}

WlBpftrace *wl_bpftrace_new(WlTraceFile *file, GError **error)
{
    const WlSetup *setup = file->request->setup;
    WlBpftrace *bpftrace = g_new(WlBpftrace, 1);
    *bpftrace = (WlBpftrace){.file = file,
                             .out = -1,
                             .err = -1,
                             .unfinished = g_string_new(NULL),
                             .complaints = g_string_new(NULL),
                             .spawned_ns = wl_now_ns(),
                             .max_bytes = wl_setup_is_flight(setup) ? (gsize)setup->buffer_kb * 1024
                                                                    : MAX_KEPT_BYTES};
    g_autofree char *logged = wl_kernel_read(file->tracefs, "error_log");
    gboolean is_launched = launch(bpftrace, error);
    /* A failed attach leaves its entry there. */
    if (!is_launched && !*logged)
        wl_kernel_write(file->tracefs, "error_log", "", WL_WRITE_REPLACE);
    if (is_launched)
        return bpftrace;
    wl_bpftrace_free(bpftrace);
    return NULL;
}

void wl_bpftrace_free(WlBpftrace *bpftrace)
{
    if (bpftrace->is_running) {
        kill(bpftrace->pid, SIGKILL);
        waitpid(bpftrace->pid, NULL, 0);
    }
    wl_close(&bpftrace->out);
    wl_close(&bpftrace->err);
    g_string_free(bpftrace->unfinished, TRUE);
    g_string_free(bpftrace->complaints, TRUE);
    g_queue_clear_full(&bpftrace->lines, g_free);
    g_free(bpftrace);
}

int wl_bpftrace_get_fd(const WlBpftrace *bpftrace)
{
    return bpftrace->out;
}

/* On SIGINT it prints what it still holds, and its maps. */
static void end_program(WlBpftrace *bpftrace)
{
    const WlReport *report = &bpftrace->file->request->report;
    if (bpftrace->is_running)
        kill(bpftrace->pid, SIGINT);
    for (gint64 limit_ns = wl_now_ns() + EXIT_PATIENCE_NS;
         bpftrace->is_running && wl_now_ns() < limit_ns;) {
        g_autoptr(GError) error = NULL;
        wait_for_output(bpftrace);
        if (!wl_bpftrace_read(bpftrace, &error))
            wl_report_warning(report, "%s", error->message);
    }
    if (bpftrace->is_running)
        wl_report_warning(report,
                          _("bpftrace did not end when asked; its last lines may be missing"));
    pass_on_complaints(bpftrace);
}

static int compare_lines(gconstpointer a, gconstpointer b, gpointer unused)
{
    gint64 first = ((const Line *)a)->time_ns, second = ((const Line *)b)->time_ns;
    return WL_COMPARE(first, second);
}

void wl_bpftrace_save(WlBpftrace *bpftrace, gint64 start_ns, gint64 end_ns)
{
    WlTraceFile *file = bpftrace->file;
    const WlReport *report = &file->request->report;
    end_program(bpftrace);
    if (bpftrace->n_dropped && !wl_setup_is_flight(file->request->setup))
        wl_report_warning(report, _("the first %ju lines of bpftrace were lost"),
                          bpftrace->n_dropped);

    gint64 offset_ns = g_str_equal(file->clock, "boot") ? time_suspended_ns() : 0;
    g_autoptr(WlMarkerPages) pages = wl_marker_pages_new(file, "bpftrace", bpftrace->pid);
    g_queue_sort(&bpftrace->lines, compare_lines, NULL);
    for (const GList *item = bpftrace->lines.head; pages && item; item = item->next) {
        const Line *line = item->data;
        gint64 time_ns = CLAMP(line->time_ns, start_ns, end_ns);
        if (!line->has_own_time &&
            g_regex_match_simple("^Lost \\d+ events$", line->text, G_REGEX_RAW, 0))
            wl_report_warning(report, _("bpftrace: %s"), line->text);
        if (time_ns == line->time_ns || !line->has_own_time)
            wl_marker_pages_add(pages, time_ns + offset_ns, line->text);
    }
}
