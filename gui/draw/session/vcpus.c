#include "session/vcpus.h"

#include <glib/gi18n-lib.h>

#include "base/limits.h"
#include "events/decoder.h"
#include "frame.h"

#define LANE_HEIGHT 16.0

typedef struct {
    WlTime time;
    WlEventRef event;
    guint32 task;
    gboolean is_entry;
} Crossing;

static int compare_crossings(gconstpointer a, gconstpointer b)
{
    const Crossing *left = a, *right = b;
    if (left->task != right->task)
        return left->task < right->task ? -1 : 1;
    return (left->time > right->time) - (left->time < right->time);
}

static GArray *find_crossings(const WlTrace *trace)
{
    GArray *crossings = g_array_new(FALSE, FALSE, sizeof(Crossing));
    int entry = -1, leave = -1;
    for (guint id = 0; id < trace->types->len; id++) {
        const WlEventType *type = wl_trace_type(trace, id);
        if (type->count > 0 && g_str_equal(type->name, "kvm_entry"))
            entry = (int)id;
        else if (type->count > 0 && g_str_equal(type->name, "kvm_exit"))
            leave = (int)id;
    }
    for (guint s = 0; entry >= 0 && s < trace->streams->len; s++) {
        const WlStream *stream = wl_trace_stream(trace, s);
        for (guint32 i = 0; i < stream->length; i++) {
            if (stream->types[i] != entry && stream->types[i] != leave)
                continue;
            WlTime time = wl_stream_time(stream, i);
            const WlTask *task =
                wl_trace_task_at(trace, wl_stream_pid(stream, i), stream->cpu, time);
            Crossing crossing = {time, {stream, i}, task ? task->id : 0, stream->types[i] == entry};
            if (task && !task->is_idle)
                g_array_append_val(crossings, crossing);
        }
    }
    g_array_sort(crossings, compare_crossings);
    return crossings;
}

static int number_in_name(const char *name)
{
    if (!g_str_has_prefix(name, "CPU ") || !g_ascii_isdigit(name[4]))
        return -1;
    char *end;
    guint64 number = g_ascii_strtoull(name + 4, &end, 10);
    return g_str_equal(end, "/KVM") && number < WL_MAX_CPUS ? (int)number : -1;
}

static int number_in_event(WlDecoder *decoder, WlEventRef entry)
{
    WlEvent event;
    gint64 number;
    if (!wl_decoder_read(decoder, entry, &event) ||
        !wl_event_number(&event, wl_event_type_find_field(event.type, "vcpu_id"), &number))
        return -1;
    return number >= 0 && number < WL_MAX_CPUS ? (int)number : -1;
}

static void clear_vcpu(gpointer vcpu)
{
    wl_steps_clear(&((WlVcpu *)vcpu)->in_guest);
}

static gpointer find_vcpus(const WlTrace *trace, guint unused)
{
    GArray *vcpus = g_array_new(FALSE, FALSE, sizeof(WlVcpu));
    g_array_set_clear_func(vcpus, clear_vcpu);
    g_autoptr(GArray) crossings = find_crossings(trace);
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    for (guint32 task = trace->n_cpus, next = 0; task < trace->tasks->len; task++) {
        WlVcpu vcpu = {.task = task, .number = number_in_name(wl_trace_task(trace, task)->name)};
        const Crossing *entry = NULL;
        for (; next < crossings->len && g_array_index(crossings, Crossing, next).task == task;
             next++) {
            const Crossing *crossing = &g_array_index(crossings, Crossing, next);
            if (crossing->is_entry && vcpu.number < 0)
                vcpu.number = number_in_event(decoder, crossing->event);
            if (entry && !crossing->is_entry &&
                !wl_trace_is_blind(trace, entry->time, crossing->time)) {
                wl_steps_append(&vcpu.in_guest, entry->time, 1);
                wl_steps_append(&vcpu.in_guest, crossing->time, 0);
            }
            entry = crossing->is_entry ? crossing : NULL;
        }
        if (vcpu.number >= 0 || vcpu.in_guest.length > 0)
            g_array_append_val(vcpus, vcpu);
    }
    return vcpus;
}

const GArray *wl_vcpus(const WlTrace *trace)
{
    static const WlDerived derived = {find_vcpus, (GDestroyNotify)g_array_unref};
    return wl_trace_derive(trace, &derived, 0);
}

static const WlVcpu *find_vcpu(const WlTrace *trace, guint32 task)
{
    const GArray *vcpus = wl_vcpus(trace);
    for (guint i = 0; i < vcpus->len; i++)
        if (g_array_index(vcpus, WlVcpu, i).task == task)
            return &g_array_index(vcpus, WlVcpu, i);
    return NULL;
}

static gboolean exists(const WlTrace *trace, guint32 task)
{
    return find_vcpu(trace, task) != NULL;
}

static char *title(const WlTrace *trace, guint32 task)
{
    int number = find_vcpu(trace, task)->number;
    return number < 0 ? g_strdup(_("vCPU on the host"))
                      : g_strdup_printf(_("vCPU %d on the host"), number);
}

/* The time in the guest lies above the thread's states on the host, if those were recorded. */
static WlBox lane_of(const WlTrace *trace, const WlVcpu *vcpu, WlBox box)
{
    if (trace->contents & WL_HAS_SWITCH)
        box.height = vcpu->in_guest.length > 0 ? MIN(LANE_HEIGHT, box.height / 2) : 0;
    return box;
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const WlVcpu *vcpu = find_vcpu(frame->trace, row->id);
    const WlTask *task = wl_trace_task(frame->trace, row->id);
    g_autofree char *name = title(frame->trace, row->id), *thread = wl_task_title(task);
    wl_frame_heading(frame, heading, name, heading.height >= 30 ? thread : NULL, 0);

    WlBox lane = lane_of(frame->trace, vcpu, box);
    WlBox below = {box.x, box.y + lane.height, box.width, box.height - lane.height};
    if (below.height > 0) {
        WlPixelBox outer = wl_canvas_clip(frame->canvas, below);
        wl_task_row.draw(row, frame, heading, below);
        wl_canvas_unclip(frame->canvas, outer);
    }
    double margin = (int)(lane.height / 5), full = lane.height - 2 * margin;
    WlPiece piece;
    for (WlSweep sweep = wl_sweep(frame, &vcpu->in_guest); wl_sweep_next(&sweep, &piece);) {
        double height = piece.is_mixed ? MAX(full * wl_piece_share(&piece, 1), 1) : full;
        WlBox bar = {piece.x, lane.y + margin + full - height, piece.width, height};
        wl_canvas_fill(frame->canvas, bar, wl_theme_task_color(frame->theme, task));
        if (full >= 10)
            wl_frame_label(frame, bar, _("in the guest"), NULL, WL_TEXT_TINY,
                           frame->theme->text_on_task);
    }
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlVcpu *vcpu = find_vcpu(probe->trace, row->id);
    if (probe->y >= probe->box.y + lane_of(probe->trace, vcpu, probe->box).height) {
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
