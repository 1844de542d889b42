#include "labels.h"

WlLabel wl_duration_label(const WlTrace *trace, WlTime duration, int digits)
{
    return trace->timeless ? (WlLabel){""} : wl_format_duration_digits(duration, digits);
}

WlLabel wl_time_label(const WlTrace *trace, WlTime time)
{
    WlLabel label;
    if (trace->timeless)
        g_snprintf(label.text, sizeof label.text, "%" G_GINT64_FORMAT, time);
    else
        g_snprintf(label.text, sizeof label.text, "%s s", wl_format_seconds(time, 9).text);
    return label;
}

WlLabel wl_offset_label(WlTime offset)
{
    WlLabel label;
    g_snprintf(label.text, sizeof label.text, "%s%s", offset < 0 ? "−" : "+",
               wl_format_duration_exact(ABS(offset)).text);
    return label;
}

char *wl_task_detail(const WlTask *task)
{
    WlLabel priority = wl_format_priority(task->priority);
    return g_strdup_printf("%d%s%s", task->pid, *priority.text ? " · " : "", priority.text);
}
