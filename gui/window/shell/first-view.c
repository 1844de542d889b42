/* The document of what has been loaded, showing the tasks and times that were asked for. */
#include <glib/gi18n.h>

#include "kernel/tracers.h"
#include "shell/opening.h"

/* How much --at shows. */
#define VIEW_AT (20 * WL_MILLISECOND)

static void complain(char **complaint, char *text)
{
    g_free(*complaint);
    *complaint = text;
}

/* A name may itself hold a comma. */
static void find_named_tasks(const WlTrace *trace, const char *list, GArray *tasks,
                             char **complaint)
{
    if (wl_trace_find_tasks(trace, list, tasks, NULL))
        return;
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (GStrv name = names; *name; name++) {
        g_autoptr(GError) error = NULL;
        if (!wl_trace_find_tasks(trace, *name, tasks, &error))
            complain(complaint, g_strdup(error->message));
    }
}

static void find_numbered_tasks(const WlTrace *trace, WlPidRange pids, GArray *tasks,
                                char **complaint)
{
    guint before = tasks->len;
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++)
        if (wl_trace_task(trace, id)->pid >= pids.first &&
            wl_trace_task(trace, id)->pid <= pids.last)
            g_array_append_val(tasks, id);
    if (tasks->len == before && pids.first == pids.last)
        complain(complaint, g_strdup_printf(_("No task has the id %d"), pids.first));
    else if (tasks->len == before)
        complain(complaint,
                 g_strdup_printf(_("No task has an id from %d to %d"), pids.first, pids.last));
}

/* Fails if they lie outside the trace. */
static gboolean go_to_times(WlDocument *document, const WlOpening *opening)
{
    const WlTrace *trace = opening->trace;
    WlRange part = {MAX(opening->part.from, trace->start), MIN(opening->part.to, trace->end)};
    if (part.from > part.to)
        return FALSE;
    if (opening->part.from != WL_NO_TIME || opening->part.to != WL_TIME_MAX) {
        wl_document_set_view(document, part);
        wl_document_keep_view(document);
    }
    if (opening->at < trace->start || opening->at > trace->end)
        return opening->at == WL_NO_TIME;
    wl_document_set_view(document, (WlRange){opening->at - VIEW_AT / 2, opening->at + VIEW_AT / 2});
    wl_document_select_event_near(document, opening->at, -1);
    return TRUE;
}

static void frame_worst_case(WlDocument *document)
{
    const WlTrace *trace = wl_document_trace(document);
    const WlPoint *worst = wl_worst_case(trace);
    if (!worst || wl_document_has_chosen_view(document))
        return;
    if (worst->task != WL_NO_TASK && !wl_trace_task(trace, worst->task)->is_idle)
        wl_document_show_task(document, worst->task);
    wl_document_set_view(document,
                         wl_view_frame(trace, (WlRange){worst->time, worst->time + worst->value}));
}

WlDocument *wl_opening_make_document(const WlOpening *opening, char **complaint)
{
    const WlTrace *trace = opening->trace;
    WlDocument *document = wl_document_new(wl_scene_copy(opening->scene));
    for (guint i = 0; opening->cpus && i < opening->cpus->len; i++)
        if (g_array_index(opening->cpus, guint32, i) >= trace->n_cpus)
            complain(complaint, g_strdup_printf(_("There is no CPU %u"),
                                                g_array_index(opening->cpus, guint32, i)));

    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (GStrv list = opening->tasks; list && *list; list++)
        find_named_tasks(trace, *list, tasks, complaint);
    for (guint i = 0; opening->pids && i < opening->pids->len; i++)
        find_numbered_tasks(trace, g_array_index(opening->pids, WlPidRange, i), tasks, complaint);
    wl_document_show_tasks(document, tasks);
    if (wl_document_message(document))
        complain(complaint, g_strdup(wl_document_message(document)));

    const WlSession *session = opening->session;
    if (session && wl_session_fits(session, trace)) {
        if (session->view.from != WL_NO_TIME)
            wl_document_keep_view(document);
        if (session->cursor >= trace->start && session->cursor <= trace->end)
            wl_document_select_event_near(document, session->cursor, -1);
    }
    if (!go_to_times(document, opening))
        complain(complaint, g_strdup_printf(_("The trace runs from %s to %s s"),
                                            wl_format_seconds(trace->start, 6).text,
                                            wl_format_seconds(trace->end, 6).text));
    frame_worst_case(document);
    if (opening->focus)
        wl_document_go_to_incident(document, opening->focus);
    else if (opening->pool || !wl_trace_may_have_incidents(trace))
        wl_document_show_activity(document);
    return document;
}
