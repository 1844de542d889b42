/* measure FILE [WHAT...]: times the model and the drawing on one trace, and prints JSON. */
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

#include "arrange.h"
#include "base/column.h"
#include "base/program.h"
#include "events/decoder.h"
#include "events/order.h"
#include "filter/filter.h"
#include "incidents/incidents.h"
#include "paint.h"
#include "readers/dat/source.h"
#include "readers/load.h"

#define FRAME_WIDTH 1920
#define FRAME_HEIGHT 1000
#define FRAME_ROWS 40
#define TOUCHED_MB 512
#define ZOOM_STEP 0.8

/* In seconds. With $MEASURE_CPU, CPU time, which a busy machine disturbs less. */
static double now(void)
{
    struct timespec time;
    clock_gettime(g_getenv("MEASURE_CPU") ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void print(const char *key, double value)
{
    printf(", \"%s\": %.6g", key, value);
}

static int compare_doubles(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The least that any reader must do: fetch each page, and find each record and its time. */
static guint64 walk_page(const WlFtrace *ftrace, const guint8 *page, guint64 *checksum)
{
    guint64 count = 0, time = wl_load64(page, FALSE);
    const guint8 *at = page + 16, *end = at + (wl_load64(page + 8, FALSE) & 0x7ffffff);
    while (at < end) {
        guint32 header = wl_load32(at, FALSE), type = header & 31, word = wl_load32(at + 4, FALSE);
        if (header == 29)
            break;
        time += (header >> 5) + (type == 30 ? (guint64)word << 27 : 0);
        *checksum += time + (type < 29 ? (gsize)ftrace->types[wl_load16(at + 4, FALSE)] : 0);
        count += type < 29;
        at += 4 + (type == 0 || type == 29 ? word : type < 29 ? 4 * type : 4);
    }
    return count;
}

static void measure_walk(const WlTrace *trace)
{
    WlDatSource *source = wl_trace_source(trace, 0)->data;
    if (wl_trace_source(trace, 0)->class != &wl_dat_source_class)
        return;
    guint64 count = 0, checksum = 0;
    double start = now();
    for (WlDatStream *stream = source->streams; stream < source->streams + source->n_streams;
         stream++) {
        g_auto(WlChunkReader) reader = {0};
        g_auto(WlChunkView) view = {0};
        gsize size = stream->extent.page_size;
        for (guint64 at = 0; at + size <= stream->chunks.size; at += size)
            count += walk_page(source->ftrace,
                               wl_chunks_read(&stream->chunks, &reader, &view, at, size, FALSE),
                               &checksum);
    }
    print("walk_s", now() - start);
    g_assert_cmpuint(count, ==, trace->n_events);
    g_assert_cmpuint(checksum, !=, 0);
}

static void print_use_so_far(void)
{
    struct rusage use;
    getrusage(RUSAGE_SELF, &use);
    print("load_user_s", (double)use.ru_utime.tv_sec + (double)use.ru_utime.tv_usec / 1e6);
    print("load_system_s", (double)use.ru_stime.tv_sec + (double)use.ru_stime.tv_usec / 1e6);
    print("load_mb", (double)use.ru_maxrss / 1024);
}

/* A virtual machine may give idle memory back to its host, which makes the first touch dear. */
static void measure_memory(const WlTrace *trace)
{
    static const char *const keys[] = {"idle_ms_per_mb", "recent_ms_per_mb"};
    g_usleep(8 * (gulong)G_USEC_PER_SEC);
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        gsize size = (gsize)TOUCHED_MB << 20;
        double start = now();
        volatile char *bytes = wl_column_resize(NULL, 0, size);
        for (gsize at = 0; at < size; at += 4096)
            bytes[at] = 1;
        print(keys[i], (now() - start) * 1000 / TOUCHED_MB);
        wl_column_resize((char *)bytes, size, 0);
    }
}

static void measure_analysis(const WlTrace *trace)
{
    double start = now();
    wl_rows_prepare(trace);
    print("prepare_s", now() - start);
    start = now();
    g_array_unref(wl_latency_table(trace, WL_LATENCY_WAKEUP, WL_ALL_TIME));
    print("latency_s", now() - start);
    start = now();
    WlIncidentOptions options = WL_DEFAULT_INCIDENT_OPTIONS;
    g_autoptr(WlIncidents) incidents = wl_find_incidents(trace, &options, NULL, NULL);
    print("incidents_s", now() - start);

    double longest = 0;
    for (guint i = 0; i < incidents->list->len; i++) {
        start = now();
        wl_explanation_unref(wl_explain_incident(incidents, i));
        double taken = now() - start;
        longest = MAX(longest, taken);
    }
    print("explain_ms", longest * 1000);
}

/* A jump finds a row and reads a screenful of text. */
static void measure_jumps(const WlTrace *trace)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    double longest = 0;
    for (guint jump = 0; jump < 200; jump++) {
        double start = now();
        g_autoptr(WlCursor) cursor = wl_cursor_new_in(
            trace, NULL, (guint64)(g_rand_double(random) * (double)trace->n_events));
        WlEventRef ref;
        WlEvent event;
        for (guint row = 0; row < 50 && wl_cursor_next(cursor, &ref); row++)
            if (wl_decoder_read(decoder, ref, &event))
                wl_decoder_text(decoder, &event);
        double taken = now() - start;
        longest = MAX(longest, taken);
    }
    print("jump_ms", longest * 1000);
}

static void measure_filters(const WlTrace *trace)
{
    static const char *const filters[][2] = {
        {"filter_event", "sched_switch"},
        {"filter_task", "TASK == \"hackbench\""},
        {"filter_cpu", "CPU == 1"},
        {"filter_field", "sched_switch: prev_state != 0"},
        {"filter_every_record", "common_flags & 1"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(filters); i++) {
        double start = now();
        WlPlace place;
        g_autoptr(WlFilter) filter = wl_filter_parse(trace, filters[i][1], &place, NULL);
        wl_event_set_unref(wl_filter_run(filter, NULL, NULL, NULL));
        print(filters[i][0], (double)trace->n_events / (now() - start) / 1e6);
    }
}

static int compare_activity(gconstpointer a, gconstpointer b)
{
    guint32 left = (*(WlTask *const *)a)->switches, right = (*(WlTask *const *)b)->switches;
    return (left < right) - (left > right);
}

/* The plot, up to 20 CPUs, and of the tasks alive at `time` those that switch most. */
static WlScene *make_scene(const WlTrace *trace, WlTime time)
{
    WlScene *scene = wl_scene_new(&wl_row_kinds, trace, NULL);
    wl_scene_add_row(scene, &wl_latency_row, 0);
    for (guint cpu = 0; cpu < MIN(trace->n_cpus, FRAME_ROWS / 2); cpu++)
        wl_scene_add_row(scene, &wl_cpu_row, cpu);
    g_autoptr(GPtrArray) tasks = g_ptr_array_new();
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++)
        if (wl_trace_task(trace, id)->born <= time && wl_trace_task(trace, id)->died >= time)
            g_ptr_array_add(tasks, trace->tasks->pdata[id]);
    g_ptr_array_sort(tasks, compare_activity);
    for (guint i = 0; i < tasks->len && scene->rows->len <= FRAME_ROWS; i++)
        wl_scene_add_row(scene, &wl_task_row, ((const WlTask *)tasks->pdata[i])->id);
    for (guint i = 1; i < scene->rows->len; i++)
        ((WlRow *)scene->rows->pdata[i])->height = 20;
    return scene;
}

static double paint_frame(WlCanvas *canvas, cairo_surface_t *surface, const WlScene *scene)
{
    double start = now();
    g_auto(WlLayout) layout = {0};
    wl_layout_init(&layout, scene, (WlBox){0, 0, FRAME_WIDTH, FRAME_HEIGHT},
                   (WlLayoutOptions){TRUE, WL_HEADING_WIDTH, 0, 0});
    wl_canvas_begin(canvas, surface, FRAME_WIDTH, FRAME_HEIGHT, 1, wl_theme_find("light"));
    wl_paint(canvas, scene, &layout);
    wl_canvas_end(canvas);
    return (now() - start) * 1000;
}

/* Zooms from the whole trace down to a microsecond, around waits all along it. */
static void measure_frames(const WlTrace *trace)
{
    const WlSeries *waits = &wl_latencies(trace, WL_LATENCY_WAKEUP, WL_NO_TASK)->certain;
    g_autoptr(WlCanvas) canvas = wl_canvas_new("Cantarell 11");
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, FRAME_WIDTH, FRAME_HEIGHT);
    for (guint place = 1; place < 14 && waits->length > 0; place++) {
        WlTime time = waits->points[(guint64)waits->length * place / 14 + place % 2].time;
        g_autoptr(WlScene) scene = make_scene(trace, time);
        paint_frame(canvas, surface, scene);
        while (wl_range_length(scene->view) > WL_MICROSECOND) {
            WlRange view = scene->view;
            scene->view = (WlRange){time - (WlTime)((double)(time - view.from) * ZOOM_STEP),
                                    time + (WlTime)((double)(view.to - time) * ZOOM_STEP)};
            double taken = paint_frame(canvas, surface, scene);
            g_array_append_val(times, taken);
        }
    }
    cairo_surface_destroy(surface);
    g_array_sort(times, compare_doubles);
    if (times->len == 0)
        return;
    print("frame_p50_ms", g_array_index(times, double, times->len / 2));
    print("frame_p99_ms", g_array_index(times, double, times->len * 99 / 100));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*measure)(const WlTrace *trace);
    } measures[] = {
        {"walk", measure_walk},       {"analysis", measure_analysis}, {"jumps", measure_jumps},
        {"filters", measure_filters}, {"frames", measure_frames},     {"memory", measure_memory},
    };
    wl_program_init();
    g_autoptr(GError) error = NULL;
    double start = now();
    g_autoptr(WlTrace) trace = argc > 1 ? wl_trace_load(argv[1], NULL, &error) : NULL;
    if (!trace) {
        g_printerr("%s\n", error ? error->message : "Usage: measure FILE [WHAT...]");
        return 1;
    }
    printf("{\"events\": %" G_GUINT64_FORMAT, trace->n_events);
    print("load_s", now() - start);
    print_use_so_far();
    for (gsize i = 0; i < G_N_ELEMENTS(measures); i++)
        if (argc == 2 || g_strv_contains((const char *const *)argv + 2, measures[i].name))
            measures[i].measure(trace);
    puts("}");
    return 0;
}
