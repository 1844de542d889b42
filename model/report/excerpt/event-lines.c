#include "report/excerpt/event-lines.h"

#include "base/text.h"

static void pad_to(GString *out, gsize length)
{
    while (out->len < length)
        g_string_append_c(out, ' ');
}

/* Further lines of an event are indented, so that no text can pass for an event. */
static void append_text(GString *out, const WlEventLine *line)
{
    const WlEvent *event = &line->event;
    if (*line->buffer)
        g_string_append(g_string_append(out, line->buffer), ": ");
    pad_to(out, out->len + 16 - MIN(strlen(line->task), 16));
    g_string_append_c(g_string_append(out, line->task), '-');
    gsize column = out->len + 7;
    wl_append_number(out, event->pid);
    pad_to(out, column);
    g_string_append(out, " [");
    wl_append_padded(out, event->cpu, 3, '0');
    g_string_append(out, "] ");
    if (!(event->flags & WL_FLAG_ABSENT))
        g_string_append_c(g_string_append(out, wl_event_flags_text(event).text), ' ');
    /* An added trace may be shifted to before zero. */
    if (event->time < 0)
        g_string_append_c(out, '-');
    wl_append_padded(out, ABS(event->time) / WL_SECOND, event->time < 0 ? 0 : 5, ' ');
    g_string_append_c(out, '.');
    wl_append_padded(out, ABS(event->time) % WL_SECOND, 9, '0');
    g_string_append(out, ": ");
    column = out->len + 22;
    g_string_append(g_string_append(out, event->type->name), ": ");
    pad_to(out, column);
    const char *text = line->text;
    for (const char *end; (end = strchr(text, '\n')); text = end + 1 + (end[1] == '\t'))
        g_string_append(g_string_append_len(out, text, end - text), "\n\t");
    g_string_append_c(g_string_append(out, text), '\n');
}

static void append_csv(GString *out, const WlEventLine *line)
{
    const gint64 numbers[] = {line->event.time, line->event.cpu, line->event.pid};
    const WlLabel flags = wl_event_flags_text(&line->event);
    const char *texts[] = {line->task, flags.text, line->buffer, line->event.type->name,
                           line->text};
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++) {
        wl_append_number(out, numbers[i]);
        g_string_append_c(out, ',');
    }
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        wl_append_csv_cell(out, texts[i]);
        g_string_append_c(out, i + 1 < G_N_ELEMENTS(texts) ? ',' : '\n');
    }
}

void wl_json_event_fields(WlJson *json, const char *key, const WlEvent *event)
{
    g_autoptr(GString) value = g_string_new(NULL);
    wl_json_begin_object(json, key);
    for (guint i = 0; i < event->type->fields->len; i++) {
        const WlField *field = &g_array_index(event->type->fields, WlField, i);
        gsize size;
        wl_event_append_field(event, field, g_string_truncate(value, 0));
        if (!wl_event_bytes(event, field, &size))
            wl_json_null(json, field->name);
        else if (wl_field_is_text(field) || field->kind == WL_FIELD_POINTER)
            wl_json_text(json, field->name, value->str);
        else
            wl_json_literal(json, field->name, value->str);
    }
    wl_json_end(json);
}

/* Threads write lines apart from each other, so each line is a document of its own. */
static void append_json(GString *out, const WlEventLine *line)
{
    const WlEvent *event = &line->event;
    WlJson *json = &(WlJson){.out = out};
    g_string_append_c(out, '\n');
    wl_json_begin_object(json, NULL);
    wl_json_number(json, "time_ns", event->time);
    wl_json_number(json, "cpu", event->cpu);
    wl_json_number(json, "pid", event->pid);
    wl_json_text(json, "task", line->task);
    wl_json_text(json, "flags", wl_event_flags_text(event).text);
    wl_json_text(json, "buffer", line->buffer);
    wl_json_text(json, "system", event->type->system);
    wl_json_text(json, "event", event->type->name);
    wl_json_text(json, "text", line->text);
    wl_json_event_fields(json, "fields", event);
    wl_json_end(json);
}

const WlLineFormat *wl_line_format_find(const char *name)
{
    static const WlLineFormat formats[] = {
        {"text", "", "", "", append_text},
        {"csv", "time_ns,cpu,pid,task,flags,buffer,event,text\n", "", "", append_csv},
        {"json", "{\"events\": [", ",", "\n]}\n", append_json},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_str_equal(name, formats[i].name))
            return &formats[i];
    return NULL;
}

gboolean wl_event_line_read(WlEventLine *line, const WlTrace *trace, WlDecoder *decoder,
                            WlEventRef ref)
{
    gboolean intact = wl_decoder_read(decoder, ref, &line->event);
    const WlTask *task =
        wl_trace_task_at(trace, line->event.pid, line->event.cpu, line->event.time);
    line->task = task ? wl_trace_task_name_at(trace, task, line->event.time) : "<...>";
    line->buffer = ref.stream->buffer;
    line->text = wl_decoder_text(decoder, &line->event);
    return intact;
}
