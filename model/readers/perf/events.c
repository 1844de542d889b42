/* From perf's records to events, losses, and changes to processes. */
#include <linux/perf_event.h>

#include "base/limits.h"
#include "readers/perf/names.h"
#include "readers/perf/reading.h"

#define NOT_RECORDED G_MAXUINT64
#define MMAP_HAS_BUILD_ID (1 << 14)
#define LOST_TO_A_FILTER (1 << 15)
#define UPDATE_OF_NAME 2
#define CONTEXT_USER_DEFERRED ((guint64)-640)

static void add_field(WlEventType *type, const char *name, WlFieldKind kind)
{
    WlField field = {.name = g_strdup(name), .kind = kind, .offset = 8 * type->fields->len, 8};
    g_array_append_val(type->fields, field);
}

static const WlEventType *tracepoint_of(const WlPerfReading *reading, const WlPerfAttr *attr)
{
    const WlFtrace *ftrace = reading->store->ftrace;
    return ftrace && attr->kind == PERF_TYPE_TRACEPOINT && attr->config <= G_MAXUINT16
               ? ftrace->types[attr->config]
               : NULL;
}

static const WlEventType *add_sample_type(WlPerfReading *reading, const char *system,
                                          const char *name)
{
    WlEventType *type = wl_event_type_new(system, name);
    add_field(type, "ip", WL_FIELD_POINTER);
    add_field(type, "period", WL_FIELD_UNSIGNED);
    type->chain_form = WL_CHAIN_ADDRESSES;
    return wl_spool_add_type(reading->spool, type);
}

static const WlEventType *sample_type_of(WlPerfReading *reading, const WlPerfSample *sample)
{
    WlPerfAttr *attr = sample->attr;
    if (sample->is_off_cpu && !reading->off_cpu_type)
        reading->off_cpu_type = add_sample_type(reading, "perf", WL_PERF_OFF_CPU_EVENT);
    if (sample->is_off_cpu || attr->type)
        return sample->is_off_cpu ? reading->off_cpu_type : attr->type;
    g_autofree char *name = wl_perf_attr_name(attr);
    gboolean is_tracepoint = attr->kind == PERF_TYPE_TRACEPOINT;
    const char *colon = is_tracepoint ? strchr(name, ':') : NULL;
    return attr->type =
               add_sample_type(reading, is_tracepoint ? "" : "perf", colon ? colon + 1 : name);
}

static void note_damage(WlPerfReading *reading)
{
    reading->n_damaged++;
    wl_spool_add_holes(reading->spool);
}

static WlQueue *queue_of(WlPerfReading *reading, const WlPerfSample *sample)
{
    if ((sample->cpu != NOT_RECORDED && sample->cpu >= WL_MAX_CPUS) ||
        (sample->time != NOT_RECORDED && sample->time > WL_TIME_MAX)) {
        note_damage(reading);
        return NULL;
    }
    return wl_spool_queue(reading->spool, sample->is_off_cpu ? WL_PERF_OFF_CPU_BUFFER : "",
                          sample->cpu == NOT_RECORDED ? 0 : sample->cpu);
}

static void add_event(WlPerfReading *reading, WlQueue *queue, const WlPerfSample *sample,
                      WlEvent *event)
{
    if (sample->time == NOT_RECORDED)
        reading->builder->trace->timeless = TRUE;
    event->time = (WlTime)(sample->time == NOT_RECORDED ? reading->n_events : sample->time);
    reading->latest = MAX(reading->latest, (guint64)event->time);
    reading->n_events++;
    reading->n_without_cpu += sample->cpu == NOT_RECORDED && !sample->is_total;
    wl_spool_add(reading->spool, queue, event, NULL, 0);
}

/* The highest values are not frames: they mark where kernel and user space begin. */
static void add_frame(GArray *chain, guint64 address)
{
    if (address < (guint64)PERF_CONTEXT_MAX)
        g_array_append_val(chain, address);
}

