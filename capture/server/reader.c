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
    guint n_taken;  /* by wl_reader_split() */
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
    guint64 n_evicted_at_split, n_dropped;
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

static WlReader *new_reader(WlFormats *formats, WlReadMode mode, guint n_cpus)
{
    WlReader *reader = g_new(WlReader, 1);
    *reader = (WlReader){.formats = formats,
                         .mode = mode,
                         .n_cpus = n_cpus,
                         .cpus = g_new(Cpu, n_cpus),
                         .helpers_done = g_async_queue_new()};
    for (guint i = 0; i < n_cpus; i++) {
        reader->cpus[i] =
            (Cpu){.index = i, .fd = -1, .walker = wl_formats_new_page_walker(formats)};
        wl_usage_init(&reader->cpus[i].usage);
    }
    return reader;
}

WlReader *wl_reader_new(WlFormats *formats, WlDatBuffer *buffer, WlReadMode mode, guint64 ring_kb,
                        GError **error)
{
    guint n_cpus = wl_kernel_count_cpus(formats->dir);
    guint n_working = MIN(n_cpus, (guint)sysconf(_SC_NPROCESSORS_ONLN));
    g_autoptr(WlReader) reader = new_reader(formats, mode, n_cpus);
    reader->buffer = buffer;
    reader->ring_pages = MAX(ring_kb * 1024 / formats->page_size, 2);
    reader->n_threads = (n_working + WL_CPUS_PER_READER - 1) / WL_CPUS_PER_READER;
    for (guint i = 0; i < n_cpus; i++)
        if (!open_cpu(reader, &reader->cpus[i], error))
            return NULL;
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

static guint count_pages_from(const Cpu *cpu, guint64 time_ns, guint most)
{
    guint count = 0;
    /* A page begins with its time. */
    for (const GList *item = cpu->ring.tail;
         item && count < most && ((Page *)item->data)->data[0] >= time_ns; item = item->prev)
        count++;
    return count;
}

static void trim_ring(const WlReader *reader, Cpu *cpu, guint64 keep_from_ns)
{
    guint limit = reader->ring_pages +
                  count_pages_from(cpu, keep_from_ns, (MAX_RING_GROWTH - 1) * reader->ring_pages);
    while (cpu->ring.length > limit) {
        g_autofree Page *oldest = g_queue_pop_head(&cpu->ring);
        guint n_events = oldest->n_events - oldest->n_taken;
        kbuffer_load_subbuffer(cpu->walker, oldest->data);
        cpu->n_missed_before_ring +=
            n_events + (oldest->n_taken ? 0 : MAX(kbuffer_missed_events(cpu->walker), 0));
        cpu->n_evicted += n_events;
    }
}

gboolean wl_reader_is_crowded(const WlReader *reader, guint64 keep_from_ns)
{
    guint most = (MAX_RING_GROWTH - 2) * reader->ring_pages;
    for (const Cpu *cpu = reader->cpus; cpu < reader->cpus + reader->n_cpus; cpu++)
        if (count_pages_from(cpu, keep_from_ns, most) == most)
            return TRUE;
    return FALSE;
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

/* As the kernel would. `missed` is negative if their number is not known. */
static void end_page(const WlReader *reader, Page *page, guint length, gint64 missed)
{
    guint width = reader->formats->long_size, end = COMMIT_OFFSET + width + length;
    guint8 *bytes = (guint8 *)page->data;
    gboolean has_count =
        missed > 0 && missed <= G_MAXINT && end + width <= reader->formats->page_size;
    if (has_count)
        wl_store_number(bytes + end, width, missed);
    wl_store_number(bytes + COMMIT_OFFSET, width,
                    length | (missed ? EVENTS_MISSED : 0) | (has_count ? MISSED_COUNT_STORED : 0));
}

/* Marks the ring's first page, so that readers know the CPU was blind. */
static void mark_wrapped(const WlReader *reader, const Cpu *cpu, Page *page)
{
    kbuffer_load_subbuffer(cpu->walker, page->data);
    end_page(reader, page, kbuffer_subbuffer_size(cpu->walker),
             (gint64)cpu->n_missed_before_ring + MAX(kbuffer_missed_events(cpu->walker), 0));
}

/* Copies the events up to that time that no earlier part took. The page itself stays as it is,
 * since the watch may be in the middle of it. Returns whether it has later ones. */
static gboolean copy_events(const WlReader *reader, Cpu *cpu, Page *page, guint64 until_ns,
                            GQueue *to)
{
    unsigned long long time_ns, base_ns = MIN(page->data[0], until_ns);
    guint count = 0, from = 0, end = 0;
    kbuffer_load_subbuffer(cpu->walker, page->data);
    int missed = page->n_taken ? 0 : kbuffer_missed_events(cpu->walker);
    void *record = kbuffer_read_event(cpu->walker, &time_ns);
    for (; record && (count < page->n_taken || time_ns <= until_ns);
         record = kbuffer_next_event(cpu->walker, &time_ns)) {
        end = kbuffer_curr_index(cpu->walker) + kbuffer_curr_size(cpu->walker);
        if (++count == page->n_taken) {
            from = end;
            base_ns = time_ns;
        }
    }
    page->n_taken = count;
    /* A loss before a later event may reach back into this part, so an empty page says that. */
    if (end > from || missed) {
        guint head = COMMIT_OFFSET + reader->formats->long_size;
        Page *copy = g_malloc0(sizeof(Page) + reader->formats->page_size);
        copy->data[0] = base_ns;
        memcpy((char *)copy->data + head, (char *)page->data + head + from, end - from);
        end_page(reader, copy, end - from, end > from ? missed : -1);
        g_queue_push_tail(to, copy);
    }
    return record != NULL;
}

static void split_cpu(const WlReader *reader, Cpu *cpu, guint64 until_ns, GQueue *to)
{
    for (Page *page; (page = g_queue_peek_head(&cpu->ring));) {
        const Page *next = g_queue_peek_nth(&cpu->ring, 1);
        if (next && next->data[0] <= until_ns && !page->n_taken)
            g_queue_push_tail(to, g_queue_pop_head(&cpu->ring));
        else if (copy_events(reader, cpu, page, until_ns, to))
            return;
        else
            g_free(g_queue_pop_head(&cpu->ring));
    }
    for (GList *item = cpu->unwatched.head;
         item && !copy_events(reader, cpu, item->data, until_ns, to);)
        item = item->next;
}

static void align_rings(WlReader *reader, guint64 needed_from_ns)
{
    guint64 from_ns = 0;
    for (Cpu *cpu = reader->cpus; cpu < reader->cpus + reader->n_cpus; cpu++)
        if (cpu->n_missed_before_ring && cpu->ring.head)
            from_ns = MAX(from_ns, ((Page *)cpu->ring.head->data)->data[0]);
    if (!from_ns || from_ns >= needed_from_ns)
        return;
    for (Cpu *cpu = reader->cpus; cpu < reader->cpus + reader->n_cpus; cpu++) {
        GQueue older = G_QUEUE_INIT;
        split_cpu(reader, cpu, from_ns, &older);
        g_queue_clear_full(&older, g_free);
        cpu->n_missed_before_ring = 0;
        cpu->n_evicted_at_split = cpu->n_evicted;
    }
}

WlReader *wl_reader_split(WlReader *reader, guint64 needed_from_ns, guint64 until_ns)
{
    align_rings(reader, needed_from_ns);
    WlReader *part = new_reader(reader->formats, WL_READ_RING, reader->n_cpus);
    for (guint i = 0; i < reader->n_cpus; i++) {
        Cpu *cpu = &reader->cpus[i], *to = &part->cpus[i];
        WlBufferStats stats = {0};
        wl_kernel_add_stats(reader->formats->dir, i, &stats);
        split_cpu(reader, cpu, until_ns, &to->ring);
        to->n_evicted = cpu->n_evicted - cpu->n_evicted_at_split;
        to->n_dropped = stats.dropped - MIN(cpu->n_dropped, stats.dropped);
        to->n_missed_before_ring = to->ring.length ? cpu->n_missed_before_ring : 0;
        cpu->n_evicted_at_split = cpu->n_evicted;
        cpu->n_dropped = stats.dropped;
        cpu->n_missed_before_ring -= to->n_missed_before_ring;
    }
    return part;
}

guint64 wl_reader_get_size(const WlReader *part)
{
    guint64 n_pages = 0;
    for (guint i = 0; i < part->n_cpus; i++)
        n_pages += part->cpus[i].ring.length;
    return n_pages * part->formats->page_size;
}

guint64 wl_reader_count_dropped(const WlReader *part, guint cpu)
{
    return part->cpus[cpu].n_dropped;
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

void wl_reader_finish_part(WlReader *part, WlDatBuffer *buffer, WlUsage *usage)
{
    part->buffer = buffer;
    wl_reader_finish(part, usage);
}

guint64 wl_reader_get_first_time(const WlReader *reader, guint cpu)
{
    return reader->cpus[cpu].first_saved_ns ? reader->cpus[cpu].first_saved_ns : G_MAXUINT64;
}
