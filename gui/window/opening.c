#include "opening.h"

#include <glib/gi18n.h>

#include "readers/load.h"

/* How much --at shows. */
#define VIEW_AT (20 * WL_MILLISECOND)

WlOpening *wl_opening_new(const char *path)
{
    WlOpening *opening = g_new0(WlOpening, 1);
    opening->path = g_strdup(path);
    opening->at = WL_NO_TIME;
    return opening;
}

void wl_opening_free(WlOpening *opening)
{
    g_free(opening->path);
    g_strfreev(opening->tasks);
    g_clear_pointer(&opening->cpus, g_array_unref);
    g_clear_pointer(&opening->trace, wl_trace_unref);
    g_clear_error(&opening->error);
    g_free(opening);
}

void wl_opening_load(WlOpening *opening, WlJob *job)
{
    opening->trace = wl_trace_load(opening->path, job, &opening->error);
    wl_job_begin_stage(job, 1, 1);
    if (opening->trace && wl_job_advance(job, 0))
        wl_document_prepare(opening->trace);
}

static void complain(char **complaint, char *text)
{
    g_free(*complaint);
    *complaint = text;
}

WlDocument *wl_opening_make_document(const WlOpening *opening, char **complaint)
{
    const WlTrace *trace = opening->trace;
    WlDocument *document = wl_document_new(trace, opening->cpus);
    for (guint i = 0; opening->cpus && i < opening->cpus->len; i++)
        if (g_array_index(opening->cpus, guint32, i) >= trace->n_cpus)
            complain(complaint, g_strdup_printf(_("There is no CPU %u"),
                                                g_array_index(opening->cpus, guint32, i)));

    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (GStrv name = opening->tasks; name && *name; name++) {
        g_autoptr(GError) error = NULL;
        if (!wl_trace_find_tasks(trace, *name, tasks, &error))
            complain(complaint, g_strdup(error->message));
    }
    for (guint i = 0; i < tasks->len; i++)
        wl_document_show_task(document, g_array_index(tasks, guint32, i));

    if (opening->at >= trace->start && opening->at <= trace->end) {
        wl_document_set_view(document,
                             (WlRange){opening->at - VIEW_AT / 2, opening->at + VIEW_AT / 2});
        wl_document_select_event_near(document, opening->at, -1);
    } else if (opening->at != WL_NO_TIME) {
        complain(complaint, g_strdup_printf(_("The trace runs from %s to %s s"),
                                            wl_format_seconds(trace->start, 6).text,
                                            wl_format_seconds(trace->end, 6).text));
    }
    return document;
}
