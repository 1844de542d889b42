#include "server/reader.h"

#include "kernel/placement.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>

#define MAX_RING_GROWTH 4

/* Flags in a page's commit word, after its timestamp. */
#define COMMIT_OFFSET 8
#define EVENTS_MISSED (G_GUINT64_CONSTANT(1) << 31)
#define MISSED_COUNT_STORED (G_GUINT64_CONSTANT(1) << 30)

typedef struct {
    guint n_events; /* known once it has been watched */
    guint64 data[];
} Page;

typedef struct {
    guint index;
    WlFd fd;
    guint max_pages; /* in one round */
    struct kbuffer *walker;
    Page *spare;
    GQueue unwatched, ring;
    guint64 n_evicted, n_missed_before_ring;
    guint64 first_saved_ns;
    WlUsage usage;
    /* The last round: */
    guint n_pages;
    guint64 newest_ns;
    gboolean is_behind;
    GError *error;
} Cpu;

struct WlReader {
    WlFormats *formats;
    WlDatBuffer *buffer;
    WlReadMode mode;
    guint ring_pages;
    gboolean has_stopped;
    guint n_cpus;
    Cpu *cpus;
    guint64 horizon_ns, newest_ns;

    guint n_threads; /* including the caller's */
    GThreadPool *helpers;
    GAsyncQueue *helpers_done;
};

static void save(const WlReader *reader, Cpu *cpu, Page *page)
{
    if (!cpu->first_saved_ns)
        cpu->first_saved_ns = wl_load_number(page->data, 8);
    wl_usage_add_page(&cpu->usage, reader->formats, page->data);
    /* A full scratch file matters only while more is to come: the rest waits in memory. */
    wl_dat_buffer_append(reader->buffer, cpu->index, page->data, reader->formats->page_size,
                         cpu->error || reader->has_stopped ? NULL : &cpu->error);
}

static guint64 last_time_in(const Cpu *cpu, Page *page)
{
    unsigned long long time_ns = 0, last_ns = 0;
    kbuffer_load_subbuffer(cpu->walker, page->data);
    for (void *record = kbuffer_read_event(cpu->walker, &time_ns); record;
         record = kbuffer_next_event(cpu->walker, &time_ns))
        last_ns = time_ns;
    return last_ns;
}

static void read_cpu(const WlReader *reader, Cpu *cpu)
{
    guint page_size = reader->formats->page_size;
    /* Reading causes events itself, so the buffer may never be empty. One short page can be the
     * rest of a page begun in the last round; a second means that we have caught up. */
    guint n_short = 0;
    for (cpu->n_pages = 0; cpu->fd >= 0 && cpu->n_pages < cpu->max_pages && n_short < 2;
         cpu->n_pages++) {
        if (!cpu->spare)
            cpu->spare = g_malloc0(sizeof(Page) + page_size);
        Page *page = cpu->spare;
        ssize_t size = TEMP_FAILURE_RETRY(read(cpu->fd, page->data, page_size));
        if (size < 0 && errno != EAGAIN && errno != ENODEV && !cpu->error)
            wl_fail_errno(&cpu->error, _("cannot read the buffer of CPU %u"), cpu->index);
        if (size <= 0)
            break;
        kbuffer_load_subbuffer(cpu->walker, page->data);
        gboolean is_short = (guint)kbuffer_subbuffer_size(cpu->walker) < page_size / 2;
        n_short = is_short && !reader->has_stopped ? n_short + 1 : 0;
        if (reader->mode != WL_READ_RING)
            save(reader, cpu, page);
        if (reader->mode != WL_READ_SAVE)
            g_queue_push_tail(&cpu->unwatched, g_steal_pointer(&cpu->spare));
    }
    cpu->is_behind = cpu->n_pages == cpu->max_pages;
    if (cpu->n_pages > 0 && reader->mode != WL_READ_SAVE)
        cpu->newest_ns = last_time_in(cpu, g_queue_peek_tail(&cpu->unwatched));
}

static void read_share(const WlReader *reader, guint share)
{
    for (guint i = share; i < reader->n_cpus; i += reader->n_threads)
        read_cpu(reader, &reader->cpus[i]);
}

static void help(gpointer share, gpointer data)
{
    WlReader *reader = data;
    prctl(PR_SET_NAME, "wakeline-reader"); /* This name shows in the trace. */
    read_share(reader, GPOINTER_TO_UINT(share));
    g_async_queue_push(reader->helpers_done, share);
}

