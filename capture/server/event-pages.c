#include "server/event-pages.h"

#include <string.h>

#define DELTA_BITS 27
/* The long form: a word with type 0 and the time delta, then a word with the length. */
#define RECORD_HEADER_SIZE 8

typedef struct {
    guint8 *data;
    guint used; /* without the header */
    guint64 last_ns;
} Page;

struct WlEventPages {
    WlTraceFile *file;
    WlDatBuffer *buffer;
    guint header_size;
    Page *pages; /* by CPU */
};

WlEventPages *wl_event_pages_new(WlTraceFile *file, const char *name)
{
    WlEventPages *pages = g_new(WlEventPages, 1);
    *pages = (WlEventPages){file,
                            wl_dat_writer_add_buffer(file->writer, name, file->clock,
                                                     file->formats->page_size, file->n_cpus),
                            8 + file->formats->long_size, g_new0(Page, file->n_cpus)};
    return pages;
}

guint wl_event_pages_room(const WlEventPages *pages)
{
    return pages->file->formats->page_size - pages->header_size - RECORD_HEADER_SIZE - 4;
}

static void end_page(WlEventPages *pages, guint cpu)
{
    WlFormats *formats = pages->file->formats;
    Page *page = &pages->pages[cpu];
    if (!page->data)
        return;
    wl_store_number(page->data + 8, formats->long_size, page->used);
    wl_usage_add_page(&pages->file->usage, formats, page->data);
    wl_dat_buffer_append(pages->buffer, cpu, page->data, formats->page_size, NULL);
    g_clear_pointer(&page->data, g_free);
    page->used = 0;
}

guint8 *wl_event_pages_add(WlEventPages *pages, guint cpu, guint64 time_ns, guint16 type, int pid,
                           guint size)
{
    Page *page = &pages->pages[cpu];
    size = (size + 3) & ~3U;
    time_ns = MAX(time_ns, page->last_ns);
    if (page->used + size > wl_event_pages_room(pages) || (time_ns - page->last_ns) >> DELTA_BITS)
        end_page(pages, cpu);
    if (!page->data) {
        page->data = g_malloc0(pages->file->formats->page_size);
        wl_store_number(page->data, 8, page->last_ns = time_ns);
    }
    guint8 *header = page->data + pages->header_size + page->used,
           *record = header + RECORD_HEADER_SIZE;
    guint32 delta = time_ns - page->last_ns;
    wl_store_number(header, 4, G_BYTE_ORDER == G_BIG_ENDIAN ? delta : delta << (32 - DELTA_BITS));
    wl_store_number(header + 4, 4, size + 4);
    wl_store_number(record, 2, type);
    wl_store_number(record + 4, 4, pid);
    page->used += RECORD_HEADER_SIZE + size;
    page->last_ns = time_ns;
    return record;
}

void wl_event_pages_free(WlEventPages *pages)
{
    for (guint cpu = 0; cpu < pages->file->n_cpus; cpu++)
        end_page(pages, cpu);
    g_free(pages->pages);
    g_free(pages);
}
