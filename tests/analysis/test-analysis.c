/* The data behind the plots, against brute force; and incidents in schedules written out here. */
#include "incidents/gathering.h"
#include "latency/histogram.h"
#include "latency/run-queue.h"
#include "latency/samples.h"
#include "readers/load.h"
#include "recorder.h"

static void fill(WlSeries *series, guint32 count, int bits)
{
    for (guint32 i = 0; i < count; i++) {
        guint64 value = (guint64)(guint32)g_test_rand_int() << 32 | (guint32)g_test_rand_int();
        wl_series_append(series, (WlPoint){i, value >> g_test_rand_int_range(64 - bits, 64), 0, 0});
    }
}

static void test_histogram(void)
{
    for (int round = 0; round < 240; round++) {
        g_auto(WlSeries) series = {0};
        fill(&series, 1 + round, 1 + round / 4);
        WlDistribution all = wl_distribution_of(series.points, series.length);
        guint max_bins = g_test_rand_int_range(2, 100), total = 0;
        g_autoptr(GArray) bins =
            wl_histogram(series.points, series.length, all.min, all.max, round % 2, max_bins);
        g_assert_cmpuint(bins->len, <=, max_bins);
        for (guint i = 0; i < bins->len; i++) {
            const WlBin *bin = &g_array_index(bins, WlBin, i);
            g_auto(WlSeries) inside = {0};
            wl_points_in_bin(series.points, series.length, bin, &inside);
            g_assert_cmpuint(bin->count, ==, inside.length);
            g_assert_true(i == 0 || bin[-1].to == bin->from);
            g_assert_true(bin->count == 0 || series.points[bin->highest].value ==
                                                 wl_distribution_of(inside.points, bin->count).max);
            total += bin->count;
        }
        g_assert_cmpuint(total, ==, series.length);
    }
}

static void test_tail(void)
{
    g_auto(WlSeries) series = {0};
    fill(&series, 20000, 24);
    g_autoptr(GArray) tail = wl_tail(series.points, series.length);
    g_assert_cmpuint(tail->len, <, 1000);
    for (guint i = 0; i < tail->len; i++) {
        const WlTailPoint *point = &g_array_index(tail, WlTailPoint, i);
        guint32 count = wl_count_above(series.points, series.length, point->value - 1);
        g_assert_cmpfloat(point->share, ==, (double)count / series.length);
    }
    g_assert_cmpint(g_array_index(tail, WlTailPoint, tail->len - 1).value, ==,
                    wl_distribution_of(series.points, series.length).max);
}

/* Pids double as the kernel's priorities; 0 is idle. Times are in microseconds. */
static void add_switch(Recorder *recorder, WlTime time, int out, const char *state, int in)
{
    g_autofree char *fields =
        g_strdup_printf("prev_pid=%d prev_prio=%d prev_state=%s next_pid=%d next_prio=%d", out,
                        out ? out : 120, state, in, in ? in : 120);
    recorder_add(recorder, (WlEvent){.time = time * 1000, .pid = out}, "sched_switch", fields);
}

static void add_wakeup(Recorder *recorder, WlTime time, int current, int pid)
{
    g_autofree char *fields = g_strdup_printf("pid=%d prio=%d target_cpu=0", pid, pid);
    WlEvent event = {.time = time * 1000, .pid = current, .flags = WL_FLAG_HARDIRQ};
    recorder_add(recorder, event, "sched_wakeup", fields);
}

/* A task that runs for 100 µs of every millisecond; in its 30th period it `works` and `rests`. */
static WlTrace *record_periodic(int periods, WlTime works, WlTime rests)
{
    Recorder *recorder = recorder_new(1);
    WlTime time = 0;
    for (int i = 0; i < periods; i++) {
        add_wakeup(recorder, time, 0, 49);
        add_switch(recorder, time += 10, 0, "R", 49);
        add_switch(recorder, time += i == 30 ? works : 100, 49, "S", 0);
        time += i == 30 ? rests : 890;
    }
    return recorder_finish(recorder);
}