static void take_recorded_frames(WlPerfReading *reading, const WlPerfSample *sample)
{
    gboolean swap = reading->attrs.swap;
    guint count = sample->chain ? sample->n_frames : 0;
    gboolean has_cookie =
        count >= 2 && wl_load64(sample->chain + 8 * (count - 2), swap) == CONTEXT_USER_DEFERRED;
    g_array_set_size(reading->chain, 0);
    for (guint i = 0; i < count - has_cookie; i++)
        add_frame(reading->chain, wl_load64(sample->chain + 8 * i, swap));
    const WlPerfDeferred *user =
        has_cookie
            ? wl_perf_find_deferred(reading, wl_load64(sample->chain + 8 * (count - 1), swap))
            : NULL;
    if (user && user->time <= WL_TIME_MAX && sample->time < user->time && !reading->has_read_ahead)
        wl_processes_add_delay(reading->processes,
                               wl_processes_outer_id(reading->processes, sample->tid),
                               (WlTime)sample->time, (WlTime)user->time);
    for (guint i = 0; user && i < user->count; i++)
        add_frame(reading->chain, user->frames[i]);
}

static void take_chain(WlPerfReading *reading, const WlPerfSample *sample, gboolean needs_frame,
                       WlEvent *event)
{
    take_recorded_frames(reading, sample);
    guint count = reading->chain->len;
    guint64 *frames =
        (guint64 *)g_array_set_size(reading->chain, count + WL_MOST_USER_FRAMES)->data;
    if (reading->has_read_ahead)
        count += wl_processes_unwind(
            reading->processes, wl_processes_outer_id(reading->processes, sample->tid),
            (WlTime)MIN(sample->time, WL_TIME_MAX), &sample->user, frames + count);
    if (count == 0 && needs_frame)
        frames[count++] = sample->ip;
    event->chain = (const guint8 *)frames;
    event->chain_size = 8 * count;
}

static void take_sample(WlPerfReading *reading, WlScanner body, gboolean is_at_end)
{
    WlPerfSample sample;
    if (!wl_perf_parse_sample(&reading->attrs, body, &sample)) {
        note_damage(reading);
        return;
    }
    if (sample.is_total && !is_at_end) {
        g_ptr_array_add(reading->totals, g_bytes_new(body.at, body.left));
        return;
    }
    if (sample.is_total)
        sample.time = reading->latest;
    WlQueue *queue = queue_of(reading, &sample);
    if (!queue)
        return;
    const guint64 fields[] = {sample.ip, sample.period};
    WlEvent event = {.flags = WL_FLAG_ABSENT, .record = (const guint8 *)fields, sizeof fields};
    const WlEventType *tracepoint = tracepoint_of(reading, sample.attr);
    if (tracepoint && sample.raw_size >= WL_FTRACE_COMMON_SIZE) {
        wl_ftrace_read_record(reading->store->ftrace, sample.raw, sample.raw_size, &event);
        if (event.type != tracepoint) {
            note_damage(reading);
            return;
        }
        if (sample.tid > 0 && event.pid != sample.tid)
            wl_processes_add_alias(reading->processes, sample.tid, event.pid);
        gint64 next;
        if (g_str_equal(tracepoint->name, "sched_switch") &&
            wl_event_number(&event, wl_event_type_find_field(tracepoint, "next_pid"), &next))
            wl_perf_switches_note_tracepoint(&reading->switches, sample.cpu, next);
        if (sample.chain)
            ((WlEventType *)tracepoint)->chain_form = WL_CHAIN_ADDRESSES;
    } else {
        reading->n_without_format += sample.attr->kind == PERF_TYPE_TRACEPOINT;
        event.type = sample_type_of(reading, &sample);
        event.pid = wl_processes_outer_id(reading->processes, sample.tid);
    }
    take_chain(reading, &sample, event.type != tracepoint, &event);
    if (event.type)
        add_event(reading, queue, &sample, &event);
}

void wl_perf_take_totals(WlPerfReading *reading)
{
    for (guint i = 0; i < reading->totals->len; i++) {
        WlScanner body = {.swap = reading->attrs.swap};
        body.at = g_bytes_get_data(reading->totals->pdata[i], &body.left);
        take_sample(reading, body, TRUE);
    }
}

