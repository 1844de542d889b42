#include "incidents/comparison.h"

static WlProblems *problems_of(const WlTrace *trace, const WlComparisonOptions *options, WlJob *job,
                               GError **error)
{
    g_autoptr(WlSelection) chosen = wl_selection_new(trace, options->names);
    /* No task at all would mean every task; the idle task is never late. */
    if (chosen && chosen->ids->len == 0 && trace->n_cpus > 0)
        g_array_append_vals(chosen->ids, &(guint32){0}, 1);
    WlIncidentOptions wanted = {options->range, chosen ? chosen->ids : NULL, options->deadline,
                                .limit = WL_MAX_INCIDENTS};
    return wl_find_problems(trace, &wanted, job, error);
}

WlComparison *wl_comparison_new(const WlTrace *before, const WlTrace *after,
                                const WlComparisonOptions *options, WlJob *job, GError **error)
{
    g_autoptr(WlProblems) earlier = problems_of(before, options, job, error);
    WlProblems *later = earlier ? problems_of(after, options, job, error) : NULL;
    if (!later)
        return NULL;
    WlComparison *self = g_atomic_rc_box_new0(WlComparison);
    self->before = g_steal_pointer(&earlier);
    self->after = later;
    self->changes = wl_problem_changes(self->before, self->after);
    for (guint i = 0; i < self->changes->len; i++)
        self->n_changes[g_array_index(self->changes, WlProblemChange, i).trend]++;
    self->kind = options->kind;
    self->range = options->range;
    self->has_chosen_tasks = options->names != NULL;
    self->rows[WL_COMPARED_CYCLES] =
        wl_compare(before, after, options->names, WL_LATENCY_CYCLE, options->range);
    self->rows[WL_COMPARED_SPANS] = wl_compare_spans(before, after, options->names, options->range);
    self->rows[WL_COMPARED_WAITS] =
        wl_compare(before, after, options->names, options->kind, options->range);
    return self;
}

WlComparison *wl_comparison_ref(const WlComparison *self)
{
    return g_atomic_rc_box_acquire((WlComparison *)self);
}

void wl_comparison_clear(gpointer self)
{
    WlComparison *comparison = self;
    for (WlCompared table = 0; table < WL_N_COMPARED; table++)
        g_array_unref(comparison->rows[table]);
    g_array_unref(comparison->changes);
    wl_problems_unref(comparison->before);
    wl_problems_unref(comparison->after);
}

void wl_comparison_unref(WlComparison *self)
{
    g_atomic_rc_box_release_full(self, wl_comparison_clear);
}

const WlCompareRow *wl_comparison_row(const WlComparison *self, WlCompared table, const char *name)
{
    for (guint i = 0; i < self->rows[table]->len; i++)
        if (g_str_equal(g_array_index(self->rows[table], WlCompareRow, i).name, name))
            return &g_array_index(self->rows[table], WlCompareRow, i);
    return NULL;
}

const WlCompareRow *wl_comparison_find_shift(const WlComparison *self, WlTrend trend,
                                             WlCompared *table)
{
    for (*table = 0; *table < WL_N_COMPARED; ++*table) {
        for (guint i = 0; i < self->rows[*table]->len; i++) {
            const WlCompareRow *row = &g_array_index(self->rows[*table], WlCompareRow, i);
            if (row->p50_trend == trend && (self->has_chosen_tasks || *table == WL_COMPARED_SPANS ||
                                            row->tier == WL_TIER_REAL_TIME))
                return row;
        }
    }
    return NULL;
}

gboolean wl_comparison_is_worse(const WlComparison *self)
{
    return self->n_changes[WL_TREND_NEW] + self->n_changes[WL_TREND_WORSE] > 0 ||
           wl_comparison_find_shift(self, WL_TREND_WORSE, &(WlCompared){0});
}
