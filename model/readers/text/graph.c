/*
 * A line of function_graph becomes the events that the kernel made it from: an entry, an exit, or
 * for a leaf both. Their text is that of the binary format, with the line's own comment after it.
 */
#include "base/limits.h"
#include "readers/text/graph-line.h"
#include "readers/text/reading.h"
#include "readers/text/scan.h"

#define NUMBERS_ROOM 80

typedef enum {
    ENTRY,
    BARE_EXIT, /* Without a duration. */
    TIMED_EXIT,
    N_KINDS,
} Kind;

/* All but a timed exit end before `calltime`. */
typedef struct {
    guint32 func;
    gint32 depth;
    guint64 calltime, rettime;
} Record;

struct WlGraph {
    GHashTable *callers; /* By task or CPU: the names of the open calls, as GStrings by depth. */
    GHashTable *pids;    /* By CPU: whom the last banner switched to, plus one. */
    WlEventType *types[N_KINDS];
    GString *text; /* Scratch space, which only grows. */
};

WlGraph *wl_graph_new(void)
{
    WlGraph *graph = g_new0(WlGraph, 1);
    graph->callers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    graph->pids = g_hash_table_new(NULL, NULL);
    graph->text = g_string_new(NULL);
    return graph;
}

void wl_graph_free(WlGraph *graph)
{
    g_hash_table_unref(graph->callers);
    g_hash_table_unref(graph->pids);
    g_string_free(graph->text, TRUE);
    g_free(graph);
}

static void free_name(gpointer name)
{
    if (name)
        g_string_free(name, TRUE);
}

/* The name of the call that is open at the line's depth; empty if none is. */
static GString *open_call(WlGraph *graph, const WlGraphLine *line)
{
    const WlLineHead *head = &line->head;
    gpointer key =
        GINT_TO_POINTER(head->name && head->pid > 0 ? head->pid : -(int)(head->cpu % WL_MAX_CPUS));
    GPtrArray *callers = g_hash_table_lookup(graph->callers, key);
    if (!callers) {
        callers = g_ptr_array_new_with_free_func(free_name);
        g_hash_table_insert(graph->callers, key, callers);
    }
    if (callers->len <= line->depth)
        g_ptr_array_set_size(callers, (int)line->depth + 1);
    if (!callers->pdata[line->depth])
        callers->pdata[line->depth] = g_string_new(NULL);
    return callers->pdata[line->depth];
}

static WlEventType *make_type(Kind kind)
{
    static const WlField fields[] = {
        {"func", WL_FIELD_DYNAMIC_TEXT, .offset = offsetof(Record, func), .size = 4},
        {"depth", WL_FIELD_SIGNED, .offset = offsetof(Record, depth), .size = 4},
        {"calltime", WL_FIELD_UNSIGNED, .offset = offsetof(Record, calltime), .size = 8},
        {"rettime", WL_FIELD_UNSIGNED, .offset = offsetof(Record, rettime), .size = 8}};
    WlEventType *type =
        wl_event_type_new("ftrace", kind == ENTRY ? "funcgraph_entry" : "funcgraph_exit");
    for (guint i = 0; i < (kind == TIMED_EXIT ? 4 : 2); i++) {
        WlField field = fields[i];
        field.name = g_strdup(field.name);
        g_array_append_val(type->fields, field);
    }
    return type;
}

#define PUT(out, literal) ((char *)memcpy(out, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

static inline char *put_number(char *out, guint64 value, guint base)
{
    char *end = out + 1;
    for (guint64 rest = value / base; rest > 0; rest /= base)
        end++;
    for (char *at = end; at > out; value /= base)
        *--at = "0123456789abcdef"[value % base];
    return end;
}

/*
 * `remark` may be NULL. Text and record are made by hand, since printf, or a pattern to read the
 * text back, would take longer than all the rest.
 */
static gboolean add_event(WlTextReading *reading, const WlGraphLine *line, gboolean is_exit,
                          const char *name, gsize length, const char *remark)
{
    Kind kind = !is_exit ? ENTRY : line->duration == WL_NO_TIME ? BARE_EXIT : TIMED_EXIT;
    WlEventType **type = &reading->graph->types[kind];
    if (!*type)
        *type = wl_spool_add_type(reading->spool, make_type(kind));
    WlQueue *queue = wl_text_queue(reading, &line->head);
    if (!*type || !queue)
        return FALSE;

    reading->n_too_deep += line->depth == WL_MAX_NESTING;
    gsize room = length + (remark ? strlen(remark) : 0) + NUMBERS_ROOM;
    if (room > reading->graph->text->len)
        g_string_set_size(reading->graph->text, room);
    char *text = reading->graph->text->str;
    char *out = is_exit ? PUT(text, "<-- ") : PUT(text, "--> ");
    guint32 size = kind == TIMED_EXIT ? sizeof(Record) : offsetof(Record, calltime);
    Record record = {.func = MIN(length, G_MAXUINT16) << 16 | (size + (out - text)),
                     .depth = (gint32)line->depth};
    out = mempcpy(out, name, length);
    out = put_number(PUT(out, " ("), line->depth, 10);
    if (kind == TIMED_EXIT) {
        record.rettime = line->head.time == WL_NO_TIME ? line->duration : line->head.time;
        record.calltime = record.rettime - line->duration;
        out = put_number(PUT(out, ") (start: "), record.calltime, 16);
        out = put_number(PUT(out, "  end: "), record.rettime, 16);
    }
    out = remark ? stpcpy(PUT(out, ") "), remark) : PUT(out, ")");

    WlEvent event = {.type = *type, .record = (const guint8 *)&record, .size = size};
    reading->open_type = NULL;
    wl_text_add_record(reading, queue, &line->head, &event, text, out - text);
    return TRUE;
}

