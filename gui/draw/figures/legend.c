#include "figures/legend.h"

#include <glib/gi18n-lib.h>

#include "base/compare.h"
#include "figures/call-outs.h"

#define MOST_TASKS 5
#define LINE_HEIGHT 20.0
#define SAMPLE_WIDTH 20.0
#define SAMPLE_GAP 6.0
#define ENTRY_GAP 18.0
#define CAST_WIDTH 800.0

typedef enum {
    KEY_RUNNING,
    KEY_WOKEN,
    KEY_PREEMPTED,
    KEY_BRIEF_WAIT,
    KEY_SLEEPING,
    KEY_BLOCKED,
    KEY_STOPPED,
    KEY_HARD_INTERRUPT,
    KEY_SOFT_INTERRUPT,
    KEY_UNKNOWN,
    KEY_WAKE,
    KEY_MIGRATION,
    KEY_POINT,
    KEY_CYCLE_POINT,
    KEY_EVENTS,
    N_KEYS,
} Key;

static const char *const key_labels[N_KEYS] = {
    [KEY_RUNNING] = N_("running"),
    [KEY_WOKEN] = N_("waiting for a CPU"),
    [KEY_PREEMPTED] = N_("preempted"),
    [KEY_BRIEF_WAIT] = N_("brief waits"),
    [KEY_SLEEPING] = N_("sleeping"),
    [KEY_BLOCKED] = N_("blocked"),
    [KEY_STOPPED] = N_("stopped"),
    [KEY_HARD_INTERRUPT] = N_("interrupt"),
    [KEY_SOFT_INTERRUPT] = N_("softirq"),
    [KEY_UNKNOWN] = N_("not recorded"),
    [KEY_WAKE] = N_("wakes"),
    [KEY_MIGRATION] = N_("moves to another CPU"),
    [KEY_POINT] = N_("one wait"),
    [KEY_CYCLE_POINT] = N_("one cycle"),
    [KEY_EVENTS] = N_("events"),
};

typedef struct {
    const WlTask *task;
    double width; /* Of its bars on the CPUs. */
} Share;

struct WlLegend {
    gboolean appears[N_KEYS];
    GArray *shares;     /* Share, one for each name, the widest first. */
    GPtrArray *runners; /* WlTask: those of the shares that are listed. */
    WlColor running[3]; /* Of the first tasks that run in rows of their own. */
    guint n_running;
};

static void survey_task(WlLegend *legend, const WlFrame *frame, const WlTask *task)
{
    static const Key keys[] = {
        [WL_STATE_RUNNING] = KEY_RUNNING,     [WL_STATE_WOKEN] = KEY_WOKEN,
        [WL_STATE_PREEMPTED] = KEY_PREEMPTED, [WL_STATE_SLEEPING] = KEY_SLEEPING,
        [WL_STATE_BLOCKED] = KEY_BLOCKED,     [WL_STATE_STOPPED] = KEY_STOPPED,
        [WL_STATE_UNKNOWN] = KEY_UNKNOWN,
    };
    gboolean runs = FALSE, has_brief_wait = FALSE;
    WlPiece piece;
    for (WlSweep sweep = wl_sweep(frame, &task->states); wl_sweep_next(&sweep, &piece);) {
        WlState state = wl_span_class(piece.value);
        runs |= state == WL_STATE_RUNNING ||
                (piece.is_mixed && wl_piece_share(&piece, WL_STATE_RUNNING) > 0);
        /* A narrow wait is all outline, and so a solid mark. */
        if (wl_state_is_waiting(state) && piece.width < SAMPLE_GAP)
            has_brief_wait = TRUE;
        else
            legend->appears[keys[state]] = TRUE;
        has_brief_wait |= piece.is_mixed && (wl_piece_share(&piece, WL_STATE_WOKEN) > 0 ||
                                             wl_piece_share(&piece, WL_STATE_PREEMPTED) > 0);
    }
    legend->appears[KEY_BRIEF_WAIT] |= has_brief_wait;
    legend->appears[KEY_RUNNING] |= runs;
    if (runs && legend->n_running < G_N_ELEMENTS(legend->running))
        legend->running[legend->n_running++] = wl_theme_task_color(frame->theme, task);
}

