#include <glib/gi18n-lib.h>

#include "base/compare.h"
#include "frame.h"
#include "kernel/processes.h"

WL_DEFINE_ASCENDING(compare_starts, WlRange, from)

static gpointer merge_threads(const WlTrace *trace, guint id)
{
    WlSteps *busy = g_new0(WlSteps, 1);
    g_autoptr(WlArray) runs = wl_array_new(sizeof(WlRange));
    const GArray *threads = wl_process_threads(trace, id);
    for (guint t = 0; t < threads->len; t++) {
        const WlSteps *states = &wl_trace_task(trace, g_array_index(threads, guint32, t))->states;
        for (guint32 i = 0; i < states->length; i++)
            if (wl_span_class(states->values[i]) == WL_STATE_RUNNING)
                wl_array_append(runs, &(WlRange){states->times[i], wl_steps_end(states, i)}, 1);
    }
    wl_array_sort(runs, compare_starts);
    for (guint i = 0; i < runs->len;) {
        WlRange run = g_array_index(runs, WlRange, i);
        for (i++; i < runs->len && g_array_index(runs, WlRange, i).from <= run.to; i++)
            run.to = MAX(run.to, g_array_index(runs, WlRange, i).to);
        wl_steps_append(busy, run.from, 1);
        if (run.to <= trace->end)
            wl_steps_append(busy, run.to, 0);
    }
    return busy;
}

static void free_steps(gpointer steps)
{
    wl_steps_clear(steps);
    g_free(steps);
}

/* Class 1 while any thread runs. */
static const WlSteps *busy_of(const WlTrace *trace, guint32 id)
{
    static const WlDerived derived = {merge_threads, free_steps};
    return wl_trace_derive(trace, &derived, id);
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    guint count = wl_process_threads(frame->trace, row->id)->len;
    g_autofree char *name = wl_process_name(frame->trace, row->id);
    g_autofree char *detail =
        g_strdup_printf(ngettext("Process · %u thread", "Process · %u threads", count), count);
    wl_canvas_fill(frame->canvas, (WlBox){heading.x, box.y, heading.width + box.width, box.height},
                   wl_color_fade(frame->theme->text, 0.04));
    wl_frame_heading(frame, heading, wl_frame_name(frame, WL_NAME_TASK, name),
                     heading.height >= 30 ? detail : NULL, 0);
    WlPiece piece;
    for (WlSweep sweep = wl_sweep(frame, busy_of(frame->trace, row->id));
         wl_sweep_next(&sweep, &piece);) {
        double full = box.height / 2;
        double height = piece.is_mixed ? MAX(full * wl_piece_share(&piece, 1), 2) : full;
        wl_canvas_fill(frame->canvas,
                       (WlBox){piece.x, box.y + (box.height - height) / 2, piece.width, height},
                       frame->theme->load);
    }
}

static char *title(const WlTrace *trace, guint32 id)
{
    g_autofree char *name = wl_process_name(trace, id);
    return g_strdup_printf(_("Process %s"), name);
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlSteps *busy = busy_of(probe->trace, row->id);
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

const WlRowClass wl_process_row = {
    .name = "process",
    .scope = WL_SCOPE_TASK,
    .exists = exists,
    .title = title,
    .height = 36,
    .draw = draw,
    .hit = hit_row,
};
