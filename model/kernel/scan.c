#include "kernel/scan.h"

#define MOST_WEIGHED 8192

WlRoles *wl_roles_by_names(const WlTrace *trace, const char *const *names)
{
    WlRoles *roles = g_malloc0(sizeof *roles + trace->types->len);
    for (guint id = 0; id < trace->types->len; id++) {
        const WlEventType *type = wl_trace_type(trace, id);
        for (guint i = 0; names[i] && type->count > 0 && !roles->of_type[id]; i++)
            roles->of_type[id] = g_pattern_match_simple(names[i], type->name) ? i + 1 : 0;
        roles->count += roles->of_type[id] ? type->count : 0;
    }
    return roles;
}

WlRoles *wl_roles_by_function(const WlTrace *trace, WlRoleFunc role_of)
{
    g_autofree guint8 *of_type = wl_roles_new(trace, role_of);
    WlRoles *roles = g_malloc(sizeof *roles + trace->types->len);
    roles->count = wl_count_events(trace, role_of);
    memcpy(roles->of_type, of_type, trace->types->len);
    return roles;
}

gboolean wl_was_recorded(const WlTrace *trace, const char *name)
{
    g_autofree WlRoles *roles = wl_roles_by_names(trace, (const char *const[]){name, NULL});
    g_autofree char *in_any_system = g_strconcat("*/", name, NULL);
    const char *const *pairs;
    for (guint i = 0; i < wl_settings_count(trace->settings, WL_ABOUT_EVENT); i++)
        if (g_pattern_match_simple(in_any_system,
                                   wl_settings_nth(trace->settings, WL_ABOUT_EVENT, i, &pairs)))
            return TRUE;
    return roles->count > 0;
}

static gboolean begin_stream(WlScan *scan)
{
    const WlTrace *trace = scan->trace;
    const GPtrArray *streams = scan->cpu < 0 ? trace->streams : trace->cpus[scan->cpu].streams;
    if (scan->roles->count == 0 || scan->n_streams_begun == streams->len ||
        scan->range.from > scan->range.to)
        return FALSE;
    const WlStream *stream = streams->pdata[scan->n_streams_begun++];
    scan->next = (WlEventRef){stream, wl_stream_count_before(stream, scan->range.from)};
    scan->end = wl_stream_count_before(stream, scan->range.to + 1);
    return TRUE;
}

static inline gboolean sight(const WlScan *scan, guint32 index, WlSighting *sighting)
{
    const WlStream *stream = scan->next.stream;
    guint8 role = scan->roles->of_type[stream->types[index]];
    if (!role || (scan->task && wl_stream_pid(stream, index) != scan->task->pid))
        return FALSE;
    *sighting = (WlSighting){{stream, index}, wl_stream_time(stream, index), role, scan->task};
    return TRUE;
}

gboolean wl_scan_next(WlScan *scan, WlSighting *sighting)
{
    do {
        while (scan->next.index < scan->end)
            if (sight(scan, scan->next.index++, sighting))
                return TRUE;
    } while (begin_stream(scan));
    return FALSE;
}

gboolean wl_scan_first(WlScan scan, WlSighting *sighting)
{
    gboolean found = FALSE;
    while (wl_scan_next(&scan, sighting)) {
        found = TRUE;
        scan.range.to = sighting->time - 1;
        scan.end = 0;
    }
    return found;
}

gboolean wl_scan_last(WlScan scan, WlSighting *sighting)
{
    gboolean found = FALSE;
    while (begin_stream(&scan)) {
        while (scan.end > scan.next.index) {
            if (sight(&scan, --scan.end, sighting)) {
                found = TRUE;
                scan.range.from = sighting->time + 1;
                break;
            }
        }
    }
    return found;
}

guint64 wl_scan_count(WlScan scan)
{
    guint64 count = 0;
    for (WlSighting sighting; wl_scan_next(&scan, &sighting);)
        count++;
    return count;
}

WlScan wl_scan_run_before(const WlTrace *trace, const WlRoles *roles, const WlTask *task,
                          guint32 step)
{
    const WlSteps *states = &task->states;
    if (step == 0 || step >= states->length ||
        wl_span_class(states->values[step - 1]) != WL_STATE_RUNNING)
        return wl_scan(trace, roles, WL_ANY_CPU, task, (WlRange){1, 0});
    return wl_scan(trace, roles, (int)wl_span_payload(states->values[step - 1]), task,
                   (WlRange){states->times[step - 1], states->times[step]});
}

gboolean wl_scan_back(const WlTrace *trace, const WlRoles *roles, const WlTask *task, WlTime time,
                      guint reach, WlSighting *sighting)
{
    const WlSteps *states = &task->states;
    for (guint32 step = wl_steps_find(states, time);
         roles->count > 0 && step != WL_NO_STEP && reach-- > 0; step--) {
        guint32 value = states->values[step];
        WlRange run = {states->times[step], MIN(wl_steps_end(states, step), time)};
        if (wl_span_class(value) == WL_STATE_UNKNOWN)
            break;
        if (wl_span_class(value) == WL_STATE_RUNNING &&
            wl_scan_last(wl_scan(trace, roles, (int)wl_span_payload(value), task, run), sighting))
            return !wl_trace_is_blind(trace, sighting->time, time);
    }
    return FALSE;
}

gboolean wl_is_in_interrupt(const WlTrace *trace, const WlSighting *sighting)
{
    const WlSteps *levels = trace->cpus[sighting->ref.stream->cpu].interrupts;
    for (guint level = 0; level < WL_N_INTERRUPT_LEVELS; level++)
        if (wl_steps_at(&levels[level], sighting->time, 0))
            return TRUE;
    return FALSE;
}

WlShare wl_main_writer(WlScan scan, WlPass *pass, const char *field)
{
    g_autoptr(GHashTable) amounts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    WlShare share = {0};
    WlSighting at;
    for (guint count = 0; count < MOST_WEIGHED && wl_scan_next(&scan, &at); count++) {
        gint64 weight = pass ? wl_read_number(wl_pass_decoder(pass), at.ref, field, 0) : 1;
        weight = CLAMP(weight, 0, G_MAXUINT32);
        share.whole += weight;
        const WlTask *task = wl_task_of_sighting(scan.trace, &at);
        if (!task || task->is_idle || wl_is_in_interrupt(scan.trace, &at))
            continue;
        gint64 *amount = g_hash_table_lookup(amounts, task);
        if (!amount)
            g_hash_table_insert(amounts, (gpointer)task, amount = g_new0(gint64, 1));
        if ((*amount += weight) > share.amount)
            share = (WlShare){task, *amount, share.whole};
    }
    return share;
}

const WlTask *wl_task_of_sighting(const WlTrace *trace, const WlSighting *sighting)
{
    const WlStream *stream = sighting->ref.stream;
    return wl_trace_task_at(trace, wl_stream_pid(stream, sighting->ref.index), stream->cpu,
                            sighting->time);
}

gint64 wl_read_number(WlDecoder *decoder, WlEventRef ref, const char *field, gint64 unknown)
{
    WlEvent event;
    gint64 value;
    wl_decoder_read(decoder, ref, &event);
    return wl_event_number(&event, wl_event_type_find_field(event.type, field), &value) ? value
                                                                                        : unknown;
}
