/* A block device's requests: their latencies, the requests themselves, and how many at a time. */
#include <glib/gi18n-lib.h>

#include "kernel/block.h"
#include "level-painter.h"
#include "nest-painter.h"
#include "rows/duration-plot.h"

#define MARGIN 3.0
#define MOST_LEVELS 4

static gboolean find_number(const WlTrace *trace, guint32 id, guint32 *number)
{
    const GArray *numbers = wl_block_device_numbers(trace);
    for (guint i = 0; i < numbers->len && !trace->timeless; i++) {
        *number = g_array_index(numbers, guint32, i);
        if (g_strcmp0(wl_block_device_name(*number).text, g_quark_to_string(id)) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean exists(const WlTrace *trace, guint32 id)
{
    guint32 number;
    return find_number(trace, id, &number);
}

static void list(const WlTrace *trace, GArray *ids)
{
    const GArray *numbers = wl_block_device_numbers(trace);
    for (guint i = 0; i < numbers->len && !trace->timeless; i++) {
        guint32 id =
            g_quark_from_string(wl_block_device_name(g_array_index(numbers, guint32, i)).text);
        g_array_append_val(ids, id);
    }
}

static void make(const WlTrace *trace, guint kind, guint32 id)
{
    wl_block_devices(trace);
}

static WlRowData data_of(const WlTrace *trace, guint32 id)
{
    return (WlRowData){.derive = make, .n_events = wl_block_events(trace)};
}

static const WlBlockDevice *device_of(const WlTrace *trace, guint32 id)
{
    guint32 number;
    return find_number(trace, id, &number) ? wl_block_device(trace, number) : NULL;
}

static const WlBlockDevice *await_device(const WlRow *row, const WlFrame *frame, WlBox box)
{
    return wl_row_await_data(row, frame, box) ? device_of(frame->trace, row->id) : NULL;
}

static char *name_device(const WlRow *row)
{
    return g_strdup_printf(_("Device %s"), g_quark_to_string(row->id));
}

static void describe(WlHit *hit, const WlTrace *trace, const WlBlockRequest *request)
{
    g_autofree char *size = g_format_size_full(request->bytes, G_FORMAT_SIZE_IEC_UNITS);
    const char *operation = wl_block_operation_label(request->operation);
    g_free(hit->title);
    hit->title = request->bytes ? g_strdup_printf(_("%s, %s at sector %s"), operation, size,
                                                  wl_format_count(request->sector).text)
                                : g_strdup(operation);
    if (request->task != WL_NO_TASK) {
        g_autofree char *who = wl_task_title(wl_trace_task(trace, request->task));
        hit->task = request->task;
        wl_hit_add_line(hit, _("For %s"), who);
    }
    if (request->error)
        wl_hit_add_line(hit, _("Failed with error %d"), request->error);
}

static char *latency_title(const WlTrace *trace, guint32 id)
{
    return g_strdup_printf(_("I/O latency of device %s"), g_quark_to_string(id));
}

static void draw_latency(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    g_autofree char *name = name_device(row);
    wl_duration_plot_heading(frame, heading, _("I/O latency"), name);
    const WlBlockDevice *device = await_device(row, frame, box);
    if (device)
        wl_duration_plot_paint(frame, &device->latencies, box);
}

static void hit_latency(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlBlockDevice *device = device_of(probe->trace, row->id);
    const WlPoint *point = device ? wl_duration_plot_hit(probe, &device->latencies, hit) : NULL;
    if (point)
        describe(
            hit, probe->trace,
            &g_array_index(device->requests, WlBlockRequest, point - device->latencies.points));
}

static char *requests_title(const WlTrace *trace, guint32 id)
{
    return g_strdup_printf(_("I/O requests of device %s"), g_quark_to_string(id));
}

static double requests_height(const WlTrace *trace, guint32 id)
{
    const WlBlockDevice *device = device_of(trace, id);
    return 2 * MARGIN +
           CLAMP(device ? device->lanes.n_levels : 0, 2, MOST_LEVELS) * WL_NEST_LEVEL_HEIGHT;
}

static WlBox levels_box(const WlBlockDevice *device, WlBox box)
{
    double margin = MAX((box.height - device->lanes.n_levels * WL_NEST_LEVEL_HEIGHT) / 2, MARGIN);
    return (WlBox){box.x, box.y + margin, box.width, box.height - margin};
}

static void draw_requests(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    g_autofree char *name = name_device(row);
    wl_frame_heading(frame, heading, _("I/O requests"), name, 0);
    const WlBlockDevice *device = await_device(row, frame, box);
    if (device)
        wl_nest_paint(frame, &device->lanes, WL_NAME_TEXT, levels_box(device, box));
}

static void hit_requests(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlBlockDevice *device = device_of(probe->trace, row->id);
    if (!device)
        return;
    WlProbe inner = *probe;
    inner.box = levels_box(device, probe->box);
    if (wl_nest_hit(&inner, &device->lanes, hit) != WL_SPAN_WHOLE)
        return;
    const WlBlockRequest *all = (const WlBlockRequest *)device->requests->data;
    for (guint32 i = wl_series_count_before(&device->latencies, hit->span.from);
         i < device->requests->len && all[i].start == hit->span.from; i++) {
        if (all[i].end == hit->span.to) {
            describe(hit, probe->trace, &all[i]);
            return;
        }
    }
}

static char *depth_title(const WlTrace *trace, guint32 id)
{
    return g_strdup_printf(_("Queue depth of device %s"), g_quark_to_string(id));
}

static void draw_depth(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    g_autofree char *name = name_device(row);
    wl_frame_heading(frame, heading, _("Queue depth"), name, 0);
    const WlBlockDevice *device = await_device(row, frame, box);
    if (device)
        wl_levels_paint(frame, (WlLevels){.series = &device->depth}, box, frame->theme->load);
    wl_frame_blind(frame, &frame->trace->blind, box, NULL);
}

static void hit_depth(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlBlockDevice *device = device_of(probe->trace, row->id);
    if (device && wl_levels_hit(probe, (WlLevels){.series = &device->depth}, hit))
        hit->title = depth_title(probe->trace, row->id);
}

const WlRowClass wl_block_latency_row = {
    .name = "block-latency",
    .scope = WL_SCOPE_NAMED,
    .automatic = TRUE,
    .exists = exists,
    .list = list,
    .title = latency_title,
    .height = WL_DURATION_PLOT_HEIGHT,
    .data = data_of,
    .draw = draw_latency,
    .hit = hit_latency,
};

const WlRowClass wl_block_requests_row = {
    .name = "block-requests",
    .scope = WL_SCOPE_NAMED,
    .automatic = TRUE,
    .exists = exists,
    .list = list,
    .title = requests_title,
    .sized_by_data = TRUE,
    .natural_height = requests_height,
    .data = data_of,
    .draw = draw_requests,
    .hit = hit_requests,
};

const WlRowClass wl_block_depth_row = {
    .name = "block-depth",
    .scope = WL_SCOPE_NAMED,
    .automatic = TRUE,
    .exists = exists,
    .list = list,
    .title = depth_title,
    .height = WL_LEVELS_HEIGHT,
    .data = data_of,
    .draw = draw_depth,
    .hit = hit_depth,
};