static gboolean open_cpu(const WlReader *reader, Cpu *cpu, GError **error)
{
    g_autofree char *dir = g_strdup_printf("%s/per_cpu/cpu%u", reader->formats->dir, cpu->index);
    g_autofree char *path = g_build_filename(dir, "trace_pipe_raw", NULL);
    g_autofree char *size_kb = wl_kernel_read(dir, "buffer_size_kb");
    /* A little over one whole buffer, whose size is given without the pages' headers. */
    cpu->max_pages = strtoull(size_kb, NULL, 10) * 1024 / (reader->formats->page_size - 16) + 4;
    cpu->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return cpu->fd >= 0 || errno == ENOENT || errno == ENODEV ||
           wl_fail_errno(error, _("cannot open %s"), path);
}

WlReader *wl_reader_new(WlFormats *formats, WlDatBuffer *buffer, WlReadMode mode, guint64 ring_kb,
                        GError **error)
{
    guint n_cpus = wl_kernel_count_cpus(formats->dir);
    guint n_working = MIN(n_cpus, (guint)sysconf(_SC_NPROCESSORS_ONLN));
    g_autoptr(WlReader) reader = g_new(WlReader, 1);
    *reader = (WlReader){.formats = formats,
                         .buffer = buffer,
                         .mode = mode,
                         .ring_pages = MAX(ring_kb * 1024 / formats->page_size, 2),
                         .cpus = g_new0(Cpu, n_cpus),
                         .n_threads = (n_working + WL_CPUS_PER_READER - 1) / WL_CPUS_PER_READER,
                         .helpers_done = g_async_queue_new()};
    while (reader->n_cpus < n_cpus) {
        Cpu *cpu = &reader->cpus[reader->n_cpus];
        cpu->index = reader->n_cpus++;
        cpu->walker = wl_formats_new_page_walker(formats);
        wl_usage_init(&cpu->usage);
        if (!open_cpu(reader, cpu, error))
            return NULL;
    }
    if (reader->n_threads > 1 &&
        !(reader->helpers = g_thread_pool_new(help, reader, reader->n_threads - 1, TRUE, error)))
        return NULL;
    return g_steal_pointer(&reader);
}

void wl_reader_free(WlReader *reader)
{
    if (reader->helpers)
        g_thread_pool_free(reader->helpers, FALSE, TRUE);
    g_async_queue_unref(reader->helpers_done);
    for (Cpu *cpu = reader->cpus; cpu < reader->cpus + reader->n_cpus; cpu++) {
        wl_close(&cpu->fd);
        kbuffer_free(cpu->walker);
        g_free(cpu->spare);
        g_queue_clear_full(&cpu->unwatched, g_free);
        g_queue_clear_full(&cpu->ring, g_free);
        wl_usage_clear(&cpu->usage);
        g_clear_error(&cpu->error);
    }
    g_free(reader->cpus);
    g_free(reader);
}

guint wl_reader_get_n_cpus(const WlReader *reader)
{
    return reader->n_cpus;
}

int wl_reader_get_fd(const WlReader *reader, guint cpu)
{
    return reader->cpus[cpu].fd;
}

static gboolean take_error(WlReader *reader, GError **error)
{
    GError *first = NULL;
    for (Cpu *cpu = reader->cpus; cpu < reader->cpus + reader->n_cpus; cpu++) {
        if (!first)
            first = g_steal_pointer(&cpu->error);
        g_clear_error(&cpu->error);
    }
    if (!first)
        return TRUE;
    g_propagate_error(error, first);
    return FALSE;
}

gboolean wl_reader_read(WlReader *reader, guint *n_pages, GError **error)
{
    for (guint share = 1; share < reader->n_threads; share++)
        g_thread_pool_push(reader->helpers, GUINT_TO_POINTER(share), NULL);
    read_share(reader, 0);
    for (guint share = 1; share < reader->n_threads; share++)
        g_async_queue_pop(reader->helpers_done);

    *n_pages = 0;
    reader->horizon_ns = reader->newest_ns;
    for (const Cpu *cpu = reader->cpus; cpu < reader->cpus + reader->n_cpus; cpu++) {
        *n_pages += cpu->n_pages;
        reader->newest_ns = MAX(reader->newest_ns, cpu->newest_ns);
        if (cpu->is_behind)
            reader->horizon_ns = MIN(reader->horizon_ns, cpu->newest_ns);
    }
    return take_error(reader, error);
}

