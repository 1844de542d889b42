#include "unwinder/unwinder.h"

#include "base/compare.h"
#include "kernel/kernel.h"
#include "kernel/placement.h"
#include "unwinder/mappings.h"
#include "unwinder/stacks.h"

#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#define ROUND_MS 100
#define MOST_KERNEL_FRAMES 48
#define STACKS_BETWEEN_ROUNDS 1024
#define NOBODY 65534

typedef struct {
    const WlUnwinderJob *job;
    WlRings *rings;
    WlMappings *mappings;
    WlStacks *stacks;
    GPtrArray *waiting; /* WlPerfRecords that others may yet precede */
    guint64 n_lost;
    WlTime stop_ns; /* 0 while it takes stacks */
} Unwinder;

/* Root's programs may lie where no one else can read, so for root that one right is kept. */
static gboolean give_up_rights(const WlUnwinderJob *job, GError **error)
{
    gboolean is_for_root = job->uid == 0;
    uid_t uid = is_for_root ? NOBODY : job->uid;
    gid_t gid = is_for_root ? NOBODY : job->gid;
    guint32 kept = is_for_root ? 1U << CAP_DAC_READ_SEARCH : 0;
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct rights[_LINUX_CAPABILITY_U32S_3] = {{kept, kept, 0}};
    if (geteuid() == 0 &&
        (prctl(PR_SET_KEEPCAPS, is_for_root, 0, 0, 0) != 0 || setgroups(0, NULL) != 0 ||
         setresgid(gid, gid, gid) != 0 || setresuid(uid, uid, uid) != 0))
        return wl_fail_errno(error, _("cannot give up the rights to trace"));
    /* No one may look at the copies of stacks, and a crash must not write them to disk. */
    return (syscall(SYS_capset, &header, rights) == 0 && prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0 &&
            prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0) ||
           wl_fail_errno(error, _("cannot give up the rights to trace"));
}

static int process_of(int thread)
{
    g_autofree char *status = wl_kernel_read_task(thread, "status");
    const char *line = strstr(status, "\nTgid:");
    return line ? (int)g_ascii_strtoll(line + strlen("\nTgid:"), NULL, 10) : thread;
}

/* A process id stands for all its threads. */
static void add_threads(GArray *threads, int chosen)
{
    g_autofree char *dir = g_strdup_printf("/proc/%d", chosen);
    g_auto(GStrv) all = wl_kernel_list_dir(dir, "task");
    g_array_append_val(threads, chosen);
    for (GStrv one = all; process_of(chosen) == chosen && *one; one++) {
        int thread = (int)wl_settings_number(*one, 0);
        g_array_append_vals(threads, &thread, thread != chosen);
    }
}

static GArray *list_threads(const WlSetup *setup, int command)
{
    GArray *threads = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; i < setup->pids->len; i++) {
        g_auto(GStrv) ids = wl_split(setup->pids->pdata[i], ",");
        for (GStrv id = ids; *id; id++)
            add_threads(threads, (int)wl_settings_number(*id, 0));
    }
    /* Beside -P a command only sets the length of the recording, unless it has -F. */
    if (command && (threads->len == 0 || setup->only_command))
        add_threads(threads, command);
    return threads;
}

static gboolean start(Unwinder *self, int command, GError **error)
{
    g_autoptr(GArray) threads = list_threads(self->job->setup, command);
    if (!(self->rings = wl_rings_open(self->job, threads, error)))
        return FALSE;
    self->mappings = wl_mappings_new(threads->len == 0);
    g_auto(GStrv) processes = wl_kernel_list_dir("/", "proc");
    for (GStrv name = processes; threads->len == 0 && *name; name++)
        if (wl_settings_number(*name, getpid()) != getpid())
            wl_mappings_add_process(self->mappings, (int)wl_settings_number(*name, 0));
    for (guint i = 0; i < threads->len; i++) {
        int pid = process_of(g_array_index(threads, int, i));
        if (!wl_mappings_find(self->mappings, pid))
            wl_mappings_add_process(self->mappings, pid);
    }
    WlPlacement placement;
    wl_placement_init(&placement);
    wl_placement_update(&placement, self->job->setup);
    return give_up_rights(self->job, error);
}

