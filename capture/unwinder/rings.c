#include "unwinder/rings.h"

#include "kernel/kernel.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define STACK_SIZE 16384
#define SAMPLE_LAYOUT (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID)
#define LEAST_RING_KB 512
#define MOST_RING_KB 65536

#if defined(__x86_64__)
#define REGISTERS WL_X86_64_REGISTERS
#elif defined(__aarch64__)
#define REGISTERS WL_ARM64_REGISTERS
#else
#define REGISTERS 0ULL
#endif

typedef struct {
    int fd;
    guint cpu;
    struct perf_event_mmap_page *control;
} Ring;

struct WlRings {
    const WlUnwinderJob *job;
    GArray *rings;
    GArray *events;    /* int */
    GHashTable *kinds; /* by perf's id */
};

static struct perf_event_attr new_attr(const WlUnwinderJob *job, guint32 type, guint64 config)
{
    return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                    .type = type,
                                    .config = config,
                                    .sample_type = SAMPLE_LAYOUT,
                                    .sample_id_all = 1,
                                    .use_clockid = 1,
                                    .clockid = job->clock};
}

static int open_event(struct perf_event_attr *attr, int thread, guint cpu)
{
    return (int)syscall(SYS_perf_event_open, attr, thread, (int)cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Its own event counts nothing, and tells what every process maps. */
static gboolean open_ring(WlRings *self, guint cpu, GError **error)
{
    gsize size = (gsize)1024 << (g_bit_storage(CLAMP(2 * self->job->setup->buffer_kb, LEAST_RING_KB,
                                                     MOST_RING_KB)) -
                                 1);
    struct perf_event_attr attr = new_attr(self->job, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = attr.build_id =
        attr.watermark = 1;
    attr.wakeup_watermark = size / 4;
    Ring ring = {open_event(&attr, -1, cpu), cpu, NULL};
    attr.build_id = 0; /* Before Linux 5.12, files go by their inodes. */
    if (ring.fd < 0 && errno == EINVAL)
        ring.fd = open_event(&attr, -1, cpu);
    if (ring.fd < 0)
        return wl_fail_errno(error, _("cannot open perf events, which user stacks need"));
    ring.control = mmap(NULL, getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, ring.fd, 0);
    if (ring.control == MAP_FAILED)
        return wl_fail_errno(error, _("cannot set aside memory for user stacks; lower -b"));
    g_array_append_val(self->rings, ring);
    return TRUE;
}

static struct perf_event_attr attr_of_kind(const WlUnwinderJob *job, WlStackKind kind)
{
    static const char *const ids[] = {"events/sched/sched_switch/id",
                                      "events/sched/sched_waking/id"};
    struct perf_event_attr attr = new_attr(job, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
    if (kind == WL_STACK_SAMPLED) {
        attr.sample_period = WL_SECOND / job->setup->sample_rate;
        attr.exclude_idle = 1;
    } else {
        g_autofree char *id = wl_kernel_read_value(job->tracefs, ids[kind]);
        attr = new_attr(job, PERF_TYPE_TRACEPOINT, wl_settings_number(id, 0));
        attr.sample_period = 1;
    }
    attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr.sample_regs_user = REGISTERS;
    attr.sample_stack_user = STACK_SIZE;
    attr.exclude_callchain_user = attr.disabled = 1;
    return attr;
}

static gboolean open_kind(WlRings *self, struct perf_event_attr attr, WlStackKind kind,
                          const Ring *ring, int thread, GError **error)
{
    /* Not the idle task, the recorder, or a task that an interrupt happened to hit. */
    g_autofree char *filter = g_strdup_printf(
        "common_pid != 0 && common_pid != %d && common_pid != %d && !(common_flags & 0x58)%s",
        getpid(), getppid(),
        self->job->setup->n_catches ? " && COMM != \"" WL_SAVER_THREAD "\"" : "");
    attr.inherit = thread > 0;
    int fd = open_event(&attr, thread, ring->cpu);
    guint64 id;
    if (fd < 0 && errno == ESRCH)
        return TRUE;
    if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) != 0 ||
        ioctl(fd, PERF_EVENT_IOC_ID, &id) != 0 ||
        (kind != WL_STACK_SAMPLED && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter) != 0) ||
        ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) != 0)
        return wl_fail_errno(error, _("cannot open perf events, which user stacks need"));
    g_array_append_val(self->events, fd);
    g_hash_table_insert(self->kinds, g_memdup2(&id, sizeof id), GUINT_TO_POINTER(kind + 1));
    return TRUE;
}

