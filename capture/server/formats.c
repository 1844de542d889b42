#include "server/formats.h"

#include "server/events.h"

#include <stdlib.h>
#include <string.h>

#define N_IDS 65536

void wl_store_number(void *at, guint size, guint64 value)
{
    memcpy(at, (const guint8 *)&value + (G_BYTE_ORDER == G_BIG_ENDIAN ? 8 - size : 0), size);
}

static void add_format(WlFormats *formats, guint16 id, const char *event, const char *text)
{
    if (!id || formats->known[id])
        return;
    formats->known[id] = g_new(WlFormat, 1);
    *formats->known[id] = (WlFormat){.system = g_strndup(event, strcspn(event, "/")),
                                     .text = g_strdup(text),
                                     .address_offsets = g_array_new(FALSE, FALSE, sizeof(guint))};
}

static char *top_level_of(const char *buffer_dir)
{
    const char *instances = strstr(buffer_dir, "/instances/");
    return instances ? g_strndup(buffer_dir, instances - buffer_dir) : g_strdup(buffer_dir);
}

/* Returns the event's id, or 0. */
static guint16 learn(WlFormats *formats, const char *event)
{
    g_autofree char *file = g_build_filename("events", event, "format", NULL);
    g_autofree char *text = wl_kernel_read(formats->dir, file);
    /* Instances of older kernels lack the formats of the tracers' own events. */
    if (!*text && strstr(formats->dir, "/instances/")) {
        g_autofree char *tracefs = top_level_of(formats->dir);
        g_free(text);
        text = wl_kernel_read(tracefs, file);
    }
    const char *label = strstr(text, "\nID: ");
    guint16 id = label ? strtoul(label + strlen("\nID: "), NULL, 10) : 0;
    add_format(formats, id, event, text);
    return id;
}

/* `rest` follows the common fields, which are the same in every format. */
static void add_own_format(WlFormats *formats, guint16 id, const char *event, const char *rest)
{
    g_autofree char *text = g_strdup_printf(
        "name: %s\nID: %u\nformat:\n"
        "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
        "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
        "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
        "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n%s",
        strchr(event, '/') + 1, id, rest);
    add_format(formats, id, event, text);
}

/* The blk tracer publishes no format. Its records are a struct blk_io_trace or, in newer kernels,
 * blk_io_trace2, whose first two words the common fields replace. Where the first has the CPU, the
 * second has the device, whose major number is never 0. */
static void describe_blk_record(WlFormats *formats, const char *record)
{
    static const struct {
        const char *name;
        guint offset[2], size[2];
    } fields[] = {
        {"time", {8, 8}, {8, 8}},     {"sector", {16, 16}, {8, 8}}, {"bytes", {24, 24}, {4, 4}},
        {"action", {28, 32}, {4, 8}}, {"pid", {32, 28}, {4, 4}},    {"device", {36, 40}, {4, 4}},
        {"cpu", {40, 44}, {4, 4}},    {"error", {44, 48}, {2, 2}},  {"pdu_len", {46, 50}, {2, 2}},
    };
    guint layout = wl_load_number(record + 40, 4) >> 20 != 0;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < G_N_ELEMENTS(fields); i++)
        g_string_append_printf(text, "\tfield:u%u %s;\toffset:%u;\tsize:%u;\tsigned:0;\n",
                               8 * fields[i].size[layout], fields[i].name, fields[i].offset[layout],
                               fields[i].size[layout]);
    g_string_append(text, "\nprint fmt: \"%u,%u action=0x%llx sector=%llu bytes=%u error=%u\", "
                          "REC->device >> 20, REC->device & 0xfffff, REC->action, REC->sector, "
                          "REC->bytes, REC->error\n");
    add_own_format(formats, formats->blk_id, "ftrace/blktrace", text->str);
}

static void read_page_layout(WlFormats *formats)
{
    g_autofree char *header = wl_kernel_read(formats->dir, "events/header_page");
    g_autofree char *page_kb = wl_kernel_read_value(formats->dir, "buffer_subbuf_size_kb");
    const char *commit = strstr(header, " commit;");
    const char *size = commit ? strstr(commit, "size:") : NULL;
    formats->long_size = size ? strtoul(size + strlen("size:"), NULL, 10) : sizeof(long);
    formats->page_size = *page_kb ? strtol(page_kb, NULL, 10) * 1024 : sysconf(_SC_PAGESIZE);
}

WlFormats *wl_formats_new(const char *buffer_dir, const GPtrArray *events)
{
    WlFormats *formats = g_new(WlFormats, 1);
    *formats = (WlFormats){.dir = g_strdup(buffer_dir),
                           .last_boot = wl_last_boot_read(buffer_dir),
                           .tep = tep_alloc(),
                           .known = g_new0(WlFormat *, N_IDS),
                           .parsed = g_new0(WlFormat *, N_IDS)};
    g_mutex_init(&formats->lock);
    read_page_layout(formats);
    tep_set_loglevel(TEP_LOG_NONE);
    tep_set_long_size(formats->tep, formats->long_size);
    tep_set_file_bigendian(formats->tep, tep_is_bigendian() ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);

    g_autofree char *tracefs = top_level_of(buffer_dir);
    g_auto(GStrv) built_in = wl_kernel_list_dir(tracefs, "events/ftrace");
    for (GStrv name = built_in; *name; name++) {
        g_autofree char *event = g_strconcat("ftrace/", *name, NULL);
        learn(formats, event);
    }
    /* In every kernel its id follows that of user_stack. */
    g_autofree char *tracer = wl_kernel_read_value(buffer_dir, "current_tracer");
    guint16 user_stack = g_str_equal(tracer, "blk") ? learn(formats, "ftrace/user_stack") : 0;
    formats->blk_id = user_stack ? user_stack + 1 : 0;
    /* Now, since a module takes its formats along when it is unloaded. */
    for (guint i = 0; events && i < events->len; i++)
        learn(formats, events->pdata[i]);
    return formats;
}

