
/* The scene's list of traces. */
#include "arrange.h"
#include "kernel/vcpus.h"

#define MOST_VCPU_ROWS 512

WlListing wl_scene_listing(const WlScene *scene, const WlListing *only)
{
    WlListing listing = {.n_parts = scene->traces->len};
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
        WlEventSet **filter = &wl_scene_source(scene, source)->filter;
        const WlEventSet *events = listing.parts[source].events;
        g_clear_pointer(filter, wl_event_set_unref);
        *filter = events ? wl_event_set_ref(events) : NULL;
    }
}

WlRange wl_scene_extent(const WlScene *scene)
{
    WlRange extent = {scene->trace->start, scene->trace->end};
    for (guint i = 1; i < scene->traces->len; i++) {
        const WlSceneTrace *source = wl_scene_source(scene, i);
        extent.from = MIN(extent.from, source->trace->start + source->offset);
        extent.to = MAX(extent.to, source->trace->end + source->offset);
    }
    return extent;
}

WlRange wl_scene_whole(const WlScene *scene)
{
    return wl_view_around(wl_scene_extent(scene));
}

guint wl_scene_add_trace(WlScene *scene, const WlTrace *trace, GStrv overlays)
{
    WlSceneTrace added = {.trace = wl_trace_ref(trace), .overlays = g_strdupv(overlays)};
    g_array_append_val(scene->traces, added);
    return scene->traces->len - 1;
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
        WlRowKey key = {host, scene->kinds->vcpu, vcpu->task};
        WlRow *row = wl_scene_place_key(scene, key);
        const WlRow *cpu =
            wl_scene_find_key(scene, (WlRowKey){guest, scene->kinds->cpu, vcpu->number});
        guint index;
        if (!cpu || !wl_vcpu_runs(host_trace, vcpu, guest_trace))
            continue;
        g_ptr_array_find(scene->rows, row, &index);
        g_ptr_array_steal_index(scene->rows, index);
        g_ptr_array_find(scene->rows, cpu, &index);
        g_ptr_array_insert(scene->rows, (int)index + 1, row);
    }
}

void wl_scene_add_rows_of_trace(WlScene *scene, guint source)
{
    const WlTrace *trace = wl_scene_trace_of(scene, source);
    wl_scene_append_key(scene, (WlRowKey){source, scene->kinds->trace, 0});
    gboolean overlaps = trace->start <= scene->trace->end && trace->end >= scene->trace->start;
    if (overlaps)
        add_vcpu_rows(scene, source, 0);
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++)
        if (trace->cpus[cpu].n_events > 0)
            wl_scene_append_key(scene, (WlRowKey){source, scene->kinds->cpu, cpu});
    if (overlaps)
        add_vcpu_rows(scene, 0, source);
}

void wl_scene_remove_trace(WlScene *scene, guint source)
{
    for (guint i = scene->rows->len; i-- > 0;) {
        WlRow *row = scene->rows->pdata[i];
        if (row->source == source)
            g_ptr_array_remove_index(scene->rows, i);
        else if (row->source > source)
            row->source--;
    }
    g_array_remove_index(scene->traces, source);
    scene->view = wl_view_clamp_within(wl_scene_whole(scene), scene->view);
}

gboolean wl_scene_shift_trace(WlScene *scene, guint source, WlTime offset)
{
    WlSceneTrace *shifted = wl_scene_source(scene, source);
    /* Keeps a view, its margins and the offset from overflowing when added up. */
    const WlTime limit = WL_TIME_MAX / 2;
    if (offset != 0 && (offset < -limit || offset > limit - shifted->trace->end))
        return FALSE;
    shifted->offset = offset;
    scene->view = wl_view_clamp_within(wl_scene_whole(scene), scene->view);
    return TRUE;
}

/* The primary trace and `promoted` change places. */
static guint swapped(guint source, guint promoted)
{
    return source == promoted ? 0 : source == 0 ? promoted : source;
}

/* Copies the rows under the band of trace `section`; for 0, those above all bands. */
static void copy_section(WlScene *to, const WlScene *from, guint section, guint promoted)
{
    if (section != promoted)
        wl_scene_append_key(to, (WlRowKey){swapped(section, promoted), to->kinds->trace, 0});
    for (guint i = 0, under = 0; i < from->rows->len; i++) {
        const WlRow *row = from->rows->pdata[i];
        WlRowKey key = wl_row_key(row);
        under = key.kind == from->kinds->trace ? key.source : under;
        if (under != section || key.kind == from->kinds->trace ||
            wl_row_is_primary(row, from->kinds->latency))
            continue;
        key.source = swapped(key.source, promoted);
        WlRow *copy = wl_scene_append_key(to, key);
        copy->height = row->height;
        copy->pinned = row->pinned;
        copy->collapsed = row->collapsed;
    }
}

WlScene *wl_scene_with_primary(const WlScene *scene, guint source)
{
    const WlSceneTrace *primary = wl_scene_source(scene, source);
    WlScene *next = wl_scene_new(scene->kinds, primary->trace, primary->overlays);
    WlTime shift = -primary->offset;
    for (guint i = 1; i < scene->traces->len; i++) {
        const WlSceneTrace *other = wl_scene_source(scene, swapped(i, source));
        wl_scene_add_trace(next, other->trace, other->overlays);
        wl_scene_shift_trace(next, i, other->offset + shift);
    }
    if (!wl_latency_advice(next->trace, scene->kind))
        next->kind = scene->kind;
    next->linear_axis = scene->linear_axis;
    next->plots_chosen_only = scene->plots_chosen_only;
    wl_scene_set_filters(next, scene->filters);
    if (!wl_latency_advice(next->trace, next->kind))
        wl_scene_add_row(next, next->kinds->latency, 0)->pinned = TRUE;
    for (guint i = 0; i < scene->traces->len; i++)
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
        wl_notes_add(next->notes, wl_range_shift(note->range, shift), note->text);
    }
    return next;
}