/* The comment after a brace begins with the function's name, if it gives that. */
static gboolean read_return(WlTextReading *reading, const WlGraphLine *line)
{
    GString *opened = open_call(reading->graph, line);
    const char *comment = line->head.body[1] ? strstr(line->head.body, "/* ") : NULL;
    gsize length = comment ? strcspn(comment + 3, " =+") : 0;
    gboolean added = length > 0 && comment[3 + length] != '='
                         ? add_event(reading, line, TRUE, comment + 3, length,
                                     strchr(comment, '=') ? comment : NULL)
                         : add_event(reading, line, TRUE, opened->len ? opened->str : "?",
                                     MAX(opened->len, 1), comment);
    g_string_truncate(opened, 0);
    return added;
}

static gboolean read_call(WlTextReading *reading, WlGraphLine *line, const char *end)
{
    const char *rest = end;
    gboolean is_bare = (wl_take(&rest, "();") || wl_take(&rest, "() {")) && !*rest;
    const char *name = line->head.body, *comment = is_bare ? NULL : strstr(end, "/* ");
    if (!add_event(reading, line, FALSE, name, end - name, is_bare ? NULL : end))
        return FALSE;
    if (is_bare ? end[2] != ';' : wl_graph_opens_call(end)) {
        memcpy(g_string_set_size(open_call(reading->graph, line), end - name)->str, name,
               end - name);
        return TRUE;
    }
    if (line->head.time != WL_NO_TIME && line->duration != WL_NO_TIME)
        line->head.time = MIN(line->head.time + line->duration, WL_TIME_MAX);
    if (!add_event(reading, line, TRUE, name, end - name, comment))
        return FALSE;
    wl_queue_mark_estimate(reading->last_queue);
    return TRUE;
}

static gboolean read_calls(WlTextReading *reading, WlGraphLine *line)
{
    if (*line->head.body == '}')
        return read_return(reading, line);
    const char *end = wl_graph_end_of_name(line->head.body);
    return end && read_call(reading, line, end);
}

/* "1)  ping-1556  =>  <idle>-0" */
static gboolean read_banner(WlTextReading *reading, WlGraphLine *line)
{
    const char *arrow = strstr(line->head.body, " => ");
    if (!arrow ||
        !wl_graph_parse_task(wl_skip_blanks(arrow + 3), arrow + strlen(arrow), &line->head))
        return FALSE;
    g_hash_table_insert(reading->graph->pids, GUINT_TO_POINTER(line->head.cpu),
                        GINT_TO_POINTER(line->head.pid + 1));
    wl_builder_name_task(reading->builder, line->head.pid, line->head.name, line->head.name_length);
    return TRUE;
}

static void parse_line(const WlTextReading *reading, const char *text, WlGraphLine *line)
{
    wl_graph_parse_columns(text, line);
    gpointer cpu = GUINT_TO_POINTER(line->head.cpu);
    if (!line->head.name)
        line->head.pid = GPOINTER_TO_INT(g_hash_table_lookup(reading->graph->pids, cpu)) - 1;
}

gboolean wl_graph_read_call(WlTextReading *reading, const char *text)
{
    WlGraphLine line;
    parse_line(reading, text, &line);
    return line.n_columns > 0 && read_calls(reading, &line);
}

gboolean wl_graph_read_line(WlTextReading *reading, const char *text)
{
    WlGraphLine line;
    parse_line(reading, text, &line);
    WlLineHead *head = &line.head;
    if (line.n_columns == 0 && g_strcmp0(reading->tracer, "function_graph") != 0)
        return FALSE;
    reading->is_graph = TRUE;
    if (wl_take(&head->body, "/* ")) {
        g_string_assign(reading->text, head->body);
        if (g_str_has_suffix(head->body, " */"))
            g_string_truncate(reading->text, reading->text->len - 3);
        head->body = wl_skip_blanks(reading->text->str);
        return wl_text_read_graph_comment(reading, head);
    }
    /* Arrows point out an interrupt's handler, which has lines of its own. */
    return read_calls(reading, &line) || strstr(head->body, "=========") ||
           (line.n_columns > 0 && read_banner(reading, &line));
}

gboolean wl_graph_read_body(WlTextReading *reading, const WlLineHead *head, const char *body)
{
    WlGraphLine line = {.head = *head, .duration = WL_NO_TIME};
    line.head.body = body;
    wl_graph_parse_duration(&line);
    return read_calls(reading, &line);
}