static void test_periods(void)
{
    g_autoptr(WlTrace) overrun = record_periodic(60, 5100, 890);
    g_auto(WlSeries) periods = {0};
    wl_task_periods(overrun, wl_trace_task_at(overrun, 49, 0, 0), &periods);
    g_assert_cmpuint(periods.length, ==, 59);
    g_assert_cmpint(wl_cycles_of(overrun, wl_trace_task_at(overrun, 49, 0, 0))->period, ==,
                    WL_MILLISECOND);
    g_autoptr(WlIncidents) found = wl_find_incidents(overrun, NULL, NULL, NULL);
    g_assert_cmpuint(found->list->len, ==, 1);
    g_assert_cmpint(found->worst->cause, ==, WL_CAUSE_OWN_WORK);
    g_assert_cmpint(wl_incident(found, 0)->lost, ==, 5 * WL_MILLISECOND);

    g_autoptr(WlTrace) paused = record_periodic(60, 100, 900000);
    g_autoptr(WlIncidents) none = wl_find_incidents(paused, NULL, NULL, NULL);
    g_assert_true(none->healthy && none->list->len == 0);
}

static void test_long_span_is_bounded(void)
{
    g_autoptr(WlTrace) trace = record_periodic(50000, 100, 890);
    g_autoptr(WlExplanation) explanation =
        wl_explain_span(trace, wl_trace_task_at(trace, 49, 0, 0)->id, WL_NO_TIME, WL_TIME_MAX);
    WlTime total = 0, unexamined = 0;
    for (guint i = 0; i < explanation->parts->len; i++) {
        const WlPart *part = &g_array_index(explanation->parts, WlPart, i);
        total += part->length;
        unexamined += part->kind == WL_PART_REST ? part->length : 0;
    }
    g_assert_cmpint(total, ==, trace->end - trace->start);
    g_assert_cmpint(unexamined, >, 0);
}

/* Task 19 never lets go of the CPU, and 49 and 69 queue up behind it. */
static WlTrace *record_starvation(void)
{
    Recorder *recorder = recorder_new(1);
    add_switch(recorder, 0, 0, "R", 19);
    add_wakeup(recorder, 1000, 19, 69);
    add_wakeup(recorder, 2000, 19, 49);
    add_wakeup(recorder, 50000, 19, 120);
    return recorder_finish(recorder);
}

static void test_starved_tasks_are_grouped(void)
{
    g_autoptr(WlTrace) trace = record_starvation();
    g_autoptr(WlIncidents) found = wl_find_incidents(trace, NULL, NULL, NULL);
    g_assert_cmpuint(found->list->len, ==, 1);
    g_assert_cmpint(wl_trace_task(trace, found->worst->subject.task)->pid, ==, 49);
    g_assert_cmpint(wl_trace_task(trace, found->worst->culprit)->pid, ==, 19);
    g_assert_cmpuint(wl_incident(found, 0)->n_others, ==, 1);
    g_assert_true(found->worst->subject.unfinished);
}

/* A long list is gathered in slices of time. The twin goes through all suspects, worst first. */
static void test_slices(gconstpointer name)
{
    g_autofree char *path = g_build_filename(g_getenv("WAKELINE_TRACES"), name, NULL);
    g_autoptr(WlTrace) trace = wl_trace_load(path, NULL, NULL);
    WlIncidentOptions options = {WL_ALL_TIME, .deadline = 2 * WL_MILLISECOND,
                                 .limit = WL_MAX_INCIDENTS};
    g_autoptr(WlIncidents) found = wl_find_incidents(trace, &options, NULL, NULL);
    const WlSuspect *suspects = (const WlSuspect *)found->suspects->data;
    g_autofree WlCandidate *all = g_new0(WlCandidate, found->suspects->len);
    g_auto(WlSeries) by_start = {0};
    wl_sort_by_start(found->suspects, &by_start);
    WlOverlaps overlaps = wl_overlaps(by_start.points, by_start.length);
    WlGatherer *gatherer = wl_gatherer_new(trace, found->suspects, all, FALSE);
    guint count = 0;
    for (guint32 i = 0; i < found->suspects->len; i++) {
        if (all[i].is_placed)
            continue;
        wl_gather_incident(gatherer, &overlaps, i);
        g_assert_cmpuint(count, <, found->count);
        const WlIncident *incident = wl_incident(found, count++);
        g_assert_true(incident->subject == &suspects[all[i].leader].subject);
        guint32 other = all[all[i].leader].next;
        for (guint n = 0; n < incident->n_others; n++, other = all[other].next)
            g_assert_true(other != WL_NO_CANDIDATE &&
                          incident->others[n] == &suspects[other].subject);
        g_assert_cmpuint(other, ==, WL_NO_CANDIDATE);
    }
    g_assert_cmpuint(count, ==, found->count);
    g_assert_cmpuint(count, >, 500);
    wl_gatherer_free(gatherer);
    wl_overlaps_clear(&overlaps);
}

