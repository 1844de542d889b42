/* From a line's head and body to an event. */
#include "readers/text/reading.h"
#include "readers/text/scan.h"

static void note_task(WlTextReading *reading, const WlLineHead *head)
{
    if (head->pid <= 0 || head->name_length == 0)
        return;
    guint hash = head->process;
    for (gsize i = 0; i < head->name_length; i++)
        hash = hash * 31 + (guint8)head->name[i];
    guint slot = head->pid % WL_RECENT_NAMES;
    if (reading->recent_names[slot].pid == head->pid && reading->recent_names[slot].hash == hash)
        return;
    reading->recent_names[slot].pid = head->pid;
    reading->recent_names[slot].hash = hash;
    wl_trace_note_process(reading->builder->trace, head->pid, head->process);
    /* These stand for a name that is not known: "<...>", "<7950>", and perf's ":7950". */
    gsize digits = strspn(head->name + 1, "0123456789.");
    if (!(*head->name == '<' && digits + 2 == head->name_length) &&
        !(*head->name == ':' && digits + 1 == head->name_length))
        wl_builder_name_task(reading->builder, head->pid, head->name, head->name_length);
}

WlQueue *wl_text_queue(WlTextReading *reading, const WlLineHead *head)
{
    const char *buffer = reading->keeps_buffer ? reading->buffer->str : reading->top_buffer;
    if (head->buffer)
        buffer = g_string_append_len(g_string_truncate(reading->buffer, 0), head->buffer,
                                     (gssize)head->buffer_length)
                     ->str;
    reading->keeps_buffer = FALSE;
    return wl_spool_queue(reading->spool, buffer, head->cpu == WL_NO_CPU_COLUMN ? 0 : head->cpu);
}

static WlTime time_of(WlTextReading *reading, const WlLineHead *head)
{
    if (head->counts_ticks || head->time == WL_NO_TIME)
        reading->builder->trace->timeless = TRUE;
    if (head->time == WL_NO_TIME)
        return (WlTime)reading->n_without_time++;
    /* systrace ends with a line by "dummy-0000" at time 0.0. */
    if (head->time == 0 && head->pid == 0 && head->name && wl_starts_with(head->name, "dummy-"))
        return reading->last_time;
    return MIN(head->time + reading->shift, WL_TIME_MAX);
}

void wl_text_add_record(WlTextReading *reading, WlQueue *queue, const WlLineHead *head,
                        WlEvent *event, const char *text, gsize length)
{
    /* The header counts what all CPUs overwrote, without saying which. */
    if (reading->has_wrapped && wl_queue_is_empty(queue)) {
        wl_queue_add_loss(queue, reading->overwritten);
        reading->overwritten = 0;
    }
    event->pid = head->pid;
    event->flags = head->flags;
    event->preempt_count = head->preempt_count;
    event->time = reading->last_time = time_of(reading, head);
    wl_spool_add(reading->spool, queue, event, text, length);
    note_task(reading, head);
    reading->open_line = reading->lines.number;
    reading->last_queue = queue;
    reading->n_events++;
    reading->n_without_cpu += head->cpu == WL_NO_CPU_COLUMN;
    reading->extent.from = MIN(reading->extent.from, event->time);
    reading->extent.to = MAX(reading->extent.to, event->time);
}

gboolean wl_text_add_event(WlTextReading *reading, const WlLineHead *head, const char *key,
                           const char *text, gsize skip)
{
    WlQueue *queue = wl_text_queue(reading, head);
    if (!queue)
        return FALSE;
    WlEvent event = {0};
    reading->open_type = wl_catalog_read(reading->catalog, key, text, skip, &event);
    if (reading->open_type)
        wl_text_add_record(reading, queue, head, &event, text, strlen(text));
    /* The last line is often cut, and nothing that follows depends on it. */
    else if (!reading->lines.is_unterminated)
        wl_queue_add_hole(queue);
    return reading->open_type != NULL;
}

static const char *skip_name(const char *at)
{
    while (g_ascii_isalnum(*at) || *at == '_' || *at == '.' || *at == '-')
        at++;
    return at;
}

static const char *make_key(WlTextReading *reading, const char *prefix, const char *start,
                            const char *end)
{
    gsize length = strlen(prefix);
    char *key = g_string_set_size(reading->key, length + (end - start))->str;
    memcpy(mempcpy(key, prefix, length), start, end - start);
    return key;
}

static gboolean add_stack(WlTextReading *reading, const WlLineHead *head, const char *key,
                          const char *text)
{
    /* trace-cmd -N puts the first frame on the event's own line. */
    gboolean has_frame = wl_starts_with(text, "=>");
    return wl_text_add_event(reading, head, key, has_frame ? "" : text, 0) &&
           (!has_frame || wl_text_read_continuation(reading, text));
}

