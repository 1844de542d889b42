#include "server/marker-pages.h"

#include "server/event-pages.h"

#include <string.h>

struct WlMarkerPages {
    WlEventPages *pages;
    int pid;
    const struct tep_event *event;
    const struct tep_format_field *ip, *text;
    guint64 writer_address;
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
    WlMarkerPages *pages = g_new(WlMarkerPages, 1);
    *pages = (WlMarkerPages){wl_event_pages_new(file, name),
                             pid,
                             event,
                             tep_find_field(event, "ip"),
                             tep_find_field(event, "buf"),
                             find_marker_function()};
    g_hash_table_insert(file->usage.tasks, GINT_TO_POINTER(pid), g_strdup(name));
    return pages;
}

void wl_marker_pages_add(WlMarkerPages *pages, guint64 time_ns, const char *text)
{
    guint fixed = pages->text->offset + sizeof "\n";
    guint length = strnlen(text, wl_event_pages_room(pages->pages) - fixed);
    guint8 *record =
        wl_event_pages_add(pages->pages, 0, time_ns, pages->event->id, pages->pid, fixed + length);
    wl_store_number(record + pages->ip->offset, pages->ip->size, pages->writer_address);
    memcpy(record + pages->text->offset, text, length);
    record[pages->text->offset + length] = '\n';
}

void wl_marker_pages_free(WlMarkerPages *pages)
{
    wl_event_pages_free(pages->pages);
    g_free(pages);
}
