#include "server/marker-pages.h"

#include <string.h>

#define DELTA_BITS 27
/* The long form: a word with type 0 and the time delta, then a word with the length. */
#define RECORD_HEADER_SIZE 8

struct WlMarkerPages {
    WlTraceFile *file;
    WlDatBuffer *buffer;
    int pid;
    const struct tep_event *event;
    const struct tep_format_field *ip, *text;
    guint64 writer_address;
    guint8 *page;
    guint header_size, used; /* `used` is without the header */
    guint64 last_ns;
};

/* Readers know a marker by the function that wrote it. */
static guint64 find_marker_function(void)
{
    g_autofree char *symbols = wl_kernel_read("/proc", "kallsyms");
    const char *line = strstr(symbols, " tracing_mark_write\n");
    while (line && line > symbols && line[-1] != '\n')
        line--;
    return line ? g_ascii_strtoull(line, NULL, 16) : 0;
}

WlMarkerPages *wl_marker_pages_new(WlTraceFile *file, const char *name, int pid)
{
    const WlFormat *format = wl_formats_get_by_name(file->formats, "ftrace/print");
    struct tep_event *event = format ? format->event : NULL;
    if (!event || !tep_find_field(event, "ip") || !tep_find_field(event, "buf"))
        return NULL;
    guint page_size = file->formats->page_size;
    WlMarkerPages *pages = g_new(WlMarkerPages, 1);
    *pages = (WlMarkerPages){.file = file,
                             .buffer = wl_dat_writer_add_buffer(file->writer, name, file->clock,
                                                                page_size, file->n_cpus),
                             .pid = pid,
                             .event = event,
                             .ip = tep_find_field(event, "ip"),
                             .text = tep_find_field(event, "buf"),
                             .writer_address = find_marker_function(),
                             .page = g_malloc0(page_size),
                             .header_size = 8 + file->formats->long_size};
    g_hash_table_insert(file->usage.tasks, GINT_TO_POINTER(pid), g_strdup(name));
    return pages;
}

static void end_page(WlMarkerPages *pages)
{
    WlFormats *formats = pages->file->formats;
    if (pages->used == 0)
        return;
    wl_store_number(pages->page + 8, formats->long_size, pages->used);
    wl_usage_add_page(&pages->file->usage, formats, pages->page);
    wl_dat_buffer_append(pages->buffer, 0, pages->page, formats->page_size, NULL);
    memset(pages->page, 0, formats->page_size);
    pages->used = 0;
}

void wl_marker_pages_add(WlMarkerPages *pages, guint64 time_ns, const char *text)
{
    guint room = pages->file->formats->page_size - pages->header_size;
    guint length = strnlen(text, room - RECORD_HEADER_SIZE - pages->text->offset - 8);
    guint size = (pages->text->offset + length + sizeof "\n" + 3) & ~3U;
    if (pages->used + RECORD_HEADER_SIZE + size > room || (time_ns - pages->last_ns) >> DELTA_BITS)
        end_page(pages);
    if (pages->used == 0)
        wl_store_number(pages->page, 8, pages->last_ns = time_ns);

    guint8 *header = pages->page + pages->header_size + pages->used;
    guint32 delta = time_ns - pages->last_ns;
    wl_store_number(header, 4, G_BYTE_ORDER == G_BIG_ENDIAN ? delta : delta << (32 - DELTA_BITS));
    wl_store_number(header + 4, 4, size + 4);

    guint8 *record = header + RECORD_HEADER_SIZE;
    wl_store_number(record, 2, pages->event->id);
    wl_store_number(record + 4, 4, pages->pid);
    wl_store_number(record + pages->ip->offset, pages->ip->size, pages->writer_address);
    memcpy(record + pages->text->offset, text, length);
    record[pages->text->offset + length] = '\n';
    pages->used += RECORD_HEADER_SIZE + size;
    pages->last_ns = time_ns;
}

void wl_marker_pages_free(WlMarkerPages *pages)
{
    end_page(pages);
    g_free(pages->page);
    g_free(pages);
}
