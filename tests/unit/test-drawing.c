/* What reaches the pixels: no span is rounded away, and no spike is lost in a crowd. */
#include "frame.h"
#include "made-up.h"
#include "paint.h"
#include "readers/load.h"

#define WIDTH 900
#define HEIGHT 420
#define N_CYCLES 1000000
#define EVENTS_PER_CYCLE 97

static void check_sweep(const WlFrame *frame, const WlSteps *steps)
{
    g_autofree guint8 *painted = g_malloc0(frame->n_columns);
    WlPiece piece;
    double right = 0;
    for (WlSweep sweep = wl_sweep(frame, steps); wl_sweep_next(&sweep, &piece);) {
        g_assert_cmpfloat(piece.x, >=, right);
        right = piece.x + piece.width;
        memset(painted + (int)piece.x, 1, (gsize)piece.width);
        /* A piece strays from its step by a column at most, and by half another in a crowd. */
        double reach = piece.is_mixed ? 1.501 : 1.001;
        g_assert_cmpfloat(wl_viewport_x(&frame->viewport, steps->times[piece.step]), <=,
                          piece.x + reach);
        g_assert_cmpfloat(wl_viewport_x(&frame->viewport, wl_steps_end(steps, piece.step)), >=,
                          right - reach);
    }
    for (guint32 i = 0; i + 1 < steps->length; i++) {
        WlRange view = frame->viewport.view;
        if (!steps->values[i] || steps->times[i] == steps->times[i + 1] ||
            steps->times[i] < view.from || steps->times[i + 1] > view.to)
            continue;
        int first = MAX((int)(wl_viewport_x(&frame->viewport, steps->times[i]) - 0.5), 0);
        int last =
            MIN((int)(wl_viewport_x(&frame->viewport, steps->times[i + 1]) + 0.5), WIDTH - 1);
        g_assert_nonnull(memchr(painted + first, 1, last - first + 1));
    }
}

static void test_no_span_is_lost(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    WlSteps steps = {0};
    WlTrace trace = {0};
    for (guint i = 0; i < 3000; i++)
        wl_steps_append(&steps, trace.end += bursty_step(random), i % 2 ? 0 : wl_span_value(1, i));
    for (int round = 0; round < 1500; round++) {
        WlTime from = steps.times[g_rand_int_range(random, 0, (int)steps.length)] - round % 9;
        WlViewport viewport = {
            {from, from + WL_MIN_VIEW + (time_between(random, 0, trace.end) >> (round % 36))},
            0,
            WIDTH};
        WlCanvas canvas = {.scale = 1};
        WlScene scene = {.trace = &trace};
        g_auto(WlFrame) frame = {0};
        wl_frame_init(&frame, &canvas, &scene, viewport);
        check_sweep(&frame, &steps);
    }
    wl_steps_clear(&steps);
}

static void add_event(WlIntake *intake, const WlEventType *type, WlTime time, gint64 a, gint64 b,
                      gint64 c)
{
    const gint64 fields[] = {a, b, c};
    WlEvent event = {
        .time = time, .type = type, .record = (const guint8 *)fields, .size = sizeof fields};
    wl_intake_add(intake, &event, 0);
}

/* A task wakes every millisecond and waits 10 µs; at cycle `late`, 700 µs. */
static WlTrace *make_periodic_trace(guint late)
{
    g_autoptr(WlBuilder) builder = wl_builder_new("made up", NULL);
    const WlEventType *waking = add_type(builder, "sched_waking", (const char *[]){"pid", NULL});
    const WlEventType *change = add_type(
        builder, "sched_switch", (const char *[]){"prev_pid", "next_pid", "prev_state", NULL});
    const WlEventType *other = add_type(builder, "other", NULL);
    WlIntake *intake = wl_builder_add_stream(builder, "", 0, NULL, NULL);
    for (guint cycle = 0; cycle < N_CYCLES; cycle++) {
        WlTime start = cycle * WL_MILLISECOND, wait = (cycle == late ? 700 : 10) * WL_MICROSECOND;
        add_event(intake, waking, start, 7, 0, 0);
        add_event(intake, change, start + wait, 0, 7, 0);
        add_event(intake, change, start + wait + 50 * WL_MICROSECOND, 7, 0, 1);
        for (guint i = 3; i < EVENTS_PER_CYCLE; i++)
            add_event(intake, other, start + 800 * WL_MICROSECOND + i, 0, 0, 0);
    }
    return wl_builder_finish(builder, NULL);
}

