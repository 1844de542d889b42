#include <glib/gi18n-lib.h>

#include "frame.h"
#include "kernel/vcpus.h"

#define STRIP_HEIGHT 16.0

static gboolean exists(const WlTrace *trace, guint32 task)
{
    return wl_vcpu_of(trace, task) != NULL;
}

static char *title(const WlTrace *trace, guint32 task)
{
    int number = wl_vcpu_of(trace, task)->number;
    return number < 0 ? g_strdup(_("vCPU on the host"))
                      : g_strdup_printf(_("vCPU %d on the host"), number);
}

/* The time in the guest lies above the thread's states on the host, if those were recorded. */
static WlBox strip_of(const WlTrace *trace, const WlVcpu *vcpu, WlBox box)
{
    if (trace->contents & WL_HAS_SWITCH)
        box.height = vcpu->in_guest.length > 0 ? MIN(STRIP_HEIGHT, box.height / 2) : 0;
    return box;
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const WlVcpu *vcpu = wl_vcpu_of(frame->trace, row->id);
    const WlTask *task = wl_trace_task(frame->trace, row->id);
    g_autofree char *name = title(frame->trace, row->id),
                    *thread = wl_shown_task_title(frame->canvas->namer, task);
    wl_frame_heading(frame, heading, name, heading.height >= 30 ? thread : NULL, 0);

    WlBox strip = strip_of(frame->trace, vcpu, box);
    WlBox below = {box.x, box.y + strip.height, box.width, box.height - strip.height};
    if (below.height > 0) {
        WlPixelBox outer = wl_canvas_clip(frame->canvas, below);
        wl_task_row.draw(row, frame, heading, below);
        wl_canvas_unclip(frame->canvas, outer);
    }
    double margin = (int)(strip.height / 5), full = strip.height - 2 * margin;
    WlPiece piece;
    for (WlSweep sweep = wl_sweep(frame, &vcpu->in_guest); wl_sweep_next(&sweep, &piece);) {
        double height = piece.is_mixed ? MAX(full * wl_piece_share(&piece, 1), 1) : full;
        WlBox bar = {piece.x, strip.y + margin + full - height, piece.width, height};
        wl_canvas_fill(frame->canvas, bar, wl_theme_task_color(frame->theme, task));
        if (full >= 10)
            wl_frame_label(frame, bar, _("in the guest"), NULL, WL_TEXT_TINY,
                           frame->theme->text_on_task);
    }
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlVcpu *vcpu = wl_vcpu_of(probe->trace, row->id);
    if (probe->y >= probe->box.y + strip_of(probe->trace, vcpu, probe->box).height) {
        wl_task_row.hit(row, probe, hit);
        return;
    }
    const WlSteps *steps = &vcpu->in_guest;
    guint32 step = wl_probe_step(probe, steps);
    if (step == WL_NO_STEP)
        return;
    wl_hit_set_task(hit, wl_trace_task(probe->trace, row->id), steps->times[step]);
    wl_hit_add_line(hit, _("In the guest, from kvm_entry to kvm_exit"));
    wl_hit_set_span(hit, probe->trace, (WlRange){steps->times[step], wl_steps_end(steps, step)});
}

static double natural_height(const WlTrace *trace, guint32 task)
{
    return trace->contents & WL_HAS_SWITCH ? 52 : 38;
}

const WlRowClass wl_vcpu_row = {
    .name = "vcpu",
    .scope = WL_SCOPE_TASK,
    .exists = exists,
    .title = title,
    .natural_height = natural_height,
    .draw = draw,
    .hit = hit_row,
};