/* The path draws every wait plain, also one that the task's own row shows hatched or asleep. */
static void survey_path(WlLegend *legend, const WlFrame *frame, const WlPath *path)
{
    WlRange view = frame->viewport.view;
    WlTime least = MAX(wl_viewport_duration(&frame->viewport, SAMPLE_GAP), 1), waited = 0;
    for (guint i = 0; i < path->segments->len; i++) {
        const WlSegment *segment = &g_array_index(path->segments, WlSegment, i);
        WlTime shown = MAX(MIN(segment->to, view.to) - MAX(segment->from, view.from), 0);
        waited = segment->phase & WL_PHASES_LATE ? waited + shown : 0;
        legend->appears[KEY_WOKEN] |= waited >= least;
    }
}

static gboolean shows_any(const WlFrame *frame, const WlSteps *steps)
{
    WlPiece piece;
    WlSweep sweep = wl_sweep(frame, steps);
    return wl_sweep_next(&sweep, &piece);
}

static void add_share(GArray *shares, const WlTask *task, double width)
{
    for (guint i = 0; i < shares->len; i++) {
        Share *share = &g_array_index(shares, Share, i);
        if (g_str_equal(share->task->name, task->name)) {
            share->width += width;
            return;
        }
    }
    Share share = {task, width};
    g_array_append_val(shares, share);
}

static void survey_cpu(WlLegend *legend, const WlFrame *frame, const WlCpu *cpu)
{
    legend->appears[KEY_HARD_INTERRUPT] |= shows_any(frame, &cpu->interrupts[WL_INTERRUPT_HARD]);
    legend->appears[KEY_SOFT_INTERRUPT] |= shows_any(frame, &cpu->interrupts[WL_INTERRUPT_SOFT]);
    legend->appears[KEY_UNKNOWN] |= shows_any(frame, &cpu->blind);
    WlPiece piece;
    for (WlSweep sweep = wl_sweep(frame, &cpu->tasks);
         frame->trace->contents & WL_HAS_SWITCH && wl_sweep_next(&sweep, &piece);) {
        if (wl_span_class(piece.value) == WL_CPU_UNKNOWN)
            legend->appears[KEY_UNKNOWN] = TRUE;
        else
            add_share(legend->shares, wl_trace_task(frame->trace, wl_span_payload(piece.value)),
                      piece.width * (piece.is_mixed ? wl_piece_share(&piece, WL_CPU_BUSY) : 1));
    }
}

static gboolean has_end(const WlScene *scene, gboolean is_wake, guint32 task, int cpu)
{
    return (is_wake && wl_scene_find_row(scene, &wl_task_row, task)) ||
           wl_scene_find_row(scene, &wl_cpu_row, cpu);
}

static void survey_arrows(WlLegend *legend, const WlScene *scene)
{
    /* Seen from afar, a focus gets no arrows. */
    if (wl_explanation_length(scene->focus) < wl_range_length(scene->view) / 16)
        return;
    for (guint i = 0; i < scene->focus->edges->len; i++) {
        const WlEdge *edge = &g_array_index(scene->focus->edges, WlEdge, i);
        gboolean is_wake = edge->kind == WL_EDGE_WAKE;
        legend->appears[is_wake ? KEY_WAKE : KEY_MIGRATION] |=
            wl_range_is_in_view((WlRange){edge->time, edge->time}, scene->view) &&
            has_end(scene, is_wake, edge->from_task, edge->from_cpu) &&
            has_end(scene, is_wake, edge->to_task, edge->to_cpu);
    }
}

static gboolean has_points(const WlScene *scene)
{
    if (wl_latency_advice(scene->trace, scene->kind))
        return FALSE;
    const WlSeries *all = &wl_latencies(scene->trace, scene->kind, WL_NO_TASK)->certain;
    return wl_series_count_before(all, scene->view.to) >
           wl_series_count_before(all, scene->view.from);
}

WL_DEFINE_DESCENDING(compare_shares, Share, width)

static gboolean is_named(gconstpointer task, gconstpointer name)
{
    return g_str_equal(((const WlTask *)task)->name, name);
}

static void add_to_cast(GPtrArray *cast, const WlTask *task)
{
    if (!g_ptr_array_find_with_equal_func(cast, task->name, is_named, NULL))
        g_ptr_array_add(cast, (gpointer)task);
}

