#include "readers/text/graph-line.h"

#include "base/limits.h"
#include "readers/text/scan.h"

#define MAX_TASK_COLUMN 40

static gboolean end_column(WlGraphLine *line, const char *at, char separator)
{
    at = wl_skip_blanks(at);
    if (*at != separator)
        return FALSE;
    line->head.body = at + 1;
    line->n_columns++;
    return TRUE;
}

gboolean wl_graph_parse_task(const char *start, const char *end, WlLineHead *head)
{
    const char *dash = memrchr(start, '-', end - start), *at = dash ? dash + 1 : NULL;
    guint64 pid;
    if (!dash || !wl_take_decimal(&at, &pid) || pid > WL_MAX_PID || wl_skip_blanks(at) != end)
        return FALSE;
    head->pid = (int)pid;
    head->name = start;
    head->name_length = dash - start;
    return TRUE;
}

static void parse_times(WlGraphLine *line)
{
    WlTime time;
    const char *at = wl_skip_blanks(line->head.body);
    if (wl_take_time(&at, WL_SECOND, &time) && end_column(line, at, '|'))
        line->head.time = time;
    /* The latency tracers count from their start. Unlike a duration, more columns follow. */
    at = wl_skip_blanks(line->head.body);
    if (wl_take_time(&at, WL_MICROSECOND, &time) && wl_take(&at, " us |") && strchr(at, '|') &&
        end_column(line, at - 1, '|') && line->head.time == WL_NO_TIME)
        line->head.time = time;
}

void wl_graph_parse_duration(WlGraphLine *line)
{
    WlTime duration;
    const char *at = wl_skip_blanks(line->head.body);
    if (wl_is_one_of(*at, "+!#*@$"))
        at = wl_skip_blanks(at + 1);
    if (!wl_take_time(&at, WL_MICROSECOND, &duration))
        end_column(line, at, '|');
    else if (wl_take(&at, " us") && end_column(line, at, '|'))
        line->duration = duration;

    at = wl_skip_blanks(line->head.body);
    line->depth = MIN(MAX(at - line->head.body - 1, 0) / 2, WL_MAX_NESTING);
    line->head.body = at;
}

void wl_graph_parse_columns(const char *text, WlGraphLine *line)
{
    *line = (WlGraphLine){.duration = WL_NO_TIME};
    WlLineHead *head = &line->head;
    wl_head_init(head);
    head->body = text;
    parse_times(line);

    guint64 cpu;
    const char *at = wl_skip_blanks(head->body);
    if (wl_take_decimal(&at, &cpu) && *at == ')' && end_column(line, at, ')'))
        head->cpu = cpu;
    at = wl_skip_blanks(head->body);
    const char *bar = memchr(at, '|', strnlen(at, MAX_TASK_COLUMN));
    if (bar && *at != '/' && wl_graph_parse_task(at, bar, head))
        end_column(line, bar, '|');
    at = wl_skip_blanks(head->body);
    if (wl_head_take_flags(&at, head) && !end_column(line, at, '|'))
        head->flags = WL_FLAG_ABSENT;
    wl_graph_parse_duration(line);
}

gboolean wl_graph_opens_call(const char *text)
{
    return strstr(text, ") {") || strstr(text, "*/ {");
}

const char *wl_graph_end_of_name(const char *body)
{
    const char *end = body;
    while (g_ascii_isalnum(*end) || *end == '_' || *end == '.')
        end++;
    const char *open = wl_starts_with(end, " [") ? strchr(end, '(') : end;
    if (end == body || !open || *open != '(')
        return NULL;
    return wl_take(&open, "();") || wl_take(&open, "() {") || strstr(open, ");") ||
                   wl_graph_opens_call(open)
               ? end
               : NULL;
}

gboolean wl_graph_recognise(const char *text)
{
    WlGraphLine line;
    wl_graph_parse_columns(text, &line);
    const char *body = line.head.body;
    return line.n_columns > 0 &&
           (wl_graph_end_of_name(body) || (*body == '}' && line.n_columns > 1));
}
