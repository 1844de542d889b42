#include "events/event-cells.h"

#include <glib/gi18n.h>

#include "kernel/spans.h"

#define DEEPEST_INDENT 40
#define LONGEST_TEXT 1000
#define LONGEST_EVENT_NAME 28
#define LONGEST_FILE_NAME 22

const char *wl_event_column_title(WlEventColumn column)
{
    static const char *const titles[] = {N_("Row"),   N_("Time"),    N_("CPU"),
                                         N_("Task"),  N_("PID"),     N_("Flags"),
                                         N_("Event"), N_("Details"), N_("Trace")};
    return _(titles[column]);
}

gboolean wl_event_column_is_number(WlEventColumn column)
{
    return column <= WL_COLUMN_CPU || column == WL_COLUMN_PID;
}

static char *time_text(const WlTrace *trace, WlTime time)
{
    return trace->timeless ? g_strdup_printf("%" G_GINT64_FORMAT, time)
                           : g_strdup(wl_format_seconds(time, 9).text);
}

static char *longest_event_name(const WlTrace *trace)
{
    const char *longest = "";
    for (guint id = 0; id < trace->types->len; id++) {
        const WlEventType *type = wl_trace_type(trace, id);
        if (type->count > 0 && strlen(type->name) > strlen(longest))
            longest = type->name;
    }
    /* The name with most letters need not be the widest. */
    g_autofree char *cut =
        g_utf8_substring(longest, 0, MIN(g_utf8_strlen(longest, -1), LONGEST_EVENT_NAME));
    return g_strconcat(cut, "m", NULL);
}

static char *file_name(const WlTrace *trace, glong most)
{
    g_autofree char *name = g_filename_display_basename(trace->path);
    return g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), most));
}

char *wl_event_column_sample(WlEventColumn column, const WlListingPart *part, guint64 n_rows)
{
    const WlTrace *trace = part->trace;
    switch (column) {
    case WL_COLUMN_ROW:
        return g_strdup(wl_format_count(n_rows).text);
    case WL_COLUMN_TIME:
        return time_text(trace, trace->start + part->offset < 0 ? -MAX(trace->end, -part->offset)
                                                                : trace->end + part->offset);
    case WL_COLUMN_CPU:
        return g_strdup_printf("%u", trace->n_cpus);
    case WL_COLUMN_TASK:
        return g_strdup("00000000000000");
    case WL_COLUMN_PID:
        return g_strdup("0000000");
    case WL_COLUMN_FLAGS:
        return g_strdup("DNH00");
    case WL_COLUMN_EVENT:
        return longest_event_name(trace);
    case WL_COLUMN_TRACE:
        return file_name(trace, LONGEST_FILE_NAME);
    default:
        return g_strdup("");
    }
}

GStrv wl_event_cells(const WlListingPart *part, WlDecoder *decoder, WlEventRef ref, guint64 row)
{
    const WlTrace *trace = part->trace;
    WlEvent event;
    wl_decoder_read(decoder, ref, &event);
    const WlTask *task = wl_trace_task_at(trace, event.pid, event.cpu, event.time);
    const char *text = wl_decoder_text(decoder, &event);

    GStrv cells = g_new0(char *, WL_N_COLUMNS + 1);
    cells[WL_COLUMN_ROW] = g_strdup(wl_format_count(row + 1).text);
    cells[WL_COLUMN_TIME] = time_text(trace, event.time + part->offset);
    cells[WL_COLUMN_CPU] = g_strdup_printf("%d", event.cpu);
    cells[WL_COLUMN_TASK] = g_strdup(task ? wl_trace_task_name_at(trace, task, event.time) : "");
    cells[WL_COLUMN_PID] = task ? g_strdup_printf("%d", event.pid) : g_strdup("");
    cells[WL_COLUMN_FLAGS] = g_strdup(wl_event_flags_text(&event).text);
    cells[WL_COLUMN_EVENT] = g_strdup(event.type->name);
    g_autofree char *line = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), LONGEST_TEXT));
    int indent = CLAMP(wl_call_depth(&event), 0, DEEPEST_INDENT) * 3;
    cells[WL_COLUMN_TEXT] = g_strdup_printf("%*s%s", indent, "", g_strdelimit(line, "\n\t", ' '));
    cells[WL_COLUMN_TRACE] = file_name(trace, LONGEST_TEXT);
    return cells;
}
