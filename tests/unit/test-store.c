/* The event store and the computed order, against a plain sorted list. */
#include "events/density.h"
#include "events/order.h"
#include "made-up.h"

#define N_CPUS 5
#define N_EDGES 40

typedef struct {
    WlTime time;
    guint32 stream, index;
    guint64 location;
    int pid;
} Plain;

static int compare_plain(gconstpointer a, gconstpointer b)
{
    const Plain *left = a, *right = b;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return left->stream != right->stream ? (int)left->stream - (int)right->stream
                                         : (int)left->index - (int)right->index;
}

static WlTrace *make_trace(GRand *random, GArray *plain)
{
    g_autoptr(WlBuilder) builder = wl_builder_new("made up", NULL);
    WlEvent event = {.type = add_type(builder, "tick", NULL)};
    for (guint32 id = 0; id < 2 * N_CPUS; id++) {
        WlIntake *intake =
            wl_builder_add_stream(builder, id < N_CPUS ? "" : "other", id % N_CPUS, NULL, NULL);
        guint64 location = 0;
        event.time = 0;
        for (guint32 i = 0, count = id == 3 ? 0 : g_rand_int_range(random, 1, 900); i < count;
             i++) {
            event.time += bursty_step(random);
            location += bursty_step(random);
            event.pid = g_rand_int_range(random, 0, 4) ? event.pid : g_rand_int_range(random, 1, 6);
            wl_intake_add(intake, &event, location);
            g_array_append_vals(plain, &(Plain){event.time, id, i, location, event.pid}, 1);
        }
    }
    g_array_sort(plain, compare_plain);
    return wl_builder_finish(builder, NULL);
}

static void check_row(const WlTrace *trace, WlEventRef ref, const Plain *expected, guint64 row)
{
    g_assert_cmpuint(ref.stream->id, ==, expected->stream);
    g_assert_cmpuint(ref.index, ==, expected->index);
    g_assert_cmpint(wl_stream_time(ref.stream, ref.index), ==, expected->time);
    g_assert_cmpuint(wl_stream_location(ref.stream, ref.index, &(guint32){0}), ==, expected->location);
    g_assert_cmpint(wl_stream_pid(ref.stream, ref.index), ==, expected->pid);
    g_assert_cmpuint(wl_order_row_of(trace, ref), ==, row);
}

static void test_order(void)
{
    for (guint32 seed = 0; seed < 6; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) plain = g_array_new(FALSE, FALSE, sizeof(Plain));
        g_autoptr(WlTrace) trace = make_trace(random, plain);
        g_assert_cmpuint(trace->n_events, ==, plain->len);
        for (guint first = 0; first <= plain->len; first += first + 7 < plain->len ? 7 : 1) {
            g_autoptr(WlCursor) cursor = wl_cursor_new(trace, first);
            WlEventRef ref;
            for (guint row = first; row < MIN(first + 9, plain->len); row++) {
                g_assert_true(wl_cursor_next(cursor, &ref));
                check_row(trace, ref, &g_array_index(plain, Plain, row), row);
            }
            g_assert_cmpint(wl_cursor_next(cursor, &ref), ==, first + 9 < plain->len);
        }
    }
}

static void test_density(void)
{
    for (guint32 seed = 0; seed < 40; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) plain = g_array_new(FALSE, FALSE, sizeof(Plain));
        g_autoptr(WlTrace) trace = make_trace(random, plain);
        WlTime edges[N_EDGES + 1] = {(WlTime)seed - 20};
        for (guint i = 1; i <= N_EDGES; i++)
            edges[i] =
                MAX(edges[i - 1],
                    g_array_index(plain, Plain, (plain->len - 1) * i / N_EDGES).time + i % 2);

        guint32 of_cpu[N_EDGES] = {0}, of_task[N_EDGES] = {0};
        wl_density_of_cpu(trace, NULL, seed % N_CPUS, edges, N_EDGES, of_cpu);
        wl_density_of_task(trace, NULL, wl_trace_task_at(trace, 2, 0, 0), edges, N_EDGES, of_task);
        for (guint i = 0; i < N_EDGES; i++) {
            for (guint row = 0; row < plain->len; row++) {
                const Plain *event = &g_array_index(plain, Plain, row);
                gboolean inside = event->time >= edges[i] && event->time < edges[i + 1];
                of_cpu[i] -= inside && event->stream % N_CPUS == seed % N_CPUS;
                of_task[i] -= inside && event->pid == 2;
            }
            g_assert_cmpuint(of_cpu[i], ==, 0);
            g_assert_cmpuint(of_task[i], ==, 0);
        }
    }
}

static void test_reused_pid(void)
{
    g_autoptr(WlBuilder) builder = wl_builder_new("made up", NULL);
    const char *const *fields = (const char *[]){"prev_pid", "next_pid", "prev_state", NULL};
    const gint64 child = 7, born[] = {child, 0, 0}, runs[] = {0, child, 0}, dies[] = {child, 0, 16};
    const WlEventType *fork = add_type(builder, "task_newtask", (const char *[]){"pid", NULL});
    const WlEventType *change = add_type(builder, "sched_switch", fields);
    WlIntake *intake = wl_builder_add_stream(builder, "", 0, NULL, NULL);
    const WlTime lives = 300;
    for (WlTime time = 0; time < 3 * lives; time++) {
        const gint64 *record = time % 3 == 0 ? born : time % 3 == 1 ? runs : dies;
        WlEvent event = {.time = time,
                         .type = record == born ? fork : change,
                         .pid = record == dies ? (int)child : 0,
                         .record = (const guint8 *)record,
                         .size = sizeof born};
        wl_intake_add(intake, &event, 0);
    }
    g_autoptr(WlTrace) trace = wl_builder_finish(builder, NULL);
    for (WlTime time = 0; time < 3 * lives; time++)
        g_assert_cmpint(wl_trace_task_at(trace, (int)child, 0, time)->born, ==, time / 3 * 3);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/store/order", test_order);
    g_test_add_func("/store/density", test_density);
    g_test_add_func("/store/reused-pid", test_reused_pid);
    return g_test_run();
}
