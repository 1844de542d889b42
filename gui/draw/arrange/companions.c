#include "arrange/companions.h"

#include <glib/gi18n-lib.h>

#include "arrange/arrange.h"
#include "frame.h"
#include "kernel/vcpus.h"

#define MOST_VCPU_ROWS 512

static WlCompanion *companion_of(const WlScene *scene, guint source)
{
    return &g_array_index(scene->companions, WlCompanion, source - 1);
}

const WlTrace *wl_scene_trace_of(const WlScene *scene, guint source)
{
    return source ? companion_of(scene, source)->trace : scene->trace;
}

WlTime wl_scene_offset_of(const WlScene *scene, guint source)
{
    return source ? companion_of(scene, source)->offset : 0;
}

WlListing wl_scene_listing(const WlScene *scene, const WlListing *only)
{
    WlListing listing = {.n_parts = scene->companions->len + 1};
    for (guint source = 0; source < listing.n_parts; source++) {
        WlListingPart *part = &listing.parts[source];
        part->trace = wl_scene_trace_of(scene, source);
        part->offset = wl_scene_offset_of(scene, source);
        for (guint i = 0; only && i < only->n_parts; i++)
            if (only->parts[i].trace == part->trace)
                part->events = only->parts[i].events;
    }
    return listing;
}

void wl_scene_filter_ticks(WlScene *scene, const WlListing *only)
{
    WlListing listing = wl_scene_listing(scene, only);
    for (guint source = 0; source < listing.n_parts; source++) {
        WlEventSet **filter = source ? &companion_of(scene, source)->filter : &scene->filter;
        const WlEventSet *events = listing.parts[source].events;
        g_clear_pointer(filter, wl_event_set_unref);
        *filter = events ? wl_event_set_ref(events) : NULL;
    }
}

guint wl_scene_add_companion(WlScene *scene, const WlTrace *trace)
{
    g_array_append_vals(scene->companions, &(WlCompanion){.trace = wl_trace_ref(trace)}, 1);
    return scene->companions->len;
}

/* Each goes under the guest's CPU that it runs, or else with the rows of its host. */
static void add_vcpu_rows(WlScene *scene, guint host, guint guest)
{
    const WlTrace *host_trace = wl_scene_trace_of(scene, host);
    const WlTrace *guest_trace = wl_scene_trace_of(scene, guest);
    const GArray *vcpus = wl_vcpus(host_trace);
    if (wl_vcpus(guest_trace)->len > 0)
        return;
    for (guint i = 0; i < MIN(vcpus->len, MOST_VCPU_ROWS); i++) {
        const WlVcpu *vcpu = &g_array_index(vcpus, WlVcpu, i);
        WlRowKey key = {host, &wl_vcpu_row, vcpu->task};
        WlRow *row = wl_scene_place_key(scene, key);
        const WlRow *cpu = wl_scene_find_key(scene, (WlRowKey){guest, &wl_cpu_row, vcpu->number});
        guint index;
        if (!cpu || !wl_vcpu_runs(host_trace, vcpu, guest_trace))
            continue;
        g_ptr_array_find(scene->rows, row, &index);
        g_ptr_array_steal_index(scene->rows, index);
        g_ptr_array_find(scene->rows, cpu, &index);
        g_ptr_array_insert(scene->rows, (int)index + 1, row);
    }
}

void wl_scene_add_companion_rows(WlScene *scene, guint source)
{
    const WlTrace *trace = wl_scene_trace_of(scene, source);
    wl_scene_append_key(scene, (WlRowKey){source, &wl_companion_row, 0});
    gboolean overlaps = trace->start <= scene->trace->end && trace->end >= scene->trace->start;
    if (overlaps)
        add_vcpu_rows(scene, source, 0);
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++)
        if (trace->cpus[cpu].n_events > 0)
            wl_scene_append_key(scene, (WlRowKey){source, &wl_cpu_row, cpu});
    if (overlaps)
        add_vcpu_rows(scene, 0, source);
}

void wl_scene_remove_companion(WlScene *scene, guint source)
{
    for (guint i = scene->rows->len; i-- > 0;) {
        WlRow *row = scene->rows->pdata[i];
        if (row->source == source)
            g_ptr_array_remove_index(scene->rows, i);
        else if (row->source > source)
            row->source--;
    }
    g_array_remove_index(scene->companions, source - 1);
    scene->view = wl_view_clamp_within(wl_scene_whole(scene), scene->view);
}

gboolean wl_scene_shift_companion(WlScene *scene, guint source, WlTime offset)
{
    WlCompanion *companion = companion_of(scene, source);
    /* Sums of a view, its margins and an offset must still fit. */
    const WlTime limit = WL_TIME_MAX / 2;
    if (offset != 0 && (offset < -limit || offset > limit - companion->trace->end))
        return FALSE;
    companion->offset = offset;
    scene->view = wl_view_clamp_within(wl_scene_whole(scene), scene->view);
    return TRUE;
}

/* The main trace and companion `promoted` change places. */
static guint swapped(guint source, guint promoted)
{
    return source == promoted ? 0 : source == 0 ? promoted : source;
}