static void take_sample(Unwinder *self, const WlPerfRecord *record)
{
    WlStackSample sample;
    WlProcess *process = wl_rings_parse_sample(self->rings, record, &sample)
                             ? wl_mappings_find(self->mappings, sample.pid)
                             : NULL;
    if (!process)
        return;
    WlPlace places[MOST_KERNEL_FRAMES + WL_MOST_USER_FRAMES];
    guint count = 0;
    for (guint64 i = 0; i < sample.n_kernel_frames && count < MOST_KERNEL_FRAMES; i++) {
        guint64 address = wl_load64(sample.kernel_frames + 8 * i, FALSE);
        /* The highest values only mark where the kernel's frames begin. */
        places[count] = (WlPlace){NULL, address - (count > 0)};
        count += address < (guint64)PERF_CONTEXT_MAX;
    }
    guint64 addresses[WL_MOST_USER_FRAMES];
    guint n_user = wl_unwind(&sample.user, wl_process_find_mapping, process, addresses);
    for (guint i = 0; i < n_user; i++) {
        /* A return address may belong to the next line. */
        places[count].binary =
            wl_process_find_mapping(process, addresses[i] - (i > 0), &places[count].offset);
        count += places[count].binary != NULL;
    }
    const WlStackMessage head = {record->time_ns, sample.tid, .cpu = record->cpu,
                                 .kind = sample.kind};
    self->n_lost += count > 0 && !wl_stacks_add(self->stacks, &head, places, count);
}

static int compare_records(gconstpointer a, gconstpointer b)
{
    return WL_COMPARE((*(WlPerfRecord *const *)a)->time_ns, (*(WlPerfRecord *const *)b)->time_ns);
}

/* A thread may map a file on one CPU and be sampled on another, so the rings are merged. */
static void run_round(Unwinder *self)
{
    struct timespec now;
    clock_gettime(self->job->clock, &now);
    guint64 horizon_ns = now.tv_sec * WL_SECOND + now.tv_nsec;
    wl_rings_read(self->rings, self->waiting);
    g_ptr_array_sort(self->waiting, compare_records);
    guint done = 0;
    for (; done < self->waiting->len; done++) {
        const WlPerfRecord *record = self->waiting->pdata[done];
        if (record->time_ns > horizon_ns)
            break;
        if (record->header.type == PERF_RECORD_SAMPLE)
            take_sample(self, record);
        else if (record->header.type == PERF_RECORD_LOST)
            self->n_lost += wl_load64(record->body + 8, FALSE);
        else
            wl_mappings_take(self->mappings, record);
    }
    g_ptr_array_remove_range(self->waiting, 0, done);
}

static void send_stacks(Unwinder *self, WlRange range, WlSymbols *kernel, int server)
{
    WlStackMessage message;
    range.to = self->stop_ns ? MIN(range.to, self->stop_ns) : range.to;
    for (gsize size, count = 1; (size = wl_stacks_take(self->stacks, range, kernel, &message));
         count++) {
        if (send(server, &message, size, MSG_NOSIGNAL) < 0)
            return;
        if (count % STACKS_BETWEEN_ROUNDS == 0)
            run_round(self);
    }
    message = (WlStackMessage){self->n_lost, .kind = WL_STACKS_LOST};
    send(server, &message, offsetof(WlStackMessage, frames), MSG_NOSIGNAL);
    self->n_lost = 0;
}

static void serve(Unwinder *self, WlSymbols *kernel, int server)
{
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
    g_array_append_vals(sources, &(struct pollfd){server, POLLIN, 0}, 1);
    wl_rings_add_sources(self->rings, sources);
    for (struct pollfd *all = (struct pollfd *)sources->data;;) {
        WlStackRequest request = {0};
        poll(all, self->stop_ns ? 1 : sources->len, ROUND_MS);
        if (all[0].revents && recv(server, &request, sizeof request, 0) != sizeof request)
            return;
        if (request.stop_ns) {
            self->stop_ns = request.stop_ns;
            wl_rings_stop(self->rings);
        }
        run_round(self);
        if (all[0].revents && !request.stop_ns)
            send_stacks(self, request.range, kernel, server);
    }
}

static char *hand_over(gpointer text)
{
    return text;
}

void wl_unwinder_run(const WlUnwinderJob *job, int server)
{
    Unwinder self = {job, .stacks = wl_stacks_new(wl_setup_is_flight(job->setup)),
                     .waiting = g_ptr_array_new_with_free_func(g_free)};
    /* Only root sees the addresses. */
    WlSymbols *kernel = wl_symbols_new(hand_over, wl_kernel_read("/proc", "kallsyms"));
    g_autoptr(GError) error = NULL;
    int command;
    if (recv(server, &command, sizeof command, 0) != sizeof command)
        return;
    const char *answer = start(&self, command, &error) ? "" : error->message;
    if (send(server, answer, strlen(answer) + 1, MSG_NOSIGNAL) < 0 || error)
        return;
    serve(&self, kernel, server);
}
