/* Calls, system calls, probes and their like under a task or a CPU; instants are ticks below. */
#include <glib/gi18n-lib.h>

#include "kernel/span-chart.h"
#include "kernel/span-text.h"
#include "kernel/stacks.h"
#include "nest-painter.h"

#define MARGIN 3.0
#define MOST_LEVELS_UNDER_TASK 14
#define MOST_LEVELS_UNDER_CPU 6
#define MOST_FRAMES 14
#define MOST_TRIES 32
#define TICK_REACH 4.0

typedef struct {
    WlSpanSource source;
    WlRowScope scope;
    guint32 id;
} Subject;

static const char *const labels[WL_N_SPAN_SOURCES] = {
    N_("Calls"),  N_("System calls"),   N_("Probes"),  N_("Work items"),
    N_("Timers"), N_("Off the CPU in"), N_("Samples"),
};

static void make_for_task(const WlTrace *trace, guint source, guint32 task)
{
    wl_task_chart(trace, source, task);
}

static void make_for_cpus(const WlTrace *trace, guint source, guint32 unused)
{
    wl_cpu_chart(trace, source, 0);
}

static WlRowData data_of(const WlTrace *trace, Subject subject)
{
    gboolean is_task = subject.scope == WL_SCOPE_TASK;
    return (WlRowData){is_task ? make_for_task : make_for_cpus, subject.source,
                       is_task ? subject.id : 0, wl_span_events(trace, subject.source)};
}

static const WlSpanChart *chart_of(const WlTrace *trace, Subject subject)
{
    return subject.scope == WL_SCOPE_TASK ? wl_task_chart(trace, subject.source, subject.id)
                                          : wl_cpu_chart(trace, subject.source, subject.id);
}

static gboolean exists(const WlTrace *trace, Subject subject)
{
    return subject.scope == WL_SCOPE_TASK ? wl_task_has_spans(trace, subject.source, subject.id)
                                          : wl_cpu_has_spans(trace, subject.source, subject.id);
}

static char *title(const WlTrace *trace, Subject subject)
{
    const char *label =
        subject.source == WL_SPANS_OFF_CPU ? _("Stacks off the CPU") : _(labels[subject.source]);
    if (subject.scope == WL_SCOPE_CPU)
        return g_strdup_printf(_("%s on CPU %u"), label, subject.id);
    return g_strdup_printf(_("%s of %s"), label, wl_trace_task(trace, subject.id)->name);
}

static double natural_height(const WlTrace *trace, Subject subject)
{
    const WlSpanChart *chart = chart_of(trace, subject);
    guint most = subject.scope == WL_SCOPE_TASK ? MOST_LEVELS_UNDER_TASK : MOST_LEVELS_UNDER_CPU;
    guint levels = MIN(chart->nest.n_levels, most) + (chart->instants.length > 0);
    return 2 * MARGIN + MAX(levels, 1) * WL_NEST_LEVEL_HEIGHT;
}

/* Instants take the first level, so that no depth of calls pushes them out of the row. */
static WlBox nest_box(const WlSpanChart *chart, WlBox box)
{
    double skipped = MARGIN + (chart->instants.length > 0) * WL_NEST_LEVEL_HEIGHT;
    return (WlBox){box.x, box.y + skipped, box.width, box.height - skipped};
}

static gboolean is_idle(const WlTrace *trace, const WlPoint *instant)
{
    return instant->task != WL_NO_TASK && wl_trace_task(trace, instant->task)->is_idle;
}

/* Of the instants in one column, one that is not the idle task's, as far as a few tries tell. */
static const WlPoint *pick_instant(const WlTrace *trace, const WlPoint *first, guint32 count)
{
    for (guint32 i = 0; i < count; i += count / MOST_TRIES + 1)
        if (!is_idle(trace, &first[i]))
            return &first[i];
    return NULL;
}

static void draw_instants(const WlFrame *frame, const WlSeries *instants, WlBox box)
{
    const WlTheme *theme = frame->theme;
    guint32 end = wl_series_count_before(instants, frame->edges[0]);
    for (guint column = 0; end < instants->length && column < frame->n_columns; column++) {
        guint32 first = end;
        if (instants->points[first].time >= frame->edges[column + 1])
            continue;
        end = wl_series_count_before(instants, frame->edges[column + 1]);
        const WlPoint *shown = pick_instant(frame->trace, &instants->points[first], end - first);
        WlBox tick = {wl_frame_column_x(frame, column), box.y + MARGIN + 1, 2,
                      WL_NEST_LEVEL_HEIGHT - 3};
        /* An idle CPU is sampled too, and should still look empty. */
        if (!shown) {
            wl_canvas_fill(frame->canvas, (WlBox){tick.x, tick.y + tick.height - 3, 1, 3},
                           wl_color_fade(theme->tick, 0.4));
            continue;
        }
        const char *name = wl_names_get(frame->trace->names, shown->tag);
        wl_canvas_fill(
            frame->canvas, tick,
            wl_color_mix(wl_theme_name_color(theme, name), theme->text, theme->dot_shade));
        double next = end < instants->length
                          ? wl_viewport_x(&frame->viewport, instants->points[end].time)
                          : G_MAXDOUBLE;
        tick.x += 5;
        tick.width = MIN(next - 4, box.x + box.width) - tick.x;
        /* One name would misdescribe a tick that stands for several. */
        if (end - first == 1 && tick.width >= 2 * WL_MIN_LABELLED_WIDTH)
            wl_canvas_text(frame->canvas, tick, wl_frame_name(frame, WL_NAME_TEXT, name),
                           WL_TEXT_TINY, theme->dim_text);
    }
}

