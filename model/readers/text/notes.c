/* Lines that are about the trace: headers, and word of lost events. */
#include "base/limits.h"
#include "base/text.h"
#include "readers/text/reading.h"
#include "readers/text/scan.h"

static const char *after(const char *line, const char *label)
{
    const char *at = strstr(line, label);
    return at ? at + strlen(label) : NULL;
}

static void keep_text(char **kept, const char *text, const char *terminator)
{
    if (!text || *kept)
        return;
    const char *end = terminator ? strstr(text, terminator) : NULL;
    g_autofree char *copy = g_strndup(text, MIN(end ? (gsize)(end - text) : strlen(text), 200));
    *kept = wl_printable(copy);
}

static void note_cpus(WlTextReading *reading, const char *text)
{
    guint64 count;
    WlTrace *trace = reading->builder->trace;
    if (text && wl_take_decimal(&text, &count) && count <= WL_MAX_CPUS)
        trace->n_cpus = MAX(trace->n_cpus, count);
}

/* "IN BUFFER/WRITTEN" */
static void note_entries(WlTextReading *reading, const char *text)
{
    guint64 kept, written;
    if (!text || !wl_take_decimal(&text, &kept) || !wl_take(&text, "/") ||
        !wl_take_decimal(&text, &written))
        return;
    reading->promised += kept;
    reading->has_wrapped = written > kept;
    reading->overwritten = reading->has_wrapped ? written - kept : 0;
}

static void note_loss(WlTextReading *reading, guint64 cpu, guint64 count)
{
    WlLineHead head = {.cpu = cpu};
    gboolean keeps_buffer = reading->keeps_buffer;
    WlQueue *queue = wl_text_queue(reading, &head);
    reading->keeps_buffer = keeps_buffer;
    if (queue)
        wl_queue_add_loss(queue, count);
}

static void read_header(WlTextReading *reading, const char *line)
{
    guint64 cpu;
    const char *at = line;
    /* Once any ring has wrapped, this precedes the first event of every CPU but the earliest. */
    if (wl_take(&at, "##### CPU ") && wl_take_decimal(&at, &cpu) && wl_take(&at, " buffer started"))
        note_loss(reading, cpu, 0);
    if (reading->dialect == WL_DIALECT_SCRIPT)
        return;
    keep_text(&reading->tracer, after(line, "# tracer: "), NULL);
    keep_text(&reading->worst_case, after(line, "# latency: "), " us");
    keep_text(&reading->worst_task, after(line, "| task: "), " (uid:");
    keep_text(&reading->builder->trace->kernel, after(line, " latency trace v1.1.5 on "), NULL);
    keep_text(&reading->builder->trace->kernel, after(line, "# os release : "), NULL);
    note_cpus(reading, after(line, "#P:"));
    note_cpus(reading, after(line, "# nrcpus avail : "));
    note_entries(reading, after(line, "entries-written: "));
    note_entries(reading, after(line, " us, #"));
}

/* "CPU:1 [LOST 436 EVENTS]" and trace-cmd's "[INSTANCE: ]CPU:1 [436 EVENTS DROPPED]" */
static gboolean read_cpu_loss(WlTextReading *reading, const char *line)
{
    guint64 cpu, count = 0;
    const char *start = strstr(line, "CPU:"), *at = start ? start + 4 : NULL;
    if (!at || !wl_take_decimal(&at, &cpu) || !wl_take(&at, " ["))
        return FALSE;
    wl_take(&at, "LOST ");
    if (wl_take_decimal(&at, &count))
        wl_take_blanks(&at);
    if (!wl_take(&at, "EVENTS"))
        return FALSE;
    reading->keeps_buffer = start - line > 2 && start[-2] == ':';
    if (reading->keeps_buffer)
        g_string_append_len(g_string_truncate(reading->buffer, 0), line, start - 2 - line);
    note_loss(reading, cpu, count);
    return TRUE;
}

/* What bpftrace, BCC, ply and DTrace say. None of it tells when, and most not where. */
static gboolean read_script_loss(WlTextReading *reading, const char *line)
{
    guint64 count;
    if (!(wl_take(&line, "Lost ") || wl_take(&line, "Possibly lost ") || wl_take(&line, "lost ") ||
          wl_take(&line, "dtrace: ")) ||
        !wl_take_decimal(&line, &count) ||
        !(wl_take(&line, " event") || wl_take(&line, " sample") || wl_take(&line, " drop")))
        return FALSE;
    wl_spool_add_holes(reading->spool);
    if (reading->last_queue)
        wl_queue_add_loss(reading->last_queue, count);
    else
        note_loss(reading, 0, count);
    return TRUE;
}

gboolean wl_text_read_note(WlTextReading *reading, const char *line)
{
    line = wl_skip_blanks(line);
    if (*line == '#') {
        read_header(reading, line);
        return TRUE;
    }
    if (reading->dialect == WL_DIALECT_SCRIPT)
        return read_script_loss(reading, line);
    if (g_str_has_prefix(line, "cpus=")) {
        reading->from_trace_cmd = TRUE;
        note_cpus(reading, line + strlen("cpus="));
        return TRUE;
    }
    if (g_str_has_prefix(line, "** ") && strstr(line, " printk messages dropped **")) {
        wl_spool_add_holes(reading->spool);
        reading->n_console_drops += reading->n_events > 0;
        return TRUE;
    }
    /* The last three are lines that function_graph prints around task switches and comments. */
    return read_cpu_loss(reading, line) || !line[strspn(line, "-")] || g_str_equal(line, "*/") ||
           g_str_has_prefix(line, "(Overruns: ");
}
