/* What `perf script` prints after a line's time: "[PERIOD] EVENT: TEXT", or a record of its own. */
#include "readers/perf/names.h"
#include "readers/text/reading.h"
#include "readers/text/scan.h"

static gboolean read_loss(WlTextReading *reading, const WlLineHead *head, const char *text)
{
    guint64 count = 0;
    if (wl_take(&text, " lost "))
        wl_take_decimal(&text, &count);
    WlLane *lane = wl_text_lane(reading, head);
    if (lane)
        wl_lane_add_loss(lane, count);
    return TRUE;
}

/* "_CPU_WIDE OUT preempt  next pid/tid: 12/13", or just "OUT" or "IN" */
static gboolean read_switch(WlTextReading *reading, const WlLineHead *head, const char *text)
{
    gboolean is_cpu_wide = wl_take(&text, "_CPU_WIDE"), is_out = strstr(text, " OUT") != NULL;
    if (reading->has_switch_events || (is_cpu_wide && !is_out))
        return TRUE;
    if (head->cpu == WL_NO_CPU_COLUMN) {
        reading->n_unplaced_switches++;
        return TRUE;
    }
    const char *slash = strrchr(text, '/');
    gint64 other = is_cpu_wide && slash ? g_ascii_strtoll(slash + 1, NULL, 10) : 0;
    gint64 prev = is_out ? head->pid : other, next = is_out ? other : head->pid;
    /* Once a task has been reaped, only the switch that brought it in still knows its id. */
    WlLane *lane = wl_text_lane(reading, head);
    if (prev < 0)
        prev = GPOINTER_TO_INT(g_hash_table_lookup(reading->running, lane));
    next = MAX(next, 0);
    g_hash_table_insert(reading->running, lane, GINT_TO_POINTER(next));

    reading->sees_only_some_tasks |= !is_cpu_wide;
    g_string_printf(reading->text,
                    "prev_pid=%" G_GINT64_FORMAT " prev_state=%s ==> next_pid=%" G_GINT64_FORMAT,
                    prev, wl_perf_switch_state(prev, strstr(text, "preempt") != NULL), next);
    return wl_text_add_event(reading, head, "sched:sched_switch", reading->text->str, 0);
}

static gboolean read_sample(WlTextReading *reading, const WlLineHead *head, const char *period,
                            const char *rest)
{
    wl_perf_shorten_name(reading->key);
    g_string_prepend(reading->key, "perf:");
    g_string_truncate(reading->text, 0);
    if (period)
        g_string_append_len(g_string_append(reading->text, "period="), period,
                            (gssize)strspn(period, "0123456789"));
    if (!wl_text_add_event(reading, head, reading->key->str, reading->text->str, 0))
        return FALSE;
    wl_text_read_perf_frame(reading, rest);
    return TRUE;
}

gboolean wl_text_read_perf_body(WlTextReading *reading, const WlLineHead *head)
{
    const char *name = head->body, *period = NULL;
    if (wl_take(&name, "PERF_RECORD_")) {
        if (wl_take(&name, "SWITCH"))
            return read_switch(reading, head, name);
        /* The others, such as maps and forks, only help to name things. */
        return !wl_take(&name, "LOST") || *name == '_' || read_loss(reading, head, name);
    }
    gsize digits = strspn(name, "0123456789");
    if (digits > 0 && wl_is_blank(name[digits])) {
        period = name;
        name = wl_skip_blanks(name + digits);
    }
    const char *end = name + strcspn(name, " \t");
    if (end - name < 2 || end[-1] != ':')
        return FALSE;
    g_string_append_len(g_string_truncate(reading->key, 0), name, end - 1 - name);
    if (!wl_perf_names_tracepoint(reading->key->str))
        return read_sample(reading, head, period, end);
    wl_perf_shorten_name(reading->key);
    return wl_text_add_event(reading, head, reading->key->str, wl_skip_blanks(end), 0);
}