static cairo_surface_t *paint(const WlScene *scene, const WlLayout *layout)
{
    int height = (int)layout->bounds.height;
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, height);
    g_autoptr(WlCanvas) canvas = wl_canvas_new("Sans");
    wl_canvas_begin(canvas, surface, WIDTH, height, 1, wl_theme_find("light"));
    wl_paint(canvas, scene, layout);
    wl_canvas_end(canvas);
    return surface;
}

static GBytes *paint_on_threads(const WlScene *scene, const char *threads)
{
    g_setenv("WAKELINE_THREADS", threads, TRUE);
    g_auto(WlLayout) layout = {0};
    wl_layout_init(&layout, scene, (WlBox){0, 0, WIDTH, 1500},
                   (WlLayoutOptions){TRUE, WL_HEADING_WIDTH, 17, 0});
    cairo_surface_t *surface = paint(scene, &layout);
    return g_bytes_new_with_free_func(cairo_image_surface_get_data(surface),
                                      (gsize)WIDTH * 1500 * 4,
                                      (GDestroyNotify)cairo_surface_destroy, surface);
}

static void test_threads_paint_alike(void)
{
    g_autofree char *path =
        g_build_filename(g_getenv("WAKELINE_TRACES"), "rt-cyclictest-hackbench.dat", NULL);
    g_autoptr(WlTrace) trace = wl_trace_load(path, NULL, NULL);
    g_autoptr(WlScene) scene = wl_scene_new(&wl_row_kinds, trace, NULL);
    wl_scene_add_default_rows(scene, NULL);
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++)
        wl_scene_add_row(scene, &wl_task_row, id);
    for (WlTime length = trace->end - trace->start; length > WL_MICROSECOND; length /= 40) {
        WlTime middle = wl_range_middle(scene->view);
        scene->view = (WlRange){middle - length / 2, middle + length / 2};
        g_autoptr(GBytes) together = paint_on_threads(scene, "4");
        g_autoptr(GBytes) alone = paint_on_threads(scene, "1");
        g_assert_true(g_bytes_equal(alone, together));
    }
}

static void test_a_spike_stays_visible(void)
{
    const guint late = 98765;
    g_autoptr(WlTrace) trace = make_periodic_trace(late);
    g_assert_cmpuint(trace->n_events, ==, 97000000);
    g_autoptr(WlScene) scene = wl_scene_new(&wl_row_kinds, trace, NULL);
    wl_scene_add_default_rows(scene, NULL);
    g_auto(WlLayout) layout = {0};
    wl_layout_init(&layout, scene, (WlBox){0, 0, WIDTH, HEIGHT},
                   (WlLayoutOptions){.heading_width = WL_HEADING_WIDTH});

    cairo_surface_t *surface = paint(scene, &layout);
    WlBox plot = wl_layout_find(&layout, &wl_latency_row, 0)->box;
    const guint32 *pixels = (const guint32 *)cairo_image_surface_get_data(surface);
    int x = (int)wl_viewport_x(&layout.viewport, late * WL_MILLISECOND), y = (int)plot.y;
    while (y < plot.y + plot.height &&
           (int)(pixels[y * WIDTH + x] >> 16 & 255) - (int)(pixels[y * WIDTH + x] & 255) < 150)
        y++;
    g_assert_cmpfloat(y, <, plot.y + plot.height / 4);

    g_auto(WlHit) hit = WL_HIT_INIT;
    wl_layout_hit(&layout, scene, x, y, &hit);
    g_assert_cmpint(hit.wait.start, ==, late * WL_MILLISECOND);
    g_assert_cmpint(hit.wait.end - hit.wait.start, ==, 700 * WL_MICROSECOND);
    cairo_surface_destroy(surface);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/drawing/no-span-is-lost", test_no_span_is_lost);
    g_test_add_func("/drawing/a-spike-stays-visible", test_a_spike_stays_visible);
    g_test_add_func("/drawing/threads-paint-alike", test_threads_paint_alike);
    return g_test_run();
}
