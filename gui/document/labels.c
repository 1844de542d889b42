#include "labels.h"

#include <glib/gi18n-lib.h>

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

const char *wl_shown_task(WlNamer *namer, const WlTask *task)
{
    return task->is_idle ? task->name : wl_shown_name(namer, WL_NAME_TASK, task->name);
}

char *wl_shown_task_title(WlNamer *namer, const WlTask *task)
{
    return g_strdup_printf("%s (%d)", wl_shown_task(namer, task), task->pid);
}

char *wl_mark_if_inferred(const WlExplanation *explanation, char *words)
{
    g_autofree char *plain = words;
    return explanation->inferred ? g_strdup_printf(_("%s (inferred)"), plain)
                                 : g_steal_pointer(&plain);
}

char *wl_task_detail(const WlTask *task)
{
    WlLabel priority = wl_format_priority(task->priority);
    return g_strdup_printf("%d%s%s", task->pid, *priority.text ? " · " : "", priority.text);
}
