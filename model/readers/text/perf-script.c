/* What `perf script` prints after a line's time: "[PERIOD] EVENT: TEXT", or a record of its own. */
#include "readers/perf/names.h"
#include "readers/text/reading.h"
#include "readers/text/scan.h"

static gboolean read_loss(WlTextReading *reading, const WlLineHead *head, const char *text)
{
    guint64 count = 0;
    if (wl_take(&text, " lost "))
        wl_take_decimal(&text, &count);
    WlQueue *queue = wl_text_queue(reading, head);
    if (queue)
        wl_queue_add_loss(queue, count);
    return TRUE;
}

/* "_CPU_WIDE OUT preempt  next pid/tid: 12/13", or just "OUT" or "IN" */
static gboolean read_switch(WlTextReading *reading, const WlLineHead *head, const char *text,
                            gboolean is_exit)
{
    gboolean is_cpu_wide = wl_take(&text, "_CPU_WIDE");
    const char *slash = is_cpu_wide ? strrchr(text, '/') : NULL;
    WlPerfSwitchKind kind = is_exit                   ? WL_PERF_SWITCH_EXIT
                            : !strstr(text, " OUT")   ? WL_PERF_SWITCH_IN
                            : strstr(text, "preempt") ? WL_PERF_SWITCH_PREEMPTED
                                                      : WL_PERF_SWITCH_OUT;
    WlPerfSwitchRecord told = {kind, head->cpu, head->pid, is_cpu_wide,
                               slash ? g_ascii_strtoll(slash + 1, NULL, 10) : 0};
    WlPerfSwitch fields;
    if (!wl_perf_switches_take(&reading->switches, told, &fields))
        return TRUE;
    g_string_printf(reading->text,
                    "prev_pid=%" G_GINT64_FORMAT " prev_state=%s ==> next_pid=%" G_GINT64_FORMAT,
                    fields.prev_pid, fields.prev_state, fields.next_pid);
    return wl_text_add_event(reading, head, "sched:sched_switch", reading->text->str, 0);
}

/* It ends in "next_pid=12 next_prio=120", or with perf's plugin in "name:12 [120]". */
static void note_tracepoint(WlTextReading *reading, const WlLineHead *head, const char *text)
{
    const char *pid = g_strrstr(text, " next_pid=");
    pid = pid ? strchr(pid, '=') : strrchr(text, ':');
    if (pid)
        wl_perf_switches_note_tracepoint(&reading->switches, head->cpu,
                                         g_ascii_strtoll(pid + 1, NULL, 10));
}

static gboolean read_sample(WlTextReading *reading, const WlLineHead *head, const char *period,
                            const char *rest)
{
    wl_perf_shorten_name(reading->key);
    WlLineHead placed = *head;
    if (head->time == WL_NO_TIME)
        g_string_assign(reading->key, WL_PERF_OFF_CPU_EVENT);
    if (g_str_equal(reading->key->str, WL_PERF_OFF_CPU_EVENT)) {
        placed.buffer = WL_PERF_OFF_CPU_BUFFER;
        placed.buffer_length = strlen(placed.buffer);
        placed.time = head->time == WL_NO_TIME ? reading->extent.to : head->time;
    }
    g_string_prepend(reading->key, "perf:");
    g_string_truncate(reading->text, 0);
    if (period)
        g_string_append_len(g_string_append(reading->text, "period="), period,
                            (gssize)strspn(period, "0123456789"));
    if (!wl_text_add_event(reading, &placed, reading->key->str, reading->text->str, 0))
        return FALSE;
    wl_text_read_perf_frame(reading, rest);
    return TRUE;
}

gboolean wl_text_read_perf_body(WlTextReading *reading, const WlLineHead *head)
{
    const char *name = head->body, *period = NULL;
    if (head->time != WL_NO_TIME && wl_take(&name, "PERF_RECORD_")) {
        if (wl_take(&name, "SWITCH") || g_str_has_prefix(name, "EXIT("))
            return read_switch(reading, head, name, *name == 'E');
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
    if (head->time == WL_NO_TIME)
        return FALSE;
    wl_perf_shorten_name(reading->key);
    if (g_str_equal(reading->key->str, "sched:sched_switch"))
        note_tracepoint(reading, head, end);
    return wl_text_add_event(reading, head, reading->key->str, wl_skip_blanks(end), 0);
}
