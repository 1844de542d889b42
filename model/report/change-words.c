#include "report/change-words.h"

#include "explain/words.h"
#include "report/account.h"
#include "report/problem-words.h"

const char *wl_trend_name(WlTrend trend)
{
    static const char *const names[WL_N_TRENDS] = {"new", "worse", "gone", "better", "same"};
    return names[trend];
}

const char *wl_tell_trend(const WlProblemChange *change)
{
    static const char *const labels[WL_N_TRENDS] = {
        NC_("problem", "New"), NC_("problem", "Worse"), NC_("problem", "Gone"),
        NC_("problem", "Better"), NC_("problem", "Same")};
    return wl_change_is_unknown(change)
               ? C_("problem", "Unknown")
               : g_dpgettext2(GETTEXT_PACKAGE, "problem", labels[change->trend]);
}

const char *wl_tell_compared(const WlComparison *comparison, WlCompared table)
{
    return table == WL_COMPARED_CYCLES  ? _("Cycles")
           : table == WL_COMPARED_SPANS ? _("Marker spans")
                                        : wl_latency_kind_label(comparison->kind);
}

static const char *phrase_trend(WlWords *words, WlTrend trend, guint count)
{
    const char *const formats[WL_N_TRENDS] = {
        ngettext("%u problem is new", "%u problems are new", count),
        ngettext("%u problem is worse", "%u problems are worse", count),
        ngettext("%u problem is gone", "%u problems are gone", count),
        ngettext("%u problem is better", "%u problems are better", count),
        ngettext("%u problem differs by no more than noise can",
                 "%u problems differ by no more than noise can", count),
    };
    return wl_phrase(words, formats[trend], count);
}

/* NULL unless a median has that trend. */
static const char *phrase_shift(WlWords *words, const WlComparison *self, WlTrend trend)
{
    static const char *const formats[WL_N_COMPARED] = {
        N_("The usual cycle of %s went from %s to %s"),
        N_("The usual span “%s” went from %s to %s"),
        N_("The usual wait of %s went from %s to %s"),
    };
    WlCompared table;
    const WlCompareRow *row = wl_comparison_find_shift(self, trend, &table);
    return row ? wl_phrase(words, _(formats[table]),
                           wl_shown_name(words->namer,
                                         table == WL_COMPARED_SPANS ? WL_NAME_MARKER : WL_NAME_TASK,
                                         row->name),
                           wl_phrase_time(words, row->before.waits.p50),
                           wl_phrase_time(words, row->after.waits.p50))
               : NULL;
}

/* NULL unless the first change is matched by one in its victim's missed periods. */
static const char *phrase_misses(WlWords *words, const WlComparison *self)
{
    const WlProblemChange *first = &g_array_index(self->changes, WlProblemChange, 0);
    const WlCompareRow *row = wl_comparison_row(self, WL_COMPARED_CYCLES, first->problem->task);
    if (!row || row->change_kind == WL_CHANGE_UNMATCHED ||
        row->before.missed == row->after.missed ||
        (row->after.missed > row->before.missed) != (first->trend <= WL_TREND_WORSE))
        return NULL;
    return wl_phrase(words, _("Missed periods of %s went from %u to %u"),
                     wl_shown_name(words->namer, WL_NAME_TASK, row->name), row->before.missed,
                     row->after.missed);
}

static gboolean cannot_judge(const WlComparison *self)
{
    return wl_trace_advice(self->before->trace) || wl_trace_advice(self->after->trace);
}

/* What got worse always comes first. */
static const char *phrase_title(WlWords *words, const WlComparison *self)
{
    WlTrend trend =
        self->changes->len ? g_array_index(self->changes, WlProblemChange, 0).trend : WL_TREND_SAME;
    const char *shift = trend > WL_TREND_WORSE ? phrase_shift(words, self, WL_TREND_WORSE) : NULL;
    if (shift)
        return shift;
    if (trend != WL_TREND_SAME) {
        const char *misses = phrase_misses(words, self);
        return misses ? misses : phrase_trend(words, trend, self->n_changes[trend]);
    }
    shift = phrase_shift(words, self, WL_TREND_BETTER);
    return shift                ? shift
           : cannot_judge(self) ? _("These traces cannot show a change")
                                : _("No change beyond noise");
}

char *wl_tell_comparison_title(const WlComparison *comparison, WlNamer *namer)
{
    g_auto(WlWords) words = wl_words(comparison->after->trace, namer);
    return g_strdup(phrase_title(&words, comparison));
}

char *wl_tell_comparison(const WlComparison *comparison)
{
    g_auto(WlWords) words = wl_words(comparison->after->trace, NULL);
    const char *title = phrase_title(&words, comparison);
    guint n_unknown = 0;
    for (guint i = 0; i < comparison->changes->len; i++)
        n_unknown += wl_change_is_unknown(&g_array_index(comparison->changes, WlProblemChange, i));
    for (WlTrend trend = 0; trend < WL_N_TRENDS; trend++) {
        guint count = comparison->n_changes[trend] - (trend == WL_TREND_SAME ? n_unknown : 0);
        const char *phrase = phrase_trend(&words, trend, count);
        if (count > 0 && !g_str_equal(phrase, title))
            wl_say(&words, _("%s."), phrase);
    }
    if (n_unknown > 0)
        wl_say(&words,
               ngettext("%u problem is of a task that the second trace does not have.",
                        "%u problems are of tasks that the second trace does not have.", n_unknown),
               n_unknown);
    if (comparison->changes->len == 0 && !cannot_judge(comparison))
        wl_say(&words, _("Neither trace has an incident."));
    if (comparison->before->has_more || comparison->after->has_more)
        wl_say(&words, _("There are more incidents, all of less harm, which are not counted."));
    if (comparison->after->incidents->n_uncertain > 0)
        wl_say(&words, _("Missing events may hide delays in the second trace."));
    char *text = wl_words_take(&words);
    return text ? text : g_strdup("");
}

static const char *phrase_occurrence(WlWords *words, const WlOccurrence *side)
{
    guint count = side->instances->len;
    if (count == 0)
        return _("never");
    WlLabel longest = wl_problem_longest_label(side->worst);
    return count == 1
               ? wl_phrase(words, _("once, %s"), longest.text)
               : wl_phrase(words,
                           ngettext("%s time (%s), up to %s", "%s times (%s), up to %s", count),
                           wl_format_count(count).text,
                           wl_format_rate(wl_occurrence_rate(side)).text, longest.text);
}

char *wl_tell_change(const WlProblemChange *change, WlNamer *namer)
{
    const WlExplanation *worst = change->problem->worst;
    g_auto(WlWords) words = wl_words(worst->trace, NULL);
    g_autofree char *headline = wl_tell_common_headline(worst, namer);
    return g_strdup_printf(_("%s: %s, %s. Before: %s. After: %s."), wl_tell_trend(change),
                           wl_shown_name(namer, WL_NAME_TASK, change->problem->task), headline,
                           phrase_occurrence(&words, &change->before),
                           phrase_occurrence(&words, &change->after));
}