/* Of the rows under the band of `section`, or above all bands for 0. */
static void copy_section(WlScene *to, const WlScene *from, guint section, guint promoted)
{
    if (section != promoted)
        wl_scene_append_key(to, (WlRowKey){swapped(section, promoted), &wl_companion_row, 0});
    for (guint i = 0, under = 0; i < from->rows->len; i++) {
        const WlRow *row = from->rows->pdata[i];
        WlRowKey key = wl_row_key(row);
        under = key.kind == &wl_companion_row ? key.source : under;
        if (under != section || key.kind == &wl_companion_row || row->kind == &wl_latency_row)
            continue;
        key.source = swapped(key.source, promoted);
        WlRow *copy = wl_scene_append_key(to, key);
        copy->height = row->height;
        copy->pinned = row->pinned;
        copy->collapsed = row->collapsed;
    }
}

WlScene *wl_scene_promote(const WlScene *scene, guint source)
{
    WlScene *next = wl_scene_new(wl_scene_trace_of(scene, source));
    WlTime shift = -wl_scene_offset_of(scene, source);
    for (guint i = 1; i <= scene->companions->len; i++) {
        wl_scene_add_companion(next, wl_scene_trace_of(scene, swapped(i, source)));
        wl_scene_shift_companion(next, i, wl_scene_offset_of(scene, swapped(i, source)) + shift);
    }
    if (!wl_latency_advice(next->trace, next->kind))
        wl_scene_add_row(next, &wl_latency_row, 0)->pinned = TRUE;
    for (guint i = 0; i <= scene->companions->len; i++)
        copy_section(next, scene, swapped(i, source), source);

    next->view = wl_range_shift(scene->view, shift);
    next->counts_from_mark = scene->counts_from_mark;
    if (scene->selection.from != WL_NO_TIME)
        next->selection = wl_range_shift(scene->selection, shift);
    for (guint i = 0; i < WL_N_MARKS; i++)
        if (scene->marks[i] != WL_NO_TIME)
            next->marks[i] = scene->marks[i] + shift;
    for (guint i = 0; i < scene->notes->len; i++) {
        const WlNote *note = &g_array_index(scene->notes, WlNote, i);
        wl_scene_add_note(next, wl_range_shift(note->range, shift), note->text);
    }
    return next;
}

WlLabel wl_offset_label(WlTime offset)
{
    WlLabel label;
    g_snprintf(label.text, sizeof label.text, "%s%s", offset < 0 ? "−" : "+",
               wl_format_duration_exact(ABS(offset)).text);
    return label;
}

static WlRow own_row(const WlRow *row)
{
    return (WlRow){.kind = row->own_kind, .id = row->id, .height = row->height};
}

/* The companion alone, on its own clock. */
static WlScene *own_scene(const WlScene *scene, const WlRow *row)
{
    WlScene *own = wl_scene_new(wl_scene_trace_of(scene, row->source));
    own->view = wl_range_shift(scene->view, -wl_scene_offset_of(scene, row->source));
    const WlEventSet *filter = companion_of(scene, row->source)->filter;
    own->filter = filter ? wl_event_set_ref(filter) : NULL;
    own->kind = scene->kind;
    own->linear_axis = scene->linear_axis;
    return own;
}

static char *title(const WlTrace *trace, guint32 id)
{
    return g_filename_display_basename(trace->path);
}

static void draw_band(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const WlCompanion *companion = companion_of(frame->scene, row->source);
    g_autofree char *name = title(companion->trace, 0);
    g_autofree char *shift =
        companion->offset
            ? g_strdup_printf(_("Shifted by %s"), wl_offset_label(companion->offset).text)
            : g_strdup(_("At its own times"));
    WlBox band = {heading.x, box.y, heading.width + box.width, box.height};
    wl_canvas_fill(frame->canvas, band, frame->theme->panel);
    band.x = row->collapsed ? box.x + 8 : band.x + 12;
    if (!row->collapsed)
        band.x += 12 + wl_canvas_text(frame->canvas, band, name, WL_TEXT_BOLD, frame->theme->text);
    band.x = MAX(band.x, box.x + 8);
    wl_canvas_text(frame->canvas, band, shift, WL_TEXT_SMALL, frame->theme->dim_text);
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    if (row->own_kind == &wl_companion_row) {
        draw_band(row, frame, heading, box);
        return;
    }
    g_autoptr(WlScene) scene = own_scene(frame->scene, row);
    g_auto(WlFrame) shifted = {0};
    wl_frame_init(&shifted, frame->canvas, scene,
                  (WlViewport){scene->view, frame->viewport.x, frame->viewport.width});
    WlRow own = own_row(row);
    own.kind->draw(&own, &shifted, heading, box);
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    if (row->own_kind == &wl_companion_row)
        return;
    g_autoptr(WlScene) scene = own_scene(probe->scene, row);
    WlProbe shifted = *probe;
    shifted.scene = scene;
    shifted.trace = scene->trace;
    shifted.viewport.view = scene->view;
    WlRow own = own_row(row);
    WlHit found = WL_HIT_INIT;
    own.kind->hit(&own, &shifted, &found);

    /* Its tasks and waits mean nothing in the first trace. */
    hit->title = found.title;
    hit->text = found.text;
    if (found.span.from != WL_NO_TIME)
        hit->span = wl_range_shift(found.span, wl_scene_offset_of(probe->scene, row->source));
    g_autofree char *name = title(scene->trace, 0);
    wl_hit_add_line(hit, _("In %s, on its own clock"), name);
}

static double natural_height(const WlTrace *trace, guint32 id)
{
    return 26;
}

const WlRowClass wl_companion_row = {
    .name = "trace",
    .scope = WL_SCOPE_TRACE,
    .title = title,
    .natural_height = natural_height,
    .draw = draw,
    .hit = hit_row,
};