static void test_run_queue(void)
{
    g_autoptr(WlTrace) trace = record_starvation();
    const WlSteps *depths = wl_run_queue(trace, 0);
    for (guint32 depth = 0; depth < 3; depth++)
        g_assert_cmpuint(wl_span_payload(wl_steps_at(depths, depth * WL_MILLISECOND, 99)), ==,
                         depth);
}

static void test_priority_set_while_running(void)
{
    Recorder *recorder = recorder_new(1);
    add_switch(recorder, 0, 0, "R", 120);
    add_wakeup(recorder, 1000, 120, 49);
    recorder_add(recorder, (WlEvent){.time = 9 * WL_MILLISECOND, .pid = 120}, "sched_switch",
                 "prev_pid=120 prev_prio=19 prev_state=S next_pid=49 next_prio=49");
    g_autoptr(WlTrace) trace = recorder_finish(recorder);
    g_autoptr(WlIncidents) found = wl_find_incidents(trace, NULL, NULL, NULL);
    g_assert_cmpint(found->worst->cause, ==, WL_CAUSE_HIGHER_PRIORITY);
    g_assert_cmpint(found->worst->culprit_priority, ==, 19);
}

static void test_lower_priority_is_not_blamed(void)
{
    Recorder *recorder = recorder_new(1);
    add_switch(recorder, 0, 0, "R", 120);
    add_wakeup(recorder, 1000, 120, 49);
    add_switch(recorder, 9000, 120, "R+", 49);
    g_autoptr(WlTrace) trace = recorder_finish(recorder);
    g_autoptr(WlIncidents) found = wl_find_incidents(trace, NULL, NULL, NULL);
    g_assert_cmpint(found->worst->cause, ==, WL_CAUSE_UNEXPLAINED);
    g_assert_cmpuint(found->worst->culprit, ==, WL_NO_TASK);
}

static void test_cancel(void)
{
    g_autoptr(WlTrace) trace = record_starvation();
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_cancellable_cancel(cancellable);
    g_autoptr(GError) error = NULL;
    g_assert_null(wl_find_incidents(trace, NULL, &(WlJob){.cancellable = cancellable}, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/analysis/histogram", test_histogram);
    g_test_add_func("/analysis/tail", test_tail);
    g_test_add_func("/analysis/periods", test_periods);
    g_test_add_func("/analysis/long-span", test_long_span_is_bounded);
    g_test_add_func("/analysis/starved", test_starved_tasks_are_grouped);
    g_test_add_data_func("/analysis/slices/sparse", "rt-cyclictest-hackbench.dat", test_slices);
    g_test_add_data_func("/analysis/slices/crowded", "stock-hackbench.dat", test_slices);
    g_test_add_func("/analysis/run-queue", test_run_queue);
    g_test_add_func("/analysis/priority-set-while-running", test_priority_set_while_running);
    g_test_add_func("/analysis/lower-priority", test_lower_priority_is_not_blamed);
    g_test_add_func("/analysis/cancel", test_cancel);
    return g_test_run();
}