static gboolean read_named(WlTextReading *reading, const WlLineHead *head, const char *body,
                           const char *colon)
{
    const char *key = make_key(reading, "", body, colon), *text = wl_skip_blanks(colon + 1);
    switch (*key) {
    case 't':
    case '0':
        /* A marker goes by the function that wrote it, which old kernels cannot name. */
        if (g_str_equal(key, "tracing_mark_write") || g_str_equal(key, "0") ||
            wl_starts_with(key, "tracing_mark_write."))
            return wl_text_add_event(reading, head, "print", body, 0);
        break;
    case 'f':
        if ((wl_starts_with(key, "funcgraph_") || wl_starts_with(key, "fgraph_")) &&
            strchr(text, '|'))
            return wl_graph_read_body(reading, head, text);
        break;
    case 'k':
    case 'u':
        if (g_str_equal(key, "kernel_stack") || g_str_equal(key, "user_stack"))
            return add_stack(reading, head, key, text);
        break;
    default:
        break;
    }
    return wl_text_add_event(reading, head, key, text, 0);
}

/* The tracers' own events, which the kernel prints without a name. */
static const char *recognise_tracer_event(const char *body)
{
    if (wl_starts_with(body, "<stack trace>"))
        return "kernel_stack";
    if (wl_starts_with(body, "<user stack trace>"))
        return "user_stack";
    if (*body == '#')
        return strstr(body, " timer_latency ") ? "timerlat"
               : strstr(body, " inner/outer")  ? "hwlat"
                                               : NULL;
    const char *after = body + strspn(body, "0123456789");
    if (after > body && *after == ':' && strchr(after, '['))
        return strstr(after, " ==> [") ? "context_switch" : strstr(after, " + [") ? "wakeup" : NULL;
    if (after > body && *after == ',' && wl_is_digit(after[1]))
        return "blktrace";
    if (after > body && *after == ' ' && !after[strspn(after, "0123456789. ")])
        return "osnoise";
    return NULL;
}

/* "vfs_read <-ksys_read", or either name with an offset, module, address or arguments. */
static gboolean is_function(const WlTextReading *reading, const char *body, const char *after_name)
{
    if (after_name == body)
        return FALSE;
    if (strstr(after_name, " <-"))
        return TRUE;
    /* A word by itself may be all that a cut left of any event. */
    return !reading->lines.is_unterminated &&
           (!*after_name || *after_name == '+' || *after_name == '(' ||
            wl_starts_with(after_name, " [") || wl_starts_with(after_name, " <"));
}

/* Returns FALSE, and leaves `*result` alone, unless the body says which event it is. */
static gboolean read_typed(WlTextReading *reading, const WlLineHead *head, const char *body,
                           gboolean *result)
{
    const char *end = skip_name(body), *key;
    if (!g_ascii_isalpha(*body) && (key = recognise_tracer_event(body))) {
        *result = wl_text_add_event(reading, head, key, body, 0);
    } else if (end > body && *end == ':' && (!end[1] || wl_is_blank(end[1]))) {
        *result = read_named(reading, head, body, end);
    } else if (wl_starts_with(body, "sys_") && *end == '(' &&
               (g_str_has_suffix(end, ")") || !strstr(end, " <-"))) {
        key = make_key(reading, "sys_enter_", body + 4, end);
        *result = wl_text_add_event(reading, head, key, body, end + 1 - body);
    } else if (wl_starts_with(body, "sys_") && wl_starts_with(end, " -> ")) {
        key = make_key(reading, "sys_exit_", body + 4, end);
        *result = wl_text_add_event(reading, head, key, body, end + 4 - body);
    } else {
        return FALSE;
    }
    return TRUE;
}

gboolean wl_text_read_ftrace_body(WlTextReading *reading, const WlLineHead *head)
{
    const char *body = wl_skip_blanks(head->body);
    /* trace-cmd --ts-diff */
    if (wl_starts_with(body, "(+") && strchr(body, ')'))
        body = wl_skip_blanks(strchr(body, ')') + 1);
    gboolean result;
    if (read_typed(reading, head, body, &result))
        return result;
    /* A message from code whose name has an offset or a module: "probe+0x1c/0x40 [ext4]: text" */
    const char *end = skip_name(body), *colon = strstr(end, ": ");
    if (end > body && colon && (*end == '+' || colon[-1] == ']' || colon[-1] == '>'))
        return wl_text_add_event(reading, head, "print", body, 0);
    return is_function(reading, body, end) && wl_text_add_event(reading, head, "function", body, 0);
}

gboolean wl_text_read_graph_comment(WlTextReading *reading, const WlLineHead *head)
{
    gboolean result;
    if (read_typed(reading, head, head->body, &result))
        return result;
    return wl_text_add_event(reading, head, "ftrace:print", head->body, 0);
}
