#include "readers/perf/attrs.h"

#include <linux/perf_event.h>

#include "readers/perf/names.h"

#define FLAGS_OFFSET 40
#define USER_REGISTERS_OFFSET 80
#define CLOCK_OFFSET 92
#define FLAG_FREQUENCY 10
#define FLAG_SAMPLE_ID_ALL 18
#define FLAG_USE_CLOCK 25
#define FORMAT_LOST 16

static void free_attr(gpointer attr)
{
    g_free(((WlPerfAttr *)attr)->name);
    g_free(attr);
}

void wl_perf_attrs_init(WlPerfAttrs *attrs, gboolean swap)
{
    *attrs = (WlPerfAttrs){swap, g_ptr_array_new_with_free_func(free_attr),
                           g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
}

void wl_perf_attrs_clear(WlPerfAttrs *attrs)
{
    g_hash_table_unref(attrs->by_id);
    g_ptr_array_unref(attrs->attrs);
}

/* A big-endian machine fills each byte of a bit field from the top. */
static gboolean has_flag(const WlScanner *attr, guint bit)
{
    gboolean big_endian = attr->swap != (G_BYTE_ORDER == G_BIG_ENDIAN);
    return attr->at[FLAGS_OFFSET + bit / 8] >> (big_endian ? 7 - bit % 8 : bit % 8) & 1;
}

static const char *clock_of(const WlScanner *attr)
{
    static const char *const clocks[] = {
        [0] = "realtime", [1] = "mono", [4] = "mono_raw", [7] = "boot", [11] = "tai"};
    if (attr->left < CLOCK_OFFSET + 4 || !has_flag(attr, FLAG_USE_CLOCK))
        return "perf";
    guint32 id = wl_load32(attr->at + CLOCK_OFFSET, attr->swap);
    return id < G_N_ELEMENTS(clocks) ? clocks[id] : NULL;
}

gboolean wl_perf_attrs_add(WlPerfAttrs *attrs, WlScanner bytes, WlScanner ids)
{
    if (bytes.overrun || bytes.left < PERF_ATTR_SIZE_VER0)
        return FALSE;
    WlPerfAttr *attr = g_new0(WlPerfAttr, 1);
    attr->has_sample_id = has_flag(&bytes, FLAG_SAMPLE_ID_ALL);
    attr->clock = clock_of(&bytes);
    attr->kind = wl_load32(bytes.at, bytes.swap);
    attr->config = wl_load64(bytes.at + 8, bytes.swap);
    attr->period = has_flag(&bytes, FLAG_FREQUENCY) ? 0 : wl_load64(bytes.at + 16, bytes.swap);
    attr->sample_type = wl_load64(bytes.at + 24, bytes.swap);
    attr->read_format = wl_load64(bytes.at + 32, bytes.swap);
    if (bytes.left >= USER_REGISTERS_OFFSET + 8 && attr->sample_type & PERF_SAMPLE_REGS_USER &&
        attr->sample_type & PERF_SAMPLE_STACK_USER &&
        !(attr->sample_type & PERF_SAMPLE_BRANCH_STACK))
        attr->user_registers = wl_load64(bytes.at + USER_REGISTERS_OFFSET, bytes.swap);
    g_ptr_array_add(attrs->attrs, attr);
    while (!ids.overrun && ids.left >= 8) {
        guint64 id = wl_scan_number(&ids, 8);
        g_hash_table_insert(attrs->by_id, g_memdup2(&id, sizeof id), attr);
    }
    return TRUE;
}

WlPerfAttr *wl_perf_attrs_find(const WlPerfAttrs *attrs, guint64 id)
{
    /* The records that perf makes up itself have the id 0. */
    if (attrs->attrs->len == 1 || (attrs->attrs->len > 1 && id == 0))
        return attrs->attrs->pdata[0];
    return g_hash_table_lookup(attrs->by_id, &id);
}

char *wl_perf_attr_name(const WlPerfAttr *attr)
{
    static const char *const hardware[] = {"cycles",       "instructions", "cache-references",
                                           "cache-misses", "branches",     "branch-misses"};
    static const char *const software[] = {"cpu-clock",        "task-clock",     "page-faults",
                                           "context-switches", "cpu-migrations", "minor-faults",
                                           "major-faults"};
    GString *name = g_string_new(attr->name);
    wl_perf_shorten_name(name);
    if (name->len > 0)
        return g_string_free(name, FALSE);
    /* With several kinds of core, the upper half names the PMU. */
    if (attr->kind == PERF_TYPE_HARDWARE && (guint32)attr->config < G_N_ELEMENTS(hardware))
        g_string_assign(name, hardware[(guint32)attr->config]);
    else if (attr->kind == PERF_TYPE_SOFTWARE && attr->config < G_N_ELEMENTS(software))
        g_string_assign(name, software[attr->config]);
    else if (attr->kind == PERF_TYPE_TRACEPOINT)
        g_string_printf(name, "tracepoint-%" G_GUINT64_FORMAT, attr->config);
    else
        g_string_printf(name, "event-%u-0x%" G_GINT64_MODIFIER "x", attr->kind, attr->config);
    return g_string_free(name, FALSE);
}

static gsize size_of_words(guint64 present, guint64 wanted)
{
    return 8 * (gsize)__builtin_popcountll(present & wanted);
}

static void scan_word_if(WlScanner *body, guint64 is_present, guint64 *value)
{
    if (is_present)
        *value = wl_scan_number(body, 8);
}

static void scan_tid(WlScanner *body, guint64 layout, WlPerfSample *sample)
{
    if (layout & PERF_SAMPLE_TID) {
        wl_scan_bytes(body, 4);
        sample->tid = (gint32)wl_scan_number(body, 4);
    }
}

static void scan_cpu(WlScanner *body, guint64 layout, WlPerfSample *sample)
{
    wl_scan_bytes(body, size_of_words(layout, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
    if (layout & PERF_SAMPLE_CPU) {
        guint32 cpu = wl_scan_number(body, 4);
        sample->cpu = cpu == G_MAXUINT32 ? G_MAXUINT64 : cpu;
        wl_scan_bytes(body, 4);
    }
}

static void skip_counter_values(WlScanner *body, guint64 format)
{
    guint64 count = format & PERF_FORMAT_GROUP ? (guint32)wl_scan_number(body, 8) : 1;
    wl_scan_bytes(body, size_of_words(format, PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                  PERF_FORMAT_TOTAL_TIME_RUNNING) +
                            count * (8 + size_of_words(format, PERF_FORMAT_ID | FORMAT_LOST)));
}

/* perf sees to it that the id lies at one place in the samples of all events. */
static WlPerfAttr *attr_of_sample(const WlPerfAttrs *attrs, WlScanner body)
{
    if (attrs->attrs->len == 0)
        return NULL;
    guint64 layout = ((WlPerfAttr *)attrs->attrs->pdata[0])->sample_type, id = 0;
    if (!(layout & PERF_SAMPLE_IDENTIFIER))
        wl_scan_bytes(&body, size_of_words(layout, PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                                       PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
    scan_word_if(&body, layout & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID), &id);
    return wl_perf_attrs_find(attrs, id);
}

static void scan_chain(WlScanner *body, WlPerfSample *sample)
{
    guint64 count = wl_scan_number(body, 8);
    sample->n_frames = MIN(count, G_MAXUINT16);
    sample->chain = wl_scan_bytes(body, 8 * (guint64)sample->n_frames);
}

/* Since perf 6.16, a BPF program writes the thread, the time off the CPU and the stack as raw data.
 */
static gboolean scan_off_cpu_data(WlScanner raw, WlPerfSample *sample)
{
    scan_tid(&raw, PERF_SAMPLE_TID, sample);
    sample->period = wl_scan_number(&raw, 8);
    scan_chain(&raw, sample);
    sample->ip = !raw.overrun && sample->n_frames > 1 ? wl_load64(sample->chain + 8, raw.swap) : 0;
    return !raw.overrun;
}

gboolean wl_perf_parse_sample(const WlPerfAttrs *attrs, WlScanner body, WlPerfSample *sample)
{
    WlPerfAttr *attr = attr_of_sample(attrs, body);
    if (!attr)
        return FALSE;
    *sample = (WlPerfSample){attr, WL_NO_PID, .period = attr->period, G_MAXUINT64, G_MAXUINT64};
    guint64 layout = attr->sample_type;
    wl_scan_bytes(&body, size_of_words(layout, PERF_SAMPLE_IDENTIFIER));
    scan_word_if(&body, layout & PERF_SAMPLE_IP, &sample->ip);
    scan_tid(&body, layout, sample);
    scan_word_if(&body, layout & PERF_SAMPLE_TIME, &sample->time);
    wl_scan_bytes(&body, size_of_words(layout, PERF_SAMPLE_ADDR));
    scan_cpu(&body, layout, sample);
    scan_word_if(&body, layout & PERF_SAMPLE_PERIOD, &sample->period);
    if (layout & PERF_SAMPLE_READ)
        skip_counter_values(&body, attr->read_format);
    if (layout & PERF_SAMPLE_CALLCHAIN)
        scan_chain(&body, sample);
    if (layout & PERF_SAMPLE_RAW) {
        sample->raw_size = wl_scan_number(&body, 4);
        sample->raw = wl_scan_bytes(&body, sample->raw_size);
    }
    if (attr->user_registers)
        sample->user = wl_scan_user_state(&body, attr->user_registers);
    sample->is_total = attr->kind == PERF_TYPE_SOFTWARE && sample->time >= WL_PERF_TIME_OF_TOTALS &&
                       sample->time != G_MAXUINT64;
    sample->is_off_cpu = sample->is_total || (attr->kind == PERF_TYPE_SOFTWARE &&
                                              g_strcmp0(attr->name, WL_PERF_OFF_CPU_EVENT) == 0);
    if (sample->is_off_cpu && sample->raw)
        return scan_off_cpu_data((WlScanner){sample->raw, sample->raw_size, body.swap, FALSE},
                                 sample);
    return !body.overrun;
}

void wl_perf_parse_trailer(const WlPerfAttrs *attrs, WlScanner body, WlPerfSample *sample)
{
    *sample = (WlPerfSample){.tid = WL_NO_PID, .time = G_MAXUINT64, .cpu = G_MAXUINT64};
    const WlPerfAttr *attr = attrs->attrs->len ? attrs->attrs->pdata[0] : NULL;
    if (attr && attr->sample_type & PERF_SAMPLE_IDENTIFIER && body.left >= 8)
        attr = wl_perf_attrs_find(attrs, wl_load64(body.at + body.left - 8, body.swap));
    if (!attr || !attr->has_sample_id)
        return;
    guint64 layout = attr->sample_type;
    gsize size =
        size_of_words(layout, PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                  PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER);
    if (size > body.left)
        return;
    wl_scan_bytes(&body, body.left - size);
    scan_tid(&body, layout, sample);
    scan_word_if(&body, layout & PERF_SAMPLE_TIME, &sample->time);
    scan_cpu(&body, layout, sample);
}