gboolean wl_reader_read_to_end(WlReader *reader, GError **error)
{
    guint n_pages;
    reader->has_stopped = TRUE;
    gboolean is_good = wl_reader_read(reader, &n_pages, error);
    reader->horizon_ns = G_MAXUINT64;
    return is_good;
}

gboolean wl_reader_is_late(const WlReader *reader)
{
    for (const Cpu *cpu = reader->cpus; cpu < reader->cpus + reader->n_cpus; cpu++)
        if (cpu->n_pages > cpu->max_pages / 2)
            return TRUE;
    return FALSE;
}

guint64 wl_reader_get_horizon(const WlReader *reader)
{
    return reader->horizon_ns;
}

void *wl_reader_peek_unwatched(WlReader *reader, guint cpu)
{
    Page *page = g_queue_peek_head(&reader->cpus[cpu].unwatched);
    return page ? page->data : NULL;
}

void wl_reader_mark_watched(WlReader *reader, guint index, guint n_events)
{
    Cpu *cpu = &reader->cpus[index];
    Page *page = g_queue_pop_head(&cpu->unwatched);
    if (reader->mode != WL_READ_RING) {
        g_free(page);
        return;
    }
    page->n_events = n_events;
    g_queue_push_tail(&cpu->ring, page);
}

static void trim_ring(const WlReader *reader, Cpu *cpu, guint64 keep_from_ns)
{
    guint limit = reader->ring_pages;
    /* A page begins with its time. */
    for (const GList *item = cpu->ring.tail; item && limit < MAX_RING_GROWTH * reader->ring_pages &&
                                             ((Page *)item->data)->data[0] >= keep_from_ns;
         item = item->prev)
        limit++;
    while (cpu->ring.length > limit) {
        g_autofree Page *oldest = g_queue_pop_head(&cpu->ring);
        kbuffer_load_subbuffer(cpu->walker, oldest->data);
        cpu->n_missed_before_ring += oldest->n_events + MAX(kbuffer_missed_events(cpu->walker), 0);
        cpu->n_evicted += oldest->n_events;
    }
}

void wl_reader_trim_rings(WlReader *reader, guint64 keep_from_ns)
{
    for (Cpu *cpu = reader->cpus; cpu < reader->cpus + reader->n_cpus; cpu++)
        trim_ring(reader, cpu, keep_from_ns);
}

guint64 wl_reader_count_evicted(const WlReader *reader, guint cpu)
{
    return reader->cpus[cpu].n_evicted;
}

/* Marks the ring's first page as the kernel would, so that readers know the CPU was blind. */
static void mark_wrapped(const WlReader *reader, const Cpu *cpu, Page *page)
{
    guint width = reader->formats->long_size;
    guint8 *bytes = (guint8 *)page->data;
    kbuffer_load_subbuffer(cpu->walker, bytes);
    guint64 missed = cpu->n_missed_before_ring + MAX(kbuffer_missed_events(cpu->walker), 0);
    guint length = kbuffer_subbuffer_size(cpu->walker), end = COMMIT_OFFSET + width + length;
    gboolean has_room = end + width <= reader->formats->page_size && missed <= G_MAXINT;
    if (has_room)
        wl_store_number(bytes + end, width, missed);
    wl_store_number(bytes + COMMIT_OFFSET, width,
                    length | EVENTS_MISSED | (has_room ? MISSED_COUNT_STORED : 0));
}

static void save_queue(const WlReader *reader, Cpu *cpu, GQueue *pages)
{
    for (Page *page; (page = g_queue_pop_head(pages)); g_free(page))
        save(reader, cpu, page);
}

void wl_reader_finish(WlReader *reader, WlUsage *usage)
{
    for (Cpu *cpu = reader->cpus; cpu < reader->cpus + reader->n_cpus; cpu++) {
        if (reader->mode == WL_READ_RING) {
            if (cpu->n_missed_before_ring)
                mark_wrapped(reader, cpu, g_queue_peek_head(&cpu->ring));
            save_queue(reader, cpu, &cpu->ring);
            save_queue(reader, cpu, &cpu->unwatched);
        }
        wl_usage_merge(usage, &cpu->usage);
    }
}

guint64 wl_reader_get_first_time(const WlReader *reader, guint cpu)
{
    return reader->cpus[cpu].first_saved_ns ? reader->cpus[cpu].first_saved_ns : G_MAXUINT64;
}