void wl_formats_free(WlFormats *formats)
{
    for (guint id = 0; id < N_IDS; id++) {
        WlFormat *format = formats->known[id];
        if (format) {
            g_free(format->system);
            g_free(format->text);
            g_array_unref(format->address_offsets);
            g_free(format);
        }
    }
    tep_free(formats->tep);
    g_clear_pointer(&formats->last_boot, wl_last_boot_free);
    g_mutex_clear(&formats->lock);
    g_free(formats->known);
    g_free(formats->parsed);
    g_free(formats->dir);
    g_free(formats);
}

static void find_addresses(const WlFormats *formats, WlFormat *format)
{
    if (!g_regex_match_simple("%p[sSfFB]|__probe_", format->text, G_REGEX_RAW, 0))
        return;
    for (const struct tep_format_field *field = format->event->format.fields; field;
         field = field->next) {
        guint offset = field->offset;
        if (field->flags & TEP_FIELD_IS_ARRAY) {
            /* A stack, or the packed arguments of trace_printk. */
            if (g_str_equal(format->system, "ftrace") && !strstr(field->type, "char"))
                format->address_array = offset;
        } else if ((guint)field->size == formats->long_size &&
                   !(field->flags & TEP_FIELD_IS_SIGNED)) {
            g_array_append_val(format->address_offsets, offset);
        }
    }
}

static WlFormat *parse(WlFormats *formats, guint16 id)
{
    if (!formats->known[id] && !formats->knows_all) {
        /* A trigger enabled it, or the buffer is not ours. */
        g_autofree char *tracefs = top_level_of(formats->dir);
        g_auto(GStrv) events = wl_events_list(tracefs);
        for (GStrv event = events; *event; event++)
            learn(formats, *event);
        formats->knows_all = TRUE;
    }
    WlFormat *format = formats->known[id];
    if (!format || formats->parsed[id])
        return format;

    tep_parse_event(formats->tep, format->text, strlen(format->text), format->system);
    format->event = tep_find_event(formats->tep, id);
    if (format->event)
        find_addresses(formats, format);
    if (format->event && g_str_equal(format->event->name, "sched_switch")) {
        format->prev_pid = tep_find_field(format->event, "prev_pid");
        format->prev_comm = tep_find_field(format->event, "prev_comm");
    }
    if (format->event && g_str_has_prefix(format->event->name, "sched_wakeup"))
        format->woken_pid = tep_find_field(format->event, "pid");
    g_atomic_pointer_set(&formats->parsed[id], format);
    return format;
}

const WlFormat *wl_formats_get(WlFormats *formats, const void *record)
{
    guint16 id = wl_load_number(record, 2);
    const WlFormat *format = g_atomic_pointer_get(&formats->parsed[id]);
    if (format)
        return format;
    g_mutex_lock(&formats->lock);
    if (id && id == formats->blk_id)
        describe_blk_record(formats, record);
    format = parse(formats, id);
    g_mutex_unlock(&formats->lock);
    return format;
}

const WlFormat *wl_formats_get_by_name(WlFormats *formats, const char *event)
{
    g_mutex_lock(&formats->lock);
    guint16 id = learn(formats, event);
    const WlFormat *format = id ? parse(formats, id) : NULL;
    g_mutex_unlock(&formats->lock);
    return format;
}

guint16 wl_formats_invent(WlFormats *formats, const char *event, const char *rest)
{
    /* The kernel counts its ids from below. */
    guint16 id = G_MAXINT16;
    while (formats->known[id])
        id--;
    add_own_format(formats, id, event, rest);
    parse(formats, id);
    return id;
}

struct kbuffer *wl_formats_new_page_walker(const WlFormats *formats)
{
    return kbuffer_alloc(formats->long_size == 8 ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
                         tep_is_bigendian() ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
}

void wl_formats_save(WlFormats *formats, WlDatWriter *writer)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&formats->lock);
    g_autofree char *page = wl_kernel_read(formats->dir, "events/header_page");
    g_autofree char *event = wl_kernel_read(formats->dir, "events/header_event");
    wl_dat_writer_set_blob(writer, WL_DAT_HEADER_PAGE, page, strlen(page));
    wl_dat_writer_set_blob(writer, WL_DAT_HEADER_EVENT, event, strlen(event));
    for (guint id = 0; id < N_IDS; id++) {
        const WlFormat *format = formats->known[id];
        /* trace-cmd expects the tracers' formats, used or not. */
        if (format && (formats->parsed[id] || g_str_equal(format->system, "ftrace")))
            wl_dat_writer_add_format(writer, format->system, format->text, strlen(format->text));
    }
}