static void draw(const WlRow *row, Subject subject, const WlFrame *frame, WlBox heading, WlBox box)
{
    wl_frame_subheading(frame, heading, _(labels[subject.source]));
    if (!wl_row_await_data(row, frame, box))
        return;
    const WlSpanChart *chart = chart_of(frame->trace, subject);
    WlBox levels = nest_box(chart, box);
    draw_instants(frame, &chart->instants, box);
    wl_nest_paint(frame, &chart->nest, WL_NAME_TEXT, levels);

    guint shown = (guint)MAX((levels.height + 1) / WL_NEST_LEVEL_HEIGHT, 0);
    if (shown > 1 && shown < chart->nest.n_levels) {
        g_autofree char *text = g_strdup_printf(_("%u of %u levels"), shown, chart->nest.n_levels);
        wl_canvas_text(frame->canvas,
                       (WlBox){heading.x + 28, heading.y + 19, heading.width - 34, 14}, text,
                       WL_TEXT_TINY, frame->theme->dim_text);
    }
}

static void add_stack(WlHit *hit, const WlTrace *trace, WlDecoder *decoder, WlEventRef ref)
{
    g_auto(GStrv) frames = wl_event_stack_copy(trace, decoder, ref);
    guint count = g_strv_length(frames);
    for (guint i = 0; i < MIN(count, MOST_FRAMES); i++)
        wl_hit_add_line(hit, "    %s", frames[i]);
    if (count > MOST_FRAMES)
        wl_hit_add_line(hit, _("    and %u more"), count - MOST_FRAMES);
}

static void add_events(WlHit *hit, const WlTrace *trace, WlSpanSource source, WlEventRef entry,
                       WlEventRef exit)
{
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    if (source == WL_SPANS_CALL || source == WL_SPANS_SYSCALL || source == WL_SPANS_PROBE) {
        g_autofree char *arguments = wl_span_fields(decoder, entry);
        g_autofree char *result = source == WL_SPANS_SYSCALL ? wl_syscall_result(decoder, exit)
                                                             : wl_span_fields(decoder, exit);
        if (arguments)
            wl_hit_add_line(hit, _("Arguments: %s"), arguments);
        if (result)
            wl_hit_add_line(hit, _("Returned: %s"), result);
    }
    if (entry.stream)
        add_stack(hit, trace, decoder, entry);
}

static void name_hit(WlHit *hit, const WlTrace *trace, Subject subject, WlName name, guint32 task)
{
    hit->title = g_strdup(wl_names_get(trace->names, name));
    if (task == WL_NO_TASK || wl_trace_task(trace, task)->is_idle)
        return;
    hit->task = task;
    if (subject.scope == WL_SCOPE_CPU) {
        g_autofree char *who = wl_task_title(wl_trace_task(trace, task));
        wl_hit_add_line(hit, "%s", who);
    }
}

static void hit_instant(Subject subject, const WlProbe *probe, const WlSeries *instants, WlHit *hit)
{
    WlTime time = wl_viewport_time(&probe->viewport, probe->x);
    const WlPoint *nearest = &instants->points[wl_series_count_before(instants, time)];
    if (nearest == instants->points + instants->length ||
        (nearest > instants->points && time - nearest[-1].time < nearest->time - time))
        nearest--;
    if (ABS(nearest->time - time) > wl_viewport_duration(&probe->viewport, TICK_REACH))
        return;
    name_hit(hit, probe->trace, subject, nearest->tag, nearest->task);
    wl_hit_add_line(hit, _("At %s"), wl_time_label(probe->trace, nearest->time).text);
    add_events(hit, probe->trace, subject.source, wl_instant_event(probe->trace, nearest),
               (WlEventRef){0});
}