static const WlEventType *switch_type(WlPerfReading *reading)
{
    if (!reading->switch_type) {
        WlEventType *type = wl_event_type_new("sched", "sched_switch");
        add_field(type, "prev_pid", WL_FIELD_SIGNED);
        add_field(type, "prev_state", WL_FIELD_TEXT);
        add_field(type, "next_pid", WL_FIELD_SIGNED);
        reading->switch_type = wl_spool_add_type(reading->spool, type);
    }
    return reading->switch_type;
}

static void take_switch(WlPerfReading *reading, const WlPerfRecord *record)
{
    WlPerfSample sample;
    WlScanner body = record->body;
    wl_perf_parse_trailer(&reading->attrs, body, &sample);
    wl_scan_bytes(&body, 4);
    gboolean is_cpu_wide = record->type == PERF_RECORD_SWITCH_CPU_WIDE;
    int other = is_cpu_wide ? (gint32)wl_scan_number(&body, 4) : 0;
    WlPerfSwitchKind kind = record->type == PERF_RECORD_EXIT                 ? WL_PERF_SWITCH_EXIT
                            : !(record->flags & PERF_RECORD_MISC_SWITCH_OUT) ? WL_PERF_SWITCH_IN
                            : record->flags & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT
                                ? WL_PERF_SWITCH_PREEMPTED
                                : WL_PERF_SWITCH_OUT;
    WlPerfSwitchRecord told = {kind, sample.cpu,
                               wl_processes_outer_id(reading->processes, sample.tid), is_cpu_wide,
                               wl_processes_outer_id(reading->processes, other)};
    WlPerfSwitch fields;
    WlQueue *queue = wl_perf_switches_take(&reading->switches, told, &fields)
                         ? queue_of(reading, &sample)
                         : NULL;
    if (queue && switch_type(reading))
        add_event(reading, queue, &sample,
                  &(WlEvent){.type = reading->switch_type,
                             .pid = (int)fields.prev_pid,
                             .flags = WL_FLAG_ABSENT,
                             .record = (const guint8 *)&fields,
                             .size = sizeof fields});
}

static void take_loss(WlPerfReading *reading, WlScanner body)
{
    WlPerfSample sample;
    wl_perf_parse_trailer(&reading->attrs, body, &sample);
    wl_scan_bytes(&body, 8);
    WlQueue *queue = queue_of(reading, &sample);
    if (queue)
        wl_queue_add_loss(queue, wl_scan_number(&body, 8));
    reading->has_losses = TRUE;
}

static void take_map(WlPerfReading *reading, const WlPerfRecord *record, WlScanner body,
                     WlChange change)
{
    change.kind = WL_CHANGE_MAP;
    change.start = wl_scan_number(&body, 8);
    change.size = wl_scan_number(&body, 8);
    change.offset = wl_scan_number(&body, 8);
    const guint8 *identity = record->type == PERF_RECORD_MMAP2 ? wl_scan_bytes(&body, 32) : NULL;
    change.name = wl_scan_string(&body);
    if (body.overrun ||
        (record->flags & PERF_RECORD_MISC_CPUMODE_MASK) >= PERF_RECORD_MISC_GUEST_KERNEL)
        return;
    WlBinary *binary = wl_processes_add(reading->processes, change);
    if (identity && record->flags & MMAP_HAS_BUILD_ID)
        wl_binary_set_build_id(binary, identity + 4, identity[0]);
    else if (identity)
        wl_binary_set_inode(binary, wl_load64(identity + 8, body.swap));
}

static void take_change(WlPerfReading *reading, const WlPerfRecord *record)
{
    WlPerfSample sample;
    WlScanner body = record->body;
    wl_perf_parse_trailer(&reading->attrs, body, &sample);
    WlChange change = {.time = sample.time <= WL_TIME_MAX ? (WlTime)sample.time : 0};
    change.pid = (gint32)wl_scan_number(&body, 4);
    if (record->type == PERF_RECORD_FORK) {
        change.kind = WL_CHANGE_FORK;
        change.parent_pid = (gint32)wl_scan_number(&body, 4);
        change.tid = (gint32)wl_scan_number(&body, 4);
        change.parent_tid = (gint32)wl_scan_number(&body, 4);
    } else {
        change.tid = (gint32)wl_scan_number(&body, 4);
        if (record->type != PERF_RECORD_COMM) {
            take_map(reading, record, body, change);
            return;
        }
        change.kind = record->flags & PERF_RECORD_MISC_COMM_EXEC ? WL_CHANGE_EXEC : WL_CHANGE_NAME;
        change.name = wl_scan_string(&body);
    }
    if (!body.overrun)
        wl_processes_add(reading->processes, change);
}