static GPtrArray *find_tasks_with_rows(const WlScene *scene)
{
    GPtrArray *tasks = g_ptr_array_new();
    for (guint i = 0; i < scene->rows->len; i++) {
        const WlRow *row = scene->rows->pdata[i];
        if (wl_row_is_primary(row, &wl_task_row))
            add_to_cast(tasks, wl_trace_task(scene->trace, row->id));
    }
    return tasks;
}

/* The legend leaves out tasks that have a row, and any whose colour is already taken. */
static void choose_runners(WlLegend *legend, const WlScene *scene, const WlTheme *theme)
{
    g_autoptr(GPtrArray) keyed = find_tasks_with_rows(scene);
    for (guint i = 0; i < legend->shares->len && legend->runners->len < MOST_TASKS; i++) {
        const Share *share = &g_array_index(legend->shares, Share, i);
        gboolean is_taken = FALSE;
        for (guint k = 0; k < keyed->len; k++)
            is_taken |= wl_theme_task_color(theme, keyed->pdata[k]) ==
                        wl_theme_task_color(theme, share->task);
        if (is_taken || share->width < SAMPLE_GAP)
            continue;
        g_ptr_array_add(keyed, (gpointer)share->task);
        g_ptr_array_add(legend->runners, (gpointer)share->task);
    }
}

WlLegend *wl_legend_new(const WlFigure *figure, const WlTheme *theme, double width)
{
    const WlScene *scene = figure->scene;
    WlLegend *legend = g_new0(WlLegend, 1);
    legend->shares = g_array_new(FALSE, FALSE, sizeof(Share));
    legend->runners = g_ptr_array_new();
    WlCanvas ruler = {.scale = figure->medium.scale, .theme = theme};
    g_auto(WlFrame) frame = {0};
    wl_frame_init(&frame, &ruler, scene, (WlViewport){scene->view, 0, width});
    for (guint i = 0; i < scene->rows->len; i++) {
        const WlRow *row = scene->rows->pdata[i];
        if (wl_row_is_primary(row, &wl_task_row) && scene->trace->contents & WL_HAS_SWITCH)
            survey_task(legend, &frame, wl_trace_task(scene->trace, row->id));
        else if (wl_row_is_primary(row, &wl_cpu_row))
            survey_cpu(legend, &frame, &scene->trace->cpus[row->id]);
        else if (wl_row_is_primary(row, &wl_latency_row))
            legend->appears[scene->kind == WL_LATENCY_CYCLE ? KEY_CYCLE_POINT : KEY_POINT] =
                has_points(scene);
        else if (wl_row_is_primary(row, &wl_path_row) && scene->focus)
            survey_path(legend, &frame, &scene->focus->path);
        legend->appears[KEY_EVENTS] |=
            !figure->is_incident &&
            (wl_row_is_primary(row, &wl_task_row) || wl_row_is_primary(row, &wl_cpu_row));
    }
    if (scene->focus)
        survey_arrows(legend, scene);
    g_array_sort(legend->shares, compare_shares);
    choose_runners(legend, scene, theme);
    return legend;
}

void wl_legend_free(WlLegend *legend)
{
    g_ptr_array_unref(legend->runners);
    g_array_unref(legend->shares);
    g_free(legend);
}

GPtrArray *wl_figure_cast(const WlFigure *figure)
{
    GPtrArray *cast = find_tasks_with_rows(figure->scene);
    WlLegend *legend = wl_legend_new(figure, wl_paper_theme(figure->paper), CAST_WIDTH);
    for (guint i = 0; i < MIN(legend->shares->len, 2 * MOST_TASKS); i++)
        add_to_cast(cast, g_array_index(legend->shares, Share, i).task);
    wl_legend_free(legend);
    return cast;
}

static WlBox band(WlBox box, double width, double height)
{
    return (WlBox){box.x + (box.width - width) / 2, box.y + (box.height - height) / 2, width,
                   height};
}