static void hit_row(Subject subject, const WlProbe *probe, WlHit *hit)
{
    const WlTrace *trace = probe->trace;

    const WlSpanChart *chart = chart_of(trace, subject);
    WlProbe nested = *probe;
    nested.box = nest_box(chart, probe->box);
    if (probe->y < nested.box.y && chart->instants.length > 0) {
        hit_instant(subject, probe, &chart->instants, hit);
        return;
    }
    guint level;
    guint32 step = wl_nest_probe(&nested, &chart->nest, &level);
    if (step == WL_NO_STEP)
        return;

    const WlSteps *track = &chart->nest.levels[level];
    const WlSpanDetail *span = wl_chart_detail(chart, level, step);
    name_hit(hit, trace, subject, wl_span_payload(track->values[step]), span->task);
    hit->span = (WlRange){track->times[step], track->times[step + 1]};
    WlLabel length = wl_format_duration_digits(span->length, 4);
    if (wl_span_class(track->values[step]) == WL_SPAN_CUT) {
        wl_hit_add_line(hit, _("Not seen whole, so its length is unknown"));
    } else if (!trace->timeless) {
        hit->span = (WlRange){span->start, span->start + span->length};
        hit->is_explainable = hit->task != WL_NO_TASK && trace->contents & WL_HAS_SWITCH;
        wl_hit_add_line(hit, _("%s, from %s"), length.text, wl_time_label(trace, span->start).text);
    } else if (span->length > 0) {
        wl_hit_add_line(hit, "%s", length.text);
    }
    if (span->off_cpu > 0 && subject.source != WL_SPANS_OFF_CPU)
        wl_hit_add_line(hit, _("Off the CPU for %s of that"),
                        wl_format_duration_digits(span->off_cpu, 4).text);
    add_events(hit, trace, subject.source, span->entry, span->exit);
}

/* The functions of a WlRowClass do not get the class, so each kind needs its own wrappers. */
#define DEFINE_ROW(symbol, text, source, own_scope, is_automatic)                               \
    static gboolean symbol##_exists(const WlTrace *trace, guint32 id)                           \
    {                                                                                           \
        return exists(trace, (Subject){source, own_scope, id});                                 \
    }                                                                                           \
    static char *symbol##_title(const WlTrace *trace, guint32 id)                               \
    {                                                                                           \
        return title(trace, (Subject){source, own_scope, id});                                  \
    }                                                                                           \
    static double symbol##_height(const WlTrace *trace, guint32 id)                             \
    {                                                                                           \
        return natural_height(trace, (Subject){source, own_scope, id});                         \
    }                                                                                           \
    static WlRowData symbol##_data(const WlTrace *trace, guint32 id)                            \
    {                                                                                           \
        return data_of(trace, (Subject){source, own_scope, id});                                \
    }                                                                                           \
    static void symbol##_draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box) \
    {                                                                                           \
        draw(row, (Subject){source, own_scope, row->id}, frame, heading, box);                  \
    }                                                                                           \
    static void symbol##_hit(const WlRow *row, const WlProbe *probe, WlHit *hit)                \
    {                                                                                           \
        hit_row((Subject){source, own_scope, row->id}, probe, hit);                             \
    }                                                                                           \
    const WlRowClass wl_##symbol##_row = {.name = (text),                                       \
                                          .scope = (own_scope),                                 \
                                          .automatic = (is_automatic),                          \
                                          .exists = symbol##_exists,                            \
                                          .title = symbol##_title,                              \
                                          .natural_height = symbol##_height,                    \
                                          .sized_by_data = TRUE,                                \
                                          .data = symbol##_data,                                \
                                          .draw = symbol##_draw,                                \
                                          .hit = symbol##_hit}

DEFINE_ROW(probes, "probes", WL_SPANS_PROBE, WL_SCOPE_TASK, TRUE);
DEFINE_ROW(syscalls, "syscalls", WL_SPANS_SYSCALL, WL_SCOPE_TASK, TRUE);
DEFINE_ROW(work, "work", WL_SPANS_WORK, WL_SCOPE_TASK, TRUE);
DEFINE_ROW(off_cpu, "off-cpu", WL_SPANS_OFF_CPU, WL_SCOPE_TASK, TRUE);
DEFINE_ROW(samples, "samples", WL_SPANS_SAMPLE, WL_SCOPE_TASK, TRUE);
DEFINE_ROW(calls, "calls", WL_SPANS_CALL, WL_SCOPE_TASK, TRUE);
DEFINE_ROW(cpu_probes, "cpu-probes", WL_SPANS_PROBE, WL_SCOPE_CPU, TRUE);
DEFINE_ROW(cpu_syscalls, "cpu-syscalls", WL_SPANS_SYSCALL, WL_SCOPE_CPU, FALSE);
DEFINE_ROW(cpu_work, "cpu-work", WL_SPANS_WORK, WL_SCOPE_CPU, FALSE);
DEFINE_ROW(cpu_timers, "cpu-timers", WL_SPANS_TIMER, WL_SCOPE_CPU, FALSE);
DEFINE_ROW(cpu_samples, "cpu-samples", WL_SPANS_SAMPLE, WL_SCOPE_CPU, TRUE);
DEFINE_ROW(cpu_calls, "cpu-calls", WL_SPANS_CALL, WL_SCOPE_CPU, TRUE);
