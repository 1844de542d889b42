#include "incidents/recurrence.h"

#include "base/column.h"
#include "base/compare.h"
#include "latency/distribution.h"

static int compare_times(gconstpointer a, gconstpointer b, gpointer unused)
{
    return WL_COMPARE(*(const WlTime *)a, *(const WlTime *)b);
}

/* Sets `gaps` to those between groups, where a pause of `pause` or more begins a new one. */
static guint find_gaps(const WlTime *starts, guint count, WlTime pause, gint64 *gaps)
{
    guint n_gaps = 0;
    for (guint i = 1, group = 0; i < count; i++) {
        if (starts[i] - starts[i - 1] < pause)
            continue;
        gaps[n_gaps++] = starts[i] - starts[group];
        group = i;
    }
    return n_gaps;
}

/* The gap that three in four keep to, or 0. A few must keep to it closely, or it may be chance. */
static WlTime even_gap(gint64 *gaps, guint count)
{
    if (count < 2)
        return 0;
    WlTime usual = wl_median_of(gaps, count), slack = usual / (count < 3   ? 100
                                                               : count < 4 ? 30
                                                                           : 10);
    guint n_even = 0;
    for (guint i = 0; i < count; i++)
        n_even += ABS(gaps[i] - usual) <= slack;
    return 4 * n_even >= 3 * count ? usual : 0;
}

static void find_period(WlRecurrence *self, const WlTime *starts, guint count)
{
    wl_autobulk gint64 *gaps = WL_BULK(gint64, count);
    guint n_gaps = find_gaps(starts, count, 0, gaps);
    WlTime widest = n_gaps ? wl_ranked_value(gaps, n_gaps, n_gaps - 1) : 0;
    WlTime each = even_gap(gaps, n_gaps);
    guint n_pauses = find_gaps(starts, count, widest / 4, gaps);
    self->period = n_pauses >= 3 && n_pauses < n_gaps ? even_gap(gaps, n_pauses) : 0;
    self->in_bursts = self->period && 2 * n_pauses <= n_gaps;
    self->period = self->period ? self->period : each;
}

WlRecurrence wl_recurrence_of(const WlProblems *problems, const WlProblem *problem)
{
    guint count = problem->instances->len;
    WlRecurrence self = {.extent = {WL_TIME_MAX, WL_NO_TIME}};
    wl_autobulk WlTime *starts = WL_BULK(WlTime, count);
    for (guint i = 0; i < count; i++) {
        starts[i] = wl_instance(problem, i)->subject.start;
        self.extent.from = MIN(self.extent.from, starts[i]);
        self.extent.to = MAX(self.extent.to, wl_instance(problem, i)->subject.end);
    }
    g_qsort_with_data(starts, (int)count, sizeof *starts, compare_times, NULL);
    find_period(&self, starts, count);

    /* By chance, three fall into the first quarter once in 64 times. */
    WlRange all = problems->range;
    WlTime reach = count < 3 ? 0 : wl_range_length(all) / (count < 7 ? 4 : 2);
    self.spread = self.extent.to - all.from < reach          ? WL_SPREAD_AT_START
                  : all.to - self.extent.from < reach        ? WL_SPREAD_AT_END
                  : wl_range_length(self.extent) < reach / 3 ? WL_SPREAD_WITHIN
                                                             : WL_SPREAD_THROUGHOUT;
    return self;
}
