/* The list and the ticks of a random set of events, against a walk over all of them. */
#include "events/density.h"
#include "filter/listing.h"
#include "readers/load.h"

static WlTrace *load(void)
{
    g_autofree char *path = g_build_filename(g_getenv("WAKELINE_TRACES"), "rt-preempted.dat", NULL);
    WlTrace *trace = wl_trace_load(path, NULL, NULL);
    g_assert_nonnull(trace);
    return trace;
}

static WlEventSet *random_set(const WlTrace *trace, GRand *random, double share, GArray *members)
{
    WlEventSet *set = wl_event_set_new(trace);
    g_autoptr(WlCursor) cursor = wl_cursor_new_in(trace, NULL, 0);
    for (WlEventRef ref; wl_cursor_next(cursor, &ref);) {
        if (g_rand_double(random) >= share)
            continue;
        wl_event_set_words(set, ref.stream->id)[ref.index / 64] |= (guint64)1 << ref.index % 64;
        g_array_append_val(members, ref);
    }
    wl_event_set_seal(set);
    return set;
}

static void check_list(const WlTrace *trace, const WlEventSet *set, const GArray *members)
{
    g_assert_cmpuint(wl_event_set_count(set, trace), ==, members->len);
    g_autoptr(WlCursor) cursor = wl_cursor_new_in(trace, set, 0);
    WlEventRef next, sought;
    for (guint row = 0; row < members->len; row++) {
        WlEventRef member = g_array_index(members, WlEventRef, row);
        g_assert_true(wl_cursor_next(cursor, &next) && wl_order_event_at(trace, set, row, &sought));
        g_assert_true(next.stream == member.stream && next.index == member.index);
        g_assert_true(sought.stream == member.stream && sought.index == member.index);
        g_assert_cmpuint(wl_order_row_in(trace, set, member), ==, row);
    }
    g_assert_false(wl_cursor_next(cursor, &next) ||
                   wl_order_event_at(trace, set, members->len, &sought));
}

static void check_ticks(const WlTrace *trace, const WlEventSet *set, const GArray *members,
                        GRand *random)
{
    guint32 length = trace->end - trace->start;
    WlTime middle = trace->start + g_rand_int(random) % length;
    WlTime edges[] = {trace->start, middle, middle + g_rand_int(random) % length};
    const WlTask *task =
        wl_trace_task(trace, g_rand_int_range(random, (int)trace->n_cpus, (int)trace->tasks->len));
    guint32 of_cpu[2] = {0}, of_task[2] = {0};
    wl_density_of_cpu(trace, set, 1, edges, 2, of_cpu);
    wl_density_of_task(trace, set, task, edges, 2, of_task);
    for (guint i = 0; i < members->len; i++) {
        WlEventRef ref = g_array_index(members, WlEventRef, i);
        WlTime time = wl_stream_time(ref.stream, ref.index);
        if (time >= edges[2])
            break;
        of_cpu[time >= middle] -= ref.stream->cpu == 1;
        of_task[time >= middle] -= wl_stream_pid(ref.stream, ref.index) == task->pid &&
                                   time >= task->born && time <= task->died;
    }
    g_assert_cmpuint(of_cpu[0] | of_cpu[1] | of_task[0] | of_task[1], ==, 0);
}

/* Some columns are empty of time, and some edges fall on a member. */
static void check_marks(const WlTrace *trace, const WlEventSet *set, const GArray *members,
                        GRand *random)
{
    enum {
        N_COLUMNS = 200
    };
    guint32 length = trace->end - trace->start, widest = 1 + g_rand_int(random) % (length / 50);
    WlTime edges[N_COLUMNS + 1] = {trace->start - widest + g_rand_int(random) % length};
    for (guint i = 1; i <= N_COLUMNS; i++)
        edges[i] = edges[i - 1] + (i % 7 ? g_rand_int(random) % widest : 0);
    guint8 marks[N_COLUMNS] = {0}, expected[N_COLUMNS] = {0};
    for (guint i = 0, column = 0; i < members->len; i++) {
        WlEventRef ref = g_array_index(members, WlEventRef, i);
        WlTime time = wl_stream_time(ref.stream, ref.index);
        while (column < N_COLUMNS && edges[column + 1] <= time)
            column++;
        if (column == N_COLUMNS || time < edges[0])
            continue;
        if (column % 5 == 0 && !expected[column])
            edges[column] = time;
        expected[column] = 1;
    }
    wl_mark_members(trace, set, edges, N_COLUMNS, marks);
    g_assert_cmpmem(marks, N_COLUMNS, expected, N_COLUMNS);
}

static void test_random_sets(void)
{
    static const double shares[] = {0, 0.001, 0.05, 0.5, 1};
    g_autoptr(WlTrace) trace = load();
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    for (gsize i = 0; i < G_N_ELEMENTS(shares); i++) {
        g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(WlEventRef));
        g_autoptr(WlEventSet) set = random_set(trace, random, shares[i], members);
        check_list(trace, set, members);
        for (guint round = 0; round < 100; round++) {
            check_ticks(trace, set, members, random);
            check_marks(trace, set, members, random);
        }
    }
}

static void check_merged(const WlListing *listing, const GArray *expected)
{
    g_assert_cmpuint(wl_listing_count(listing), ==, expected->len);
    g_autoptr(WlListingCursor) cursor = wl_listing_cursor_new(listing, 0);
    WlListed found[2];
    for (guint line = 0; line < expected->len; line++) {
        WlListed event = g_array_index(expected, WlListed, line);
        wl_listing_cursor_next(cursor, &found[0]);
        found[1] = wl_listing_event_at(listing, line);
        for (guint i = 0; i < 2; i++)
            g_assert_true(found[i].source == event.source &&
                          found[i].ref.stream == event.ref.stream &&
                          found[i].ref.index == event.ref.index);
        g_assert_cmpuint(wl_listing_line_of(listing, event), ==, line);
    }
    g_assert_false(wl_listing_cursor_next(cursor, found));
    g_assert_null(wl_listing_event_at(listing, expected->len).ref.stream);
}

static int compare_times(gconstpointer a, gconstpointer b, gpointer listing)
{
    WlTime left = wl_listing_time_of(listing, *(const WlListed *)a);
    WlTime right = wl_listing_time_of(listing, *(const WlListed *)b);
    return (left > right) - (left < right);
}

/* Against a stable sort. Two parts have the same offset, so that times tie. */
static void test_several_traces(void)
{
    static const WlTime offsets[] = {0, 1234567, 0, -60 * WL_SECOND};
    g_autoptr(WlTrace) trace = load();
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func((GDestroyNotify)wl_event_set_unref);
    g_autoptr(GArray) expected = g_array_new(FALSE, FALSE, sizeof(WlListed));
    WlListing listing = {.n_parts = G_N_ELEMENTS(offsets)};
    for (guint source = 0; source < listing.n_parts; source++) {
        g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(WlEventRef));
        g_ptr_array_add(sets, random_set(trace, random, 0.2, members));
        listing.parts[source] = (WlListingPart){trace, offsets[source], sets->pdata[source]};
        for (guint i = 0; i < members->len; i++)
            g_array_append_vals(expected,
                                &(WlListed){source, g_array_index(members, WlEventRef, i)}, 1);
    }
    g_array_sort_with_data(expected, compare_times, &listing);
    check_merged(&listing, expected);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/filters/random-sets", test_random_sets);
    g_test_add_func("/filters/several-traces", test_several_traces);
    return g_test_run();
}
