#include "readers/text/reader.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/limits.h"
#include "readers/text/dialect.h"
#include "readers/text/scan.h"

/* How far a line may be out of order: between one and two times this many bytes. */
#define ROUND_SIZE WL_LIMIT(1 << 20, 1024)
#define MAX_QUOTED 100

static gboolean read_script_line(WlTextReading *reading, const WlLineHead *head)
{
    return wl_text_add_event(reading, head, "script:print", head->body, 0);
}

static const struct {
    const char *format;
    gboolean (*parse_head)(const char *line, WlLineHead *head);
    gboolean (*read_body)(WlTextReading *reading, const WlLineHead *head);
} dialects[WL_N_DIALECTS] = {
    [WL_DIALECT_FTRACE] = {"ftrace text", wl_head_parse_ftrace, wl_text_read_ftrace_body},
    [WL_DIALECT_PERF] = {"perf script", wl_head_parse_perf, wl_text_read_perf_body},
    [WL_DIALECT_SCRIPT] = {"script lines", wl_head_parse_script, read_script_line},
};

static gboolean read_line(WlTextReading *reading, const char *line)
{
    if (reading->lines.is_too_long)
        return FALSE;
    if (*line == '\t' && reading->dialect == WL_DIALECT_PERF &&
        wl_text_read_continuation(reading, line))
        return TRUE;
    /* In a graph, most lines are calls, so the other layouts are not tried first. */
    if (reading->is_graph && wl_graph_read_call(reading, line))
        return TRUE;
    WlLineHead head;
    if (dialects[reading->dialect].parse_head(line, &head)) {
        reading->is_log |= reading->lines.is_logged;
        reading->open_type = NULL;
        return dialects[reading->dialect].read_body(reading, &head);
    }
    return wl_text_read_note(reading, line) ||
           (reading->dialect == WL_DIALECT_FTRACE && wl_graph_read_line(reading, line)) ||
           wl_text_read_continuation(reading, line);
}

static gboolean looks_like_part_of_an_event(const char *line)
{
    for (const char *dot = strchr(line, '.'); dot; dot = strchr(dot + 1, '.'))
        if (strspn(dot + 1, "0123456789") >= 6 && dot[1 + strspn(dot + 1, "0123456789")] == ':')
            return TRUE;
    return strstr(line, "prio=") || strstr(line, "target_cpu=") || strstr(line, "us : ");
}

static gboolean looks_like_a_prompt(const char *line)
{
    gsize length = strcspn(line, "$#%>");
    return g_str_has_prefix(line, "^C") ||
           (line[length] && (!line[length + 1] || line[length + 1] == ' ') &&
            (length == 0 || strcspn(line, "@:") < length || g_str_has_prefix(line, "bash-")));
}

/* A title, a prompt and the rest of a kernel log are around the trace, not damage to it. */
static gboolean is_surrounding(const WlTextReading *reading, gboolean has_begun, const char *line)
{
    has_begun |= reading->tracer && reading->n_events == 0;
    return !looks_like_part_of_an_event(line) &&
           (!has_begun || reading->is_log || reading->lines.is_logged || looks_like_a_prompt(line));
}

/* systrace keeps the output of ps, whose first columns are the user, the process and its parent. */
static void note_kernel_thread(WlTrace *trace, const char *line)
{
    const char *parent;
    if (!g_str_has_prefix(line, "root "))
        return;
    guint64 pid = g_ascii_strtoull(line + strlen("root "), (char **)&parent, 10);
    if (pid <= G_MAXINT && g_str_has_prefix(wl_skip_blanks(parent), "2 ") && strchr(parent, '['))
        g_hash_table_add(trace->kernel_threads, GINT_TO_POINTER(pid));
}

static void read_lines(WlTextReading *reading)
{
    WlRejects *rejects = &reading->rejects;
    WlLines *lines = &reading->lines;
    guint64 reported = 0, block = 0, events_before_block = 0;
    for (const char *line; (line = wl_lines_next(lines));) {
        if (lines->block != block) {
            block = lines->block;
            events_before_block = reading->n_events;
        }
        gboolean was_read = read_line(reading, line);
        if (!was_read && lines->page)
            note_kernel_thread(reading->builder->trace, line);
        if (!was_read && !is_surrounding(reading, reading->n_events > events_before_block, line)) {
            reading->open_type = NULL;
            rejects->too_long += lines->is_too_long;
            if (rejects->count++ == 0) {
                rejects->first_number = lines->number;
                rejects->first = g_strndup(wl_skip_blanks(line), MAX_QUOTED);
            }
        }
        rejects->ends_in_prompt = lines->is_unterminated && !was_read && looks_like_a_prompt(line);
        if (lines->offset != reported) {
            if (!wl_job_advance(reading->builder->job, lines->offset - reported) ||
                wl_spool_has_failed(reading->spool))
                return;
            reported = lines->offset;
        }
    }
}

