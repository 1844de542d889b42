/* The summaries against brute force, on bursty data. */
#include "latency/distribution.h"
#include "made-up.h"
#include "store/stream.h"
#include "tracks/gather.h"

#define N_SEEDS 12
#define N_QUERIES 150

static void check_digest(const WlSteps *steps, WlTime from, WlTime to)
{
    WlDigest digest, expected = {0};
    wl_steps_digest(steps, from, to, NULL, &digest);
    for (guint32 i = 0; i < steps->length; i++) {
        WlTime overlap = MAX(MIN(wl_steps_end(steps, i), to) - MAX(steps->times[i], from), 0);
        expected.time[wl_span_class(steps->values[i])] += overlap;
        if (wl_span_class(steps->values[i]) != 0)
            expected.longest_time = MAX(expected.longest_time, overlap);
    }
    g_assert_cmpmem(digest.time, sizeof digest.time, expected.time, sizeof expected.time);
    g_assert_cmpint(digest.longest_time, ==, expected.longest_time);
    if (expected.longest_time > 0)
        g_assert_cmpint(MIN(wl_steps_end(steps, digest.longest), to) -
                            MAX(steps->times[digest.longest], from),
                        ==, expected.longest_time);
    else
        g_assert_cmpuint(digest.longest, ==, WL_NO_STEP);
}

static void test_steps(void)
{
    for (guint32 seed = 0; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        WlSteps steps = {0};
        WlTime time = 1000;
        for (guint i = 0; i < seed * seed * 150 + 17 * (seed % 2); i++)
            wl_steps_append(&steps, time += bursty_step(random), g_rand_int(random));
        for (int query = 0; query < N_QUERIES; query++) {
            WlTime from = time_between(random, 0, time + 100);
            /* Half of the edges lie exactly on a step. */
            if (query % 2 && steps.length)
                from = steps.times[g_rand_int_range(random, 0, (int)steps.length)];
            check_digest(&steps, from, from + (time_between(random, 0, time) >> (query % 24)));
        }
        wl_steps_clear(&steps);
    }
}

/* A search starts from the last one's answer, even where that was of another track. */
static void test_finding_in_any_order(void)
{
    for (guint32 seed = 1; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        WlSteps steps = {0};
        WlTime end = 10, time = 0;
        for (int left = g_rand_int_range(random, 200, 2000); left > 0; left--)
            wl_steps_append(&steps, end += g_rand_int_range(random, 0, 3), 0);
        for (guint i = 0; i < 500; i++) {
            int reach = 1 << g_rand_int_range(random, 0, 12);
            time += g_rand_int_range(random, -reach, reach + 1);
            time = CLAMP(time, 0, end + 5);
            guint32 count = 0;
            while (count < steps.length && steps.times[count] <= time)
                count++;
            g_assert_cmpuint(wl_steps_find(&steps, time), ==, count ? count - 1 : WL_NO_STEP);
        }
        wl_steps_clear(&steps);
    }
}

static void test_rough_sweeps(void)
{
    for (guint32 seed = 1; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        WlSteps steps = {0};
        WlTime time = 0;
        for (guint i = 0; i < seed * 1000; i++)
            wl_steps_append(&steps, time += bursty_step(random) % 200000, g_rand_int(random));
        WlTime grain = time / g_rand_int_range(random, 3, 300), from = steps.times[0];
        guint32 position = wl_steps_find(&steps, from), n_rough = 0;
        gboolean is_whole = FALSE;
        for (WlTime to = from + grain; to < time + grain; to += grain) {
            WlDigest digest, exact;
            WlTime end =
                wl_steps_digest_roughly(&steps, from, to, grain - 1, is_whole, &position, &digest);
            g_assert_cmpint(ABS(end - to), <=, grain / 2);
            check_digest(&steps, from, end);
            wl_steps_digest(&steps, from, end, NULL, &exact);
            g_assert_cmpmem(digest.time, sizeof digest.time, exact.time, sizeof exact.time);
            g_assert_cmpuint(digest.longest, ==, exact.longest);
            g_assert_cmpuint(digest.longest_value, ==,
                             exact.longest == WL_NO_STEP ? 0 : steps.values[exact.longest]);
            is_whole = end != to;
            n_rough += is_whole;
            from = end;
        }
        g_assert_true(n_rough > 0 || seed < 3);
        wl_steps_clear(&steps);
    }
}

static void test_packed_steps_can_grow(void)
{
    WlArena arena = {0};
    WlSteps steps = {0};
    for (guint32 i = 0; i < 2000; i++) {
        wl_steps_append(&steps, 10 * (WlTime)i, i);
        if (i % 300 == 0)
            wl_steps_pack(&steps, &arena);
    }
    for (guint32 i = 0; i < 2000; i++)
        g_assert_cmpuint(wl_steps_at(&steps, 10 * (WlTime)i + 5, WL_NO_STEP), ==, i);
    wl_steps_clear(&steps);
    wl_arena_clear(&arena);
}

static int compare_points(gconstpointer a, gconstpointer b)
{
    const WlPoint *left = a, *right = b;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (left->value > right->value) - (left->value < right->value);
}

static void test_gathering(void)
{
    for (guint32 seed = 0; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(WlPoint));
        WlTime time = 0;
        for (gint64 i = 0; i < (gint64)seed * seed * 700; i++) {
            time = g_rand_int_range(random, 0, 300) ? time + bursty_step(random) : 0;
            g_array_append_vals(points, &(WlPoint){.time = time, .value = i}, 1);
        }
        g_auto(WlSeries) series = {0};
        WlGather gather;
        wl_gather_init(&gather, &series, (WlRange){100, 5 * WL_SECOND});
        for (guint pass = 0; pass < WL_GATHER_PASSES; pass++) {
            for (guint i = 0; i < points->len; i++)
                wl_gather_add(&gather, g_array_index(points, WlPoint, i));
            wl_gather_end_pass(&gather);
        }
        g_array_sort(points, compare_points);
        g_assert_cmpmem(series.points, series.length * sizeof(WlPoint), points->data,
                        points->len * sizeof(WlPoint));
    }
}

