#include "session/processes.h"

#include <glib/gi18n-lib.h>
#include <sched.h>

#include "events/decoder.h"
#include "frame.h"

static guint32 find_root(guint32 *links, guint32 task)
{
    while (links[task] != WL_NO_TASK && links[task] != task)
        task = links[task] = links[links[task]];
    return task;
}

static void link_thread(const WlTrace *trace, const WlEvent *event, guint32 *links)
{
    gint64 pid, flags;
    if (!wl_event_number(event, wl_event_type_find_field(event->type, "pid"), &pid) ||
        !wl_event_number(event, wl_event_type_find_field(event->type, "clone_flags"), &flags) ||
        !(flags & CLONE_THREAD) || pid <= 0 || pid > G_MAXINT || event->pid <= 0)
        return;
    const WlTask *parent = wl_trace_task_at(trace, event->pid, event->cpu, event->time);
    const WlTask *child = wl_trace_task_at(trace, (int)pid, event->cpu, event->time);
    /* A child's life may be counted from its sched_process_fork, a moment later. */
    if (child && child->died < event->time)
        child = wl_trace_task_at(trace, (int)pid, event->cpu, event->time + WL_MILLISECOND);
    if (!parent || !child || child->died < event->time)
        return;
    guint32 root = find_root(links, parent->id);
    links[find_root(links, child->id)] = links[root] = root;
}

static gpointer find_processes(const WlTrace *trace, guint unused)
{
    guint32 *links = g_new(guint32, trace->tasks->len + 1);
    for (guint id = 0; id < trace->tasks->len; id++)
        links[id] = WL_NO_TASK;
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    for (guint type = 0; type < trace->types->len; type++) {
        if (!g_str_equal(wl_trace_type(trace, type)->name, "task_newtask"))
            continue;
        for (guint s = 0; s < trace->streams->len; s++) {
            const WlStream *stream = wl_trace_stream(trace, s);
            WlEvent event;
            for (guint32 i = 0; i < stream->length; i++)
                if (stream->types[i] == type &&
                    wl_decoder_read(decoder, (WlEventRef){stream, i}, &event))
                    link_thread(trace, &event, links);
        }
    }
    for (guint32 id = 0; id < trace->tasks->len; id++)
        if (links[id] != WL_NO_TASK)
            links[id] = find_root(links, id);
    return links;
}

static const guint32 *processes_of(const WlTrace *trace)
{
    static const WlDerived derived = {find_processes, g_free};
    return wl_trace_derive(trace, &derived, 0);
}

guint32 wl_process_of(const WlTrace *trace, guint32 task)
{
    return processes_of(trace)[task];
}

typedef struct {
    guint n_threads;
    WlSteps busy; /* Class 1 while any thread runs. */
} Process;

static int compare_starts(gconstpointer a, gconstpointer b)
{
    WlTime left = ((const WlRange *)a)->from, right = ((const WlRange *)b)->from;
    return (left > right) - (left < right);
}

static gpointer merge_threads(const WlTrace *trace, guint id)
{
    Process *process = g_new0(Process, 1);
    const guint32 *processes = processes_of(trace);
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(WlRange));
    for (guint task = 0; task < trace->tasks->len; task++) {
        const WlSteps *states = &wl_trace_task(trace, task)->states;
        process->n_threads += processes[task] == id;
        for (guint32 i = 0; processes[task] == id && i < states->length; i++)
            if (wl_span_class(states->values[i]) == WL_STATE_RUNNING)
                g_array_append_vals(runs, &(WlRange){states->times[i], wl_steps_end(states, i)}, 1);
    }
    g_array_sort(runs, compare_starts);
    for (guint i = 0; i < runs->len;) {
        WlRange run = g_array_index(runs, WlRange, i);
        for (i++; i < runs->len && g_array_index(runs, WlRange, i).from <= run.to; i++)
            run.to = MAX(run.to, g_array_index(runs, WlRange, i).to);
        wl_steps_append(&process->busy, run.from, 1);
        if (run.to <= trace->end)
            wl_steps_append(&process->busy, run.to, 0);
    }
    return process;
}

static void free_process(gpointer process)
{
    wl_steps_clear(&((Process *)process)->busy);
    g_free(process);
}

static const Process *process_of(const WlTrace *trace, guint32 id)
{
    static const WlDerived derived = {merge_threads, free_process};
    return wl_trace_derive(trace, &derived, id);
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const Process *process = process_of(frame->trace, row->id);
    g_autofree char *detail = g_strdup_printf(
        ngettext("Process · %u thread seen", "Process · %u threads seen", process->n_threads),
        process->n_threads);
    wl_canvas_fill(frame->canvas, (WlBox){heading.x, box.y, heading.width + box.width, box.height},
                   wl_color_fade(frame->theme->text, 0.04));
    wl_frame_heading(frame, heading, wl_trace_task(frame->trace, row->id)->name,
                     heading.height >= 30 ? detail : NULL, 0);
    WlPiece piece;
    for (WlSweep sweep = wl_sweep(frame, &process->busy); wl_sweep_next(&sweep, &piece);) {
        double full = box.height / 2;
        double height = piece.is_mixed ? MAX(full * wl_piece_share(&piece, 1), 2) : full;
        wl_canvas_fill(frame->canvas,
                       (WlBox){piece.x, box.y + (box.height - height) / 2, piece.width, height},
                       frame->theme->load);
    }
}

static char *title(const WlTrace *trace, guint32 id)
{
    return g_strdup_printf(_("Process %s"), wl_trace_task(trace, id)->name);
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlSteps *busy = &process_of(probe->trace, row->id)->busy;
    guint32 step = wl_probe_step(probe, busy);
    if (step == WL_NO_STEP)
        return;
    hit->title = title(probe->trace, row->id);
    wl_hit_add_line(hit, _("At least one thread running"));
    wl_hit_set_span(hit, probe->trace, (WlRange){busy->times[step], wl_steps_end(busy, step)});
}

static gboolean exists(const WlTrace *trace, guint32 id)
{
    return wl_process_of(trace, id) == id;
}

static double natural_height(const WlTrace *trace, guint32 id)
{
    return 36;
}

const WlRowClass wl_process_row = {
    .name = "process",
    .scope = WL_SCOPE_TASK,
    .exists = exists,
    .title = title,
    .natural_height = natural_height,
    .draw = draw,
    .hit = hit_row,
};
