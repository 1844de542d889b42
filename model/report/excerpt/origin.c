#include "report/excerpt/origin.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "readers/dat/source.h"
#include "report/excerpt/excerpt.h"

gboolean wl_excerpt_check_dat(const WlTrace *trace, GError **error)
{
    const WlDatSource *source = trace->source;
    if (trace->source_class == &wl_dat_source_class && source->n_streams == trace->streams->len)
        return TRUE;
    return wl_fail(error, WL_ERROR_UNSUPPORTED,
                   _("Only a trace.dat of binary events, with nothing laid over it, can be cut to "
                     "a trace.dat. Any trace can be saved as Chrome JSON."));
}

static GString *scan_text(WlScanner *scanner, gsize size_bytes)
{
    guint64 size = wl_scan_number(scanner, size_bytes);
    const guint8 *text = wl_scan_bytes(scanner, size);
    return text ? g_string_new_len((const char *)text, (gssize)size) : g_string_new(NULL);
}

static GString *load_text(const WlDatLayout *layout, WlDatPartId part)
{
    gsize size = 0;
    g_autofree guint8 *bytes = wl_dat_load(layout, layout->parts[part], &size);
    return scan_text(&(WlScanner){bytes, size, layout->swap, !bytes}, 4);
}

void wl_origin_read(WlOrigin *origin, const WlTrace *trace)
{
    const WlDatSource *source = trace->source;
    const WlDatLayout *layout = &source->layout;
    *origin = (WlOrigin){
        .big_endian = layout->big_endian,
        .user_long_size = layout->long_size,
        .long_size = source->ftrace->long_size,
        .page_size = layout->page_size,
        .clock = trace->clock && !layout->clock.multiplier ? trace->clock : "local",
        .kallsyms = load_text(layout, WL_DAT_KALLSYMS),
        .printk_formats = load_text(layout, WL_DAT_PRINTK),
    };
    gsize size = 0;
    g_autofree guint8 *bytes = wl_dat_load(layout, layout->parts[WL_DAT_HEADERS], &size);
    WlScanner scanner = {bytes ? bytes : (const guint8 *)"", size, layout->swap, !bytes};
    wl_scan_string(&scanner);
    origin->header_page = scan_text(&scanner, 8);
    wl_scan_string(&scanner);
    origin->header_event = scan_text(&scanner, 8);
}

void wl_origin_clear(WlOrigin *origin)
{
    g_string_free(origin->header_page, TRUE);
    g_string_free(origin->header_event, TRUE);
    g_string_free(origin->kallsyms, TRUE);
    g_string_free(origin->printk_formats, TRUE);
}

guint wl_origin_page_size(const WlStream *stream)
{
    return ((const WlDatStream *)stream->reader_data)->extent.page_size;
}

const char *wl_origin_format(const WlTrace *trace, const WlEventType *type)
{
    const GArray *formats = ((const WlDatSource *)trace->source)->ftrace->formats;
    return type->id < formats->len ? g_array_index(formats, WlFtraceFormat, type->id).text : NULL;
}

const char *wl_origin_thread_option(const WlTrace *trace, guint index, guint *id, gsize *size)
{
    const GArray *options = ((const WlDatSource *)trace->source)->layout.thread_options;
    if (index >= options->len)
        return NULL;
    const WlDatThreadOption *option = &g_array_index(options, WlDatThreadOption, index);
    *id = option->id;
    *size = option->size;
    return option->payload;
}