static void check_series(const WlSeries *series, guint32 first, guint32 end)
{
    WlSeriesDigest digest, expected = {0};
    wl_series_digest(series, first, end, &digest);
    gint64 most = G_MININT64, least = G_MAXINT64;
    for (guint32 i = first; i < end; i++) {
        gint64 value = series->points[i].value;
        guint band = wl_band_of(value);
        g_assert_cmpint(wl_band_floor(band), <=, value);
        g_assert_cmpint(value, <, wl_band_floor(band + 1));
        expected.bands[band / 64] |= (guint64)1 << band % 64;
        most = MAX(most, value);
        least = MIN(least, value);
    }
    g_assert_cmpmem(digest.bands, sizeof digest.bands, expected.bands, sizeof expected.bands);
    g_assert_cmpint(series->points[digest.highest].value, ==, most);
    g_assert_cmpint(series->points[digest.lowest].value, ==, least);
    g_assert_true(digest.most == most && digest.least == least);

    const WlTime times[] = {series->points[first].time, series->points[(first + end) / 2].time + 1,
                            series->points[end - 1].time + 1};
    guint32 before[G_N_ELEMENTS(times)];
    wl_series_count_before_each(series, times, G_N_ELEMENTS(times), before);
    for (gsize t = 0; t < G_N_ELEMENTS(times); t++) {
        for (guint32 i = 0; i < series->length; i++)
            before[t] -= series->points[i].time < times[t];
        g_assert_cmpuint(before[t], ==, 0);
    }
}

static void fill_series(WlSeries *series, GRand *random, guint32 count)
{
    WlTime time = 0;
    for (guint32 i = 0; i < count; i++)
        wl_series_append(series, (WlPoint){time += bursty_step(random), bursty_step(random), 0, 0});
}

static void test_series(void)
{
    for (guint32 seed = 0; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(WlSeries) series = {0};
        fill_series(&series, random, seed * seed * 150 + 1);
        for (int query = 0; query < N_QUERIES; query++) {
            int first = g_rand_int_range(random, 0, (int)series.length);
            check_series(&series, first, g_rand_int_range(random, first, (int)series.length) + 1);
        }
    }
}

/* Long pauses begin new blocks, and the questions jump about, so that most guesses are wrong. */
static void test_stream_search(void)
{
    for (guint32 seed = 0; seed < 40; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        WlStream *stream = wl_stream_new(0, "", 0);
        g_autofree WlTime *all = g_new(WlTime, seed * seed * 4 + 1);
        WlTime last = 10, edges[50];
        for (guint32 i = 0; i < seed * seed * 4; i++) {
            last +=
                g_rand_int_range(random, 0, 100) ? g_rand_int_range(random, 0, 3) : 3 * WL_SECOND;
            wl_stream_append(stream, all[i] = last, 0, 1, i);
        }
        all[stream->length] = last + 10 * WL_SECOND;
        for (int query = 0; query < 20; query++) {
            guint32 near = g_rand_int_range(random, 0, (int)stream->length + 1), found[50];
            for (gsize i = 0; i < G_N_ELEMENTS(edges); i++) {
                WlTime edge = all[near] + g_rand_int_range(random, -1, 2);
                edges[i] = MAX(i ? edges[i - 1] : 0, edge);
                near += g_rand_int_range(random, 0, query * query + 1);
                near = MIN(near, stream->length);
            }
            wl_stream_count_before_each(stream, edges, G_N_ELEMENTS(edges), found);
            for (gsize i = 0; i < G_N_ELEMENTS(edges); i++) {
                guint32 expected = 0;
                while (expected < stream->length && all[expected] < edges[i])
                    expected++;
                g_assert_cmpuint(found[i], ==, expected);
                g_assert_cmpuint(wl_stream_count_before(stream, edges[i]), ==, expected);
            }
        }
        wl_stream_free(stream);
    }
}

/* The value of nearest rank is the least one at or below which that share lies. */
static void check_percentile(const WlSeries *series, gint64 value, guint thousandths)
{
    guint64 below = 0, at_or_below = 0;
    for (guint32 i = 0; i < series->length; i++) {
        below += series->points[i].value < value;
        at_or_below += series->points[i].value <= value;
    }
    g_assert_cmpuint(below * 1000, <, (guint64)series->length * thousandths);
    g_assert_cmpuint(at_or_below * 1000, >=, (guint64)series->length * thousandths);
}

static void test_distribution(void)
{
    for (guint32 seed = 0; seed < 60; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(WlSeries) series = {0};
        fill_series(&series, random, seed * seed + 1);
        WlDistribution result = wl_distribution_of(series.points, series.length);
        check_percentile(&series, result.p50, 500);
        check_percentile(&series, result.p99, 990);
        check_percentile(&series, result.p999, 999);
        check_percentile(&series, result.max, 1000);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tracks/steps", test_steps);
    g_test_add_func("/tracks/finding", test_finding_in_any_order);
    g_test_add_func("/tracks/rough-sweeps", test_rough_sweeps);
    g_test_add_func("/tracks/packed-steps", test_packed_steps_can_grow);
    g_test_add_func("/tracks/gathering", test_gathering);
    g_test_add_func("/tracks/series", test_series);
    g_test_add_func("/tracks/distribution", test_distribution);
    g_test_add_func("/tracks/stream-search", test_stream_search);
    return g_test_run();
}