static void paint_sample(const WlLegend *legend, WlCanvas *canvas, Key key, WlBox box)
{
    const WlTheme *theme = canvas->theme;
    WlBox bar = band(box, box.width, 11);
    double middle = box.y + box.height / 2;
    switch (key) {
    case KEY_RUNNING:
        bar.width /= MAX(legend->n_running, 1);
        for (guint i = 0; i < legend->n_running; i++, bar.x += bar.width)
            wl_canvas_fill(canvas, bar, legend->running[i]);
        break;
    case KEY_WOKEN:
    case KEY_PREEMPTED:
        wl_canvas_fill(canvas, bar, theme->waiting_fill);
        if (key == KEY_PREEMPTED)
            wl_canvas_hatch(canvas, bar, wl_color_fade(theme->waiting, 0.7));
        wl_canvas_outline(canvas, bar, 1, theme->waiting);
        break;
    case KEY_BRIEF_WAIT:
        wl_canvas_fill(canvas, band(box, 2, 11), theme->waiting);
        break;
    case KEY_SLEEPING:
        wl_canvas_fill(canvas, band(box, box.width, 2), theme->sleeping);
        break;
    case KEY_BLOCKED:
        wl_canvas_fill(canvas, band(box, box.width, 6), theme->blocked);
        break;
    case KEY_STOPPED:
        wl_canvas_outline(canvas, band(box, box.width, 6), 1, theme->dim_text);
        break;
    case KEY_HARD_INTERRUPT:
    case KEY_SOFT_INTERRUPT:
        wl_canvas_fill(canvas, band(box, 3, 10),
                       key == KEY_HARD_INTERRUPT ? theme->hard_interrupt : theme->soft_interrupt);
        break;
    case KEY_UNKNOWN:
        wl_canvas_hatch(canvas, bar, theme->unknown);
        break;
    case KEY_WAKE:
    case KEY_MIGRATION:
        for (int x = 0; x < 14; x += 7)
            wl_canvas_fill(canvas,
                           (WlBox){box.x + x + 2, middle - 0.6, key == KEY_WAKE ? 7 : 4, 1.2},
                           theme->text);
        wl_canvas_dot(canvas, box.x + 2.4, middle, 2.4, theme->text);
        wl_canvas_arrowhead(canvas, box.x + box.width, middle, 1, 0, theme->text);
        break;
    case KEY_POINT:
    case KEY_CYCLE_POINT:
        wl_canvas_dot(canvas, box.x + box.width / 2, middle, 2.6, theme->dim_text);
        break;
    default:
        for (int x = 0; x < box.width; x += 3)
            wl_canvas_fill(canvas, (WlBox){box.x + x, middle - 1.5, 1, 3},
                           wl_color_fade(theme->tick, 0.6));
    }
}

static double sample_width(guint entry)
{
    gboolean is_narrow = entry == KEY_BRIEF_WAIT || entry == KEY_HARD_INTERRUPT ||
                         entry == KEY_SOFT_INTERRUPT || entry == KEY_POINT ||
                         entry == KEY_CYCLE_POINT;
    return entry >= N_KEYS ? 10 : is_narrow ? 5 : SAMPLE_WIDTH;
}

/* Flows the keys and then the tasks into lines, and returns their height. */
static double flow(const WlLegend *legend, WlCanvas *canvas, WlBox box, gboolean paints)
{
    double x = 0, height = 0;
    for (guint entry = 0; entry < N_KEYS + legend->runners->len; entry++) {
        const WlTask *task = entry < N_KEYS ? NULL : legend->runners->pdata[entry - N_KEYS];
        if (!task && !legend->appears[entry])
            continue;
        const char *label = task ? wl_shown_task(canvas->namer, task) : _(key_labels[entry]);
        double indent = sample_width(entry) + SAMPLE_GAP;
        double width = wl_canvas_text_width(canvas, label, WL_TEXT_SMALL);
        if (height == 0 || x + indent + width > box.width) {
            x = 0;
            height += LINE_HEIGHT;
        }
        WlBox sample = {box.x + x, box.y + height - LINE_HEIGHT, sample_width(entry), LINE_HEIGHT};
        if (paints && task)
            wl_canvas_fill_rounded(canvas, band(sample, 10, 10), 3,
                                   wl_theme_task_color(canvas->theme, task));
        else if (paints)
            paint_sample(legend, canvas, entry, sample);
        if (paints)
            wl_canvas_text(
                canvas, (WlBox){sample.x + indent, sample.y, box.width - x - indent, LINE_HEIGHT},
                label, WL_TEXT_SMALL, canvas->theme->dim_text);
        x += indent + width + ENTRY_GAP;
    }
    return height;
}

double wl_legend_height(const WlLegend *legend, WlCanvas *canvas, double width)
{
    return flow(legend, canvas, (WlBox){.width = width}, FALSE);
}

void wl_legend_paint(const WlLegend *legend, WlCanvas *canvas, WlBox box)
{
    flow(legend, canvas, box, TRUE);
}
