/* Version 6: six parts in a row, a CPU count, options, and a table of each CPU's pages. */
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/limits.h"
#include "readers/dat/layout.h"

#define TAG_SIZE 10

typedef struct {
    guint64 offset;
    const char *name;
} Instance;

static void skip_formats(WlDatWalk *walk)
{
    for (guint64 count = wl_dat_walk_number(walk, 4); count > 0 && !walk->overrun; count--) {
        guint64 size = wl_dat_walk_number(walk, 8);
        walk->overrun |= size == 0;
        wl_dat_walk_skip(walk, size);
    }
}

static void skip_part(WlDatWalk *walk, WlDatPartId part)
{
    char name[256];
    switch (part) {
    case WL_DAT_PART_HEADERS:
        for (int i = 0; i < 2; i++) {
            wl_dat_walk_string(walk, name, sizeof name);
            wl_dat_walk_skip(walk, wl_dat_walk_number(walk, 8));
        }
        break;
    case WL_DAT_PART_FTRACE_FORMATS:
        skip_formats(walk);
        break;
    case WL_DAT_PART_EVENT_FORMATS:
        for (guint64 count = wl_dat_walk_number(walk, 4); count > 0 && !walk->overrun; count--) {
            walk->overrun |= !*wl_dat_walk_string(walk, name, sizeof name);
            skip_formats(walk);
        }
        break;
    default:
        wl_dat_walk_skip(walk, wl_dat_walk_number(walk, part == WL_DAT_PART_CMDLINES ? 8 : 4));
    }
}

static void read_options(WlDatFile *layout, WlDatWalk *walk, GArray *instances)
{
    for (guint id; (id = wl_dat_walk_number(walk, 2)) != WL_DAT_OPTION_DONE;) {
        guint64 size = wl_dat_walk_number(walk, 4);
        gsize loaded = 0;
        g_autofree guint8 *bytes = wl_dat_load(layout, (WlDatPart){walk->offset, size, 0}, &loaded);
        wl_dat_walk_skip(walk, size);
        WlScanner payload = {bytes, bytes ? loaded : 0, layout->swap, !bytes};
        if (id != WL_DAT_OPTION_BUFFER) {
            wl_dat_read_option(layout, id, payload);
            continue;
        }
        Instance instance = {.offset = wl_scan_number(&payload, 8)};
        instance.name = g_string_chunk_insert_const(layout->strings, wl_scan_string(&payload));
        layout->index_damaged |= payload.overrun;
        if (!payload.overrun && instances)
            g_array_append_val(instances, instance);
    }
}

static void read_clock_after_table(WlDatFile *layout, WlDatWalk *walk)
{
    guint64 size = wl_dat_walk_number(walk, 8);
    gsize loaded;
    g_autofree guint8 *text =
        size < 1024 ? wl_dat_load(layout, (WlDatPart){walk->offset, size, FALSE}, &loaded) : NULL;
    if (text)
        wl_dat_read_option(layout, WL_DAT_OPTION_TRACE_CLOCK,
                           (WlScanner){text, loaded, FALSE, FALSE});
}

/* `instances` is NULL inside an instance, which cannot hold others. */
static gboolean read_buffer(WlDatFile *layout, WlDatWalk *walk, const char *name, guint n_cpus,
                            GArray *instances)
{
    char buffer[TAG_SIZE];
    const char *tag = wl_dat_walk_string(walk, buffer, sizeof buffer);
    if (g_str_equal(tag, "options  ")) {
        read_options(layout, walk, instances);
        tag = wl_dat_walk_string(walk, buffer, sizeof buffer);
    }
    if (g_str_equal(tag, "latency  ")) {
        WlDatPart text = {walk->offset, layout->file->size - walk->offset, FALSE};
        g_array_append_val(layout->text_buffers, text);
        return TRUE;
    }
    if (!g_str_equal(tag, "flyrecord"))
        return FALSE;

    for (guint cpu = 0; cpu < n_cpus && layout->extents->len <= WL_MAX_STREAMS; cpu++) {
        WlDatExtent extent = {.buffer = name, .cpu = cpu, .page_size = layout->page_size};
        extent.data.offset = wl_dat_walk_number(walk, 8);
        extent.data.size = wl_dat_walk_number(walk, 8);
        if (walk->overrun)
            return FALSE;
        g_array_append_val(layout->extents, extent);
    }
    if (instances && layout->clock_name && !*layout->clock_name)
        read_clock_after_table(layout, walk);
    return TRUE;
}

gboolean wl_dat_read_v6(WlDatFile *layout, WlDatWalk *walk, GError **error)
{
    for (guint part = 0; part < WL_DAT_N_PARTS; part++) {
        guint64 start = walk->offset;
        skip_part(walk, part);
        layout->parts[part] = (WlDatPart){start, walk->offset - start, FALSE};
    }
    guint64 n_cpus = wl_dat_walk_number(walk, 4);
    if (n_cpus > WL_MAX_CPUS)
        return wl_fail(error, WL_ERROR_LIMIT, _("It is damaged, or has more than %d CPUs"),
                       WL_MAX_CPUS);

    g_autoptr(GArray) instances = g_array_new(FALSE, FALSE, sizeof(Instance));
    if (!read_buffer(layout, walk, "", n_cpus, instances))
        return wl_fail(error, WL_ERROR_DAMAGED,
                       _("The file is cut off or damaged before its first event"));
    layout->n_cpus = MAX(layout->n_cpus, n_cpus);
    for (guint i = 0; i < MIN(instances->len, WL_MAX_STREAMS); i++) {
        const Instance *instance = &g_array_index(instances, Instance, i);
        WlDatWalk inner = {layout, instance->offset, FALSE};
        if (read_buffer(layout, &inner, instance->name, n_cpus, NULL))
            continue;
        for (guint cpu = 0; cpu < n_cpus && layout->extents->len <= WL_MAX_STREAMS; cpu++) {
            WlDatExtent lost = {instance->name, cpu, layout->page_size, {0}, TRUE};
            g_array_append_val(layout->extents, lost);
        }
    }
    return TRUE;
}
