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
    g_assert_cmpuint(wl_stream_location(ref.stream, ref.index, &(guint32){0}), ==,
                     expected->location);
    g_assert_cmpint(wl_stream_pid(ref.stream, ref.index), ==, expected->pid);
    g_assert_cmpuint(wl_order_row_in(trace, NULL, ref), ==, row);
}

static void test_order(void)
{
    for (guint32 seed = 0; seed < 6; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) plain = g_array_new(FALSE, FALSE, sizeof(Plain));
        g_autoptr(WlTrace) trace = make_trace(random, plain);
        g_assert_cmpuint(trace->n_events, ==, plain->len);
        for (guint first = 0; first <= plain->len; first += first + 7 < plain->len ? 7 : 1) {
            g_autoptr(WlCursor) cursor = wl_cursor_new_in(trace, NULL, first);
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

#define N_DAMAGED_EVENTS 30000
#define PIECE_LENGTH 300

static void add_piece(WlIntake *intake, const WlEvent *events, guint first)
{
    for (guint i = first; i < first + PIECE_LENGTH; i++)
        wl_intake_add(intake, &events[i], (guint64)i * 40);
}

static gboolean join_piece(WlIntake *intake, const WlEvent *events, guint first)
{
    WlIntake *sequel = wl_intake_new_sequel(intake);
    add_piece(sequel, events, first);
    gboolean is_joined = wl_intake_join(intake, sequel);
    wl_intake_free(sequel);
    return is_joined;
}

/* Some switches name an impossible task, and some events an impossible emitter. */
static WlTrace *make_damaged_trace(gboolean joins)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(WlBuilder) builder = wl_builder_new("made up", NULL);
    const WlEventType *types[] = {
        add_type(builder, "tick", NULL),
        add_type(builder, "sched_switch",
                 (const char *[]){"prev_pid", "next_pid", "prev_state", NULL})};
    static const gint64 records[][3] = {{1, 2, 0}, {2, 1, 1}, {1, -5, 0}};
    g_autofree WlEvent *events = g_new(WlEvent, N_DAMAGED_EVENTS);
    WlEvent event = {.size = sizeof records[0]};
    for (guint i = 0; i < N_DAMAGED_EVENTS; i++) {
        event.time += bursty_step(random);
        event.type = types[g_rand_int_range(random, 0, 2)];
        event.record = (const guint8 *)records[g_rand_int_range(random, 0, 21) / 10];
        event.pid = g_rand_int_range(random, 0, 200) ? g_rand_int_range(random, 1, 3) : -7;
        events[i] = event;
    }
    WlIntake *intake = wl_builder_add_stream(builder, "", 0, NULL, NULL);
    guint n_joined = 0;
    for (guint first = 0; first < N_DAMAGED_EVENTS; first += PIECE_LENGTH) {
        if (joins && join_piece(intake, events, first))
            n_joined++;
        else
            add_piece(intake, events, first);
    }
    g_assert_cmpint(n_joined > N_DAMAGED_EVENTS / PIECE_LENGTH / 2, ==, joins);
    return wl_builder_finish(builder, NULL);
}

static void check_same_steps(const WlSteps *a, const WlSteps *b)
{
    g_assert_cmpuint(a->length, >, 100);
    g_assert_cmpmem(a->times, a->length * sizeof *a->times, b->times, b->length * sizeof *b->times);
    g_assert_cmpmem(a->values, a->length * sizeof *a->values, b->values,
                    b->length * sizeof *b->values);
}

static void test_sequels(void)
{
    g_autoptr(WlTrace) joined = make_damaged_trace(TRUE), whole = make_damaged_trace(FALSE);
    const WlStream *a = wl_trace_stream(joined, 0), *b = wl_trace_stream(whole, 0);
    g_assert_cmpuint(a->length, ==, N_DAMAGED_EVENTS);
    for (guint32 i = 0, anchor = 0; i < N_DAMAGED_EVENTS; i++) {
        g_assert_cmpint(wl_stream_time(a, i), ==, wl_stream_time(b, i));
        g_assert_cmpint(wl_stream_pid(a, i), ==, wl_stream_pid(b, i));
        g_assert_cmpuint(a->types[i], ==, b->types[i]);
        g_assert_cmpuint(wl_stream_location(a, i, &anchor), ==, (guint64)i * 40);
    }
    g_assert_cmpuint(wl_trace_type(joined, 1)->count, ==, wl_trace_type(whole, 1)->count);
    check_same_steps(&joined->blind, &whole->blind);
    check_same_steps(&joined->cpus[0].tasks, &whole->cpus[0].tasks);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/store/order", test_order);
    g_test_add_func("/store/density", test_density);
    g_test_add_func("/store/reused-pid", test_reused_pid);
    g_test_add_func("/store/sequels", test_sequels);
    return g_test_run();
}