/* The process ends soon after a failure, and after its work, so nothing here is freed. */
WlRings *wl_rings_open(const WlUnwinderJob *job, const GArray *threads, GError **error)
{
    if (!REGISTERS) {
        wl_fail_run(error, _("user stacks need x86-64 or arm64"));
        return NULL;
    }
    WlRings *self = g_new(WlRings, 1);
    *self = (WlRings){job, g_array_new(FALSE, FALSE, sizeof(Ring)),
                      g_array_new(FALSE, FALSE, sizeof(int)),
                      g_hash_table_new(g_int64_hash, g_int64_equal)};
    gboolean is_open = TRUE;
    for (guint cpu = 0; cpu < job->n_cpus && is_open; cpu++)
        is_open = !wl_kernel_is_online(cpu) || open_ring(self, cpu, error);
    cpu_set_t traced;
    wl_setup_get_cpus(job->setup, &traced);
    for (WlStackKind kind = 0; kind < WL_STACKS_LOST; kind++) {
        struct perf_event_attr attr = attr_of_kind(job, kind);
        for (guint i = 0; i < self->rings->len; i++) {
            const Ring *ring = &g_array_index(self->rings, Ring, i);
            for (guint t = 0; t < MAX(threads->len, 1) && is_open && CPU_ISSET(ring->cpu, &traced);
                 t++)
                is_open = open_kind(self, attr, kind, ring,
                                    threads->len ? g_array_index(threads, int, t) : -1, error);
        }
    }
    return is_open ? self : NULL; // NOLINT(clang-analyzer-unix.Malloc)
}

void wl_rings_stop(WlRings *self)
{
    for (guint i = 0; i < self->events->len; i++)
        ioctl(g_array_index(self->events, int, i), PERF_EVENT_IOC_DISABLE, 0);
}

void wl_rings_add_sources(const WlRings *self, GArray *sources)
{
    for (guint i = 0; i < self->rings->len; i++)
        g_array_append_vals(sources,
                            &(struct pollfd){g_array_index(self->rings, Ring, i).fd, POLLIN, 0}, 1);
}

static void copy_out(const struct perf_event_mmap_page *control, guint64 position, void *to,
                     gsize size)
{
    const guint8 *data = (const guint8 *)control + control->data_offset;
    gsize at = position % control->data_size, first = MIN(size, control->data_size - at);
    memcpy(to, data + at, first);
    memcpy((guint8 *)to + first, data, size - first);
}

void wl_rings_read(WlRings *self, GPtrArray *records)
{
    for (guint i = 0; i < self->rings->len; i++) {
        const Ring *ring = &g_array_index(self->rings, Ring, i);
        guint64 head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
        struct perf_event_header header;
        for (guint64 tail = ring->control->data_tail; tail < head; tail += header.size) {
            copy_out(ring->control, tail, &header, sizeof header);
            WlPerfRecord *record = g_malloc(sizeof *record + header.size);
            *record = (WlPerfRecord){.cpu = ring->cpu, .header = header};
            gsize size = header.size - sizeof header;
            copy_out(ring->control, tail + sizeof header, record->body, size);
            /* Who, when and which event lead a sample, and end any other record. */
            record->time_ns = wl_load64(
                record->body + (header.type == PERF_RECORD_SAMPLE ? 8 : size - 16), FALSE);
            g_ptr_array_add(records, record);
        }
        __atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
    }
}

gboolean wl_rings_parse_sample(const WlRings *self, const WlPerfRecord *record,
                               WlStackSample *sample)
{
    WlScanner body = wl_perf_record_body(record);
    sample->pid = (int)wl_scan_number(&body, 4);
    sample->tid = (int)wl_scan_number(&body, 4);
    wl_scan_bytes(&body, 8);
    guint64 id = wl_scan_number(&body, 8);
    guint kind = GPOINTER_TO_UINT(g_hash_table_lookup(self->kinds, &id));
    sample->kind = kind - 1;
    sample->n_kernel_frames = wl_scan_number(&body, 8);
    sample->kernel_frames = wl_scan_bytes(&body, 8 * sample->n_kernel_frames);
    sample->user = wl_scan_user_state(&body, REGISTERS);
    return kind && !body.overrun;
}