static void take_attr(WlPerfReading *reading, WlScanner body)
{
    gsize size = body.left >= 8 ? MAX(wl_load32(body.at + 4, body.swap), PERF_ATTR_SIZE_VER0) : 0;
    WlScanner attr = {wl_scan_bytes(&body, size), size, body.swap, FALSE};
    reading->header_damaged |= !attr.at || !wl_perf_attrs_add(&reading->attrs, attr, body);
}

static void take_update(WlPerfReading *reading, WlScanner body)
{
    guint64 kind = wl_scan_number(&body, 8);
    WlPerfAttr *attr = wl_perf_attrs_find(&reading->attrs, wl_scan_number(&body, 8));
    if (kind == UPDATE_OF_NAME && attr && !attr->name)
        attr->name = g_strdup(wl_scan_string(&body));
}

static void take_own_record(WlPerfReading *reading, const WlPerfRecord *record)
{
    WlScanner body = record->body;
    guint64 feature;
    switch (record->type) {
    case WL_PERF_RECORD_ATTR:
        take_attr(reading, body);
        break;
    case WL_PERF_RECORD_TRACING_DATA:
        wl_perf_read_feature(reading, WL_PERF_FEATURE_TRACING_DATA, body);
        break;
    case WL_PERF_RECORD_FEATURE:
        feature = wl_scan_number(&body, 8);
        wl_perf_read_feature(reading, feature, body);
        break;
    case WL_PERF_RECORD_BUILD_ID:
        wl_perf_read_build_id(reading, record);
        break;
    case WL_PERF_RECORD_EVENT_UPDATE:
        take_update(reading, body);
        break;
    case WL_PERF_RECORD_FINISHED_ROUND:
        wl_spool_end_round(reading->spool);
        break;
    case WL_PERF_RECORD_AUXTRACE:
        reading->has_hardware_trace = TRUE;
        break;
    case WL_PERF_RECORD_DAMAGE:
        note_damage(reading);
        break;
    default:
        break;
    }
}

gboolean wl_perf_take_change(gpointer data, const WlPerfRecord *record)
{
    WlPerfReading *reading = data;
    WlPerfSample sample;
    if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2 ||
        record->type == PERF_RECORD_COMM || record->type == PERF_RECORD_FORK)
        take_change(reading, record);
    else if (record->type == WL_PERF_RECORD_BUILD_ID)
        wl_perf_read_build_id(reading, record);
    else if (record->type == PERF_RECORD_SAMPLE &&
             wl_perf_parse_sample(&reading->attrs, record->body, &sample) &&
             tracepoint_of(reading, sample.attr) && sample.raw_size >= WL_FTRACE_COMMON_SIZE &&
             sample.tid > 0)
        wl_processes_add_alias(reading->processes, sample.tid,
                               (int)wl_load32(sample.raw + 4, reading->attrs.swap));
    return TRUE;
}

gboolean wl_perf_take_record(gpointer data, const WlPerfRecord *record)
{
    WlPerfReading *reading = data;
    WlScanner body = record->body;
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        take_sample(reading, body, FALSE);
        break;
    case PERF_RECORD_EXIT:
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        take_switch(reading, record);
        break;
    case PERF_RECORD_LOST:
        take_loss(reading, body);
        break;
    case PERF_RECORD_LOST_SAMPLES:
        if (!(record->flags & LOST_TO_A_FILTER))
            reading->lost_samples += (guint32)wl_scan_number(&body, 8);
        break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
        if (!reading->has_read_ahead)
            take_change(reading, record);
        break;
    default:
        take_own_record(reading, record);
    }
    return !wl_spool_has_failed(reading->spool);
}