static WlTextReading *start_reading(WlBuilder *builder, const WlFile *file, WlDialect dialect)
{
    WlTextReading *reading = g_new0(WlTextReading, 1);
    reading->builder = builder;
    reading->spool = wl_spool_new(builder, ROUND_SIZE);
    reading->catalog = wl_catalog_new(reading->spool);
    reading->graph = wl_graph_new();
    wl_lines_init(&reading->lines, file);
    reading->dialect = dialect;
    reading->top_buffer = "";
    reading->key = g_string_new(NULL);
    reading->text = g_string_new(NULL);
    reading->buffer = g_string_new(NULL);
    reading->extent = (WlRange){WL_TIME_MAX, 0};
    wl_job_begin_stage(builder->job, WL_READING_SHARE, file->size);
    return reading;
}

static void free_reading(WlTextReading *reading)
{
    g_free(reading->rejects.first);
    g_free(reading->tracer);
    g_free(reading->worst_case);
    g_free(reading->worst_task);
    wl_perf_switches_clear(&reading->switches);
    g_string_free(reading->key, TRUE);
    g_string_free(reading->text, TRUE);
    g_string_free(reading->buffer, TRUE);
    wl_lines_clear(&reading->lines);
    wl_graph_free(reading->graph);
    wl_catalog_free(reading->catalog);
    wl_spool_free(reading->spool);
    g_free(reading);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlTextReading, free_reading)

static gboolean read_all(WlTextReading *reading, GError **error)
{
    read_lines(reading);
    wl_text_warn(reading);
    return wl_spool_finish(reading->spool, error);
}

gboolean wl_text_read(WlBuilder *builder, const WlFile *file, GError **error)
{
    WlDialect dialect;
    gboolean is_trace = wl_dialect_find(file, &dialect);
    if (!is_trace && file->size > WL_MAX_PREAMBLE_SIZE)
        return wl_fail(
            error, WL_ERROR_NOT_A_TRACE,
            _("This is not a trace that Wakeline can read: its first %u MiB hold no event"),
            WL_MAX_PREAMBLE_SIZE >> 20);
    if (!is_trace)
        return wl_fail(error, WL_ERROR_NOT_A_TRACE,
                       _("This is not a trace that Wakeline can read; it reads trace.dat, ftrace "
                         "text, perf.data, perf script, Perfetto, Chrome JSON, CTF folders and a "
                         "script’s lines"));
    g_autoptr(WlTextReading) reading = start_reading(builder, file, dialect);
    if (!read_all(reading, error))
        return FALSE;
    if (!builder->trace->format)
        builder->trace->format = g_strdup(dialects[reading->dialect].format);
    wl_text_describe(reading, builder->trace);
    return TRUE;
}

gboolean wl_text_holds_script_lines(const WlFile *file)
{
    WlDialect dialect;
    return wl_dialect_find(file, &dialect) && dialect == WL_DIALECT_SCRIPT;
}

gboolean wl_text_read_overlay(WlBuilder *builder, const WlFile *file, const char *name,
                              GError **error)
{
    static const char *const script_clocks[] = {"mono", "boot", NULL};
    const WlTrace *trace = builder->trace;
    if (trace->timeless)
        return wl_fail(error, WL_ERROR_UNSUPPORTED,
                       _("Its lines cannot be laid over a trace whose times are not nanoseconds"));
    WlRange below = wl_streams_extent(trace->streams);
    g_autoptr(WlTextReading) reading = start_reading(builder, file, WL_DIALECT_SCRIPT);
    reading->top_buffer = name;
    reading->shift = builder->boot_time;
    if (!read_all(reading, error))
        return FALSE;
    if (reading->extent.from > below.to || reading->extent.to < below.from)
        wl_builder_warn(builder, _("The lines do not overlap the trace in time, so they come from "
                                   "another run or another clock."));
    else if (trace->clock && !g_strv_contains(script_clocks, trace->clock))
        wl_builder_warn(builder,
                        _("The trace has the “%s” clock, so the lines may be out of step with it. "
                          "Next time, record with the “mono” clock."),
                        trace->clock);
    return TRUE;
}
