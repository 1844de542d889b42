#include "report/problem-words.h"

#include <math.h>

#include "explain/words.h"
#include "incidents/recurrence.h"
#include "report/account.h"
#include "report/verdict.h"

void wl_portray_problems(WlProblems *problems, WlPortrayFunc extra, WlJob *job)
{
    for (guint i = 0; i < problems->list->len && wl_job_check(job, NULL); i++) {
        WlProblem *problem = problems->list->pdata[i];
        problem->portrait = (WlPortrait){
            wl_tell_common_headline(problem->worst, NULL), wl_tell_summary(problem->worst, NULL),
            wl_tell_remedy(problem->worst, NULL), extra ? extra(problem->worst) : NULL};
    }
}

static void say_count(WlWords *words, const WlProblems *problems)
{
    guint count = problems->list->len;
    const char *incidents =
        wl_phrase(words, ngettext("%s incident", "%s incidents", problems->n_incidents),
                  wl_format_count(problems->n_incidents).text);
    wl_say(words, ngettext("%s problem, from %s.", "%s problems, from %s.", count),
           wl_format_count(count).text, incidents);
    if (problems->has_more)
        wl_say(words, _("There are more incidents, all of less harm, which are not counted."));
}

char *wl_tell_problems(const WlProblems *problems, WlNamer *namer)
{
    g_auto(WlWords) words = wl_words(problems->trace, namer);
    guint n_files = problems->files->len;
    if (problems->list->len > 0)
        say_count(&words, problems);
    if (problems->incidents) {
        g_autofree char *health = wl_tell_health(problems->incidents, namer);
        if (health)
            wl_say(&words, "%s", health);
        return wl_words_take(&words);
    }
    if (problems->list->len == 0)
        wl_say(&words, "%s",
               problems->healthy ? _("These traces look healthy.")
                                 : _("Nothing was certainly late."));
    wl_say(&words, ngettext("Pooled from %u trace.", "Pooled from %u traces.", n_files), n_files);
    if (problems->n_catches > 0)
        wl_say(&words, _("Of a catch, only the spike that it was saved for counts."));
    return wl_words_take(&words);
}

char *wl_tell_problem(const WlProblem *problem, const char *headline)
{
    return problem->site && problem->cause != WL_CAUSE_INTERRUPT && !strstr(headline, problem->site)
               ? g_strdup_printf(_("%s, in %s"), headline, problem->site)
               : g_strdup(headline);
}

/* Upwards, to two digits. */
static WlLabel round_up(WlTime length)
{
    WlTime unit = 1;
    while (length / unit >= 100)
        unit *= 10;
    return wl_format_duration_exact((length + unit - 1) / unit * unit);
}

static const char *phrase_spread(WlWords *words, const WlProblems *problems, WlRecurrence found)
{
    switch (found.spread) {
    case WL_SPREAD_AT_START:
        return wl_phrase(words, _("only in the first %s"),
                         round_up(found.extent.to - problems->range.from).text);
    case WL_SPREAD_AT_END:
        return wl_phrase(words, _("only in the last %s"),
                         round_up(problems->range.to - found.extent.from).text);
    case WL_SPREAD_WITHIN:
        return wl_phrase(words, _("all within %s"), round_up(wl_range_length(found.extent)).text);
    default:
        return NULL;
    }
}

static guint count_files(const WlProblem *problem)
{
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < problem->instances->len; i++)
        g_hash_table_add(files, GUINT_TO_POINTER(wl_instance(problem, i)->file));
    return g_hash_table_size(files);
}

char *wl_tell_recurrence(const WlProblems *problems, const WlProblem *problem)
{
    guint count = problem->instances->len, n_files = problems->files->len;
    if (!problems->trace)
        return g_strdup_printf(ngettext("in %u of %u trace", "in %u of %u traces", n_files),
                               count_files(problem), n_files);
    if (count == 1)
        return g_strdup(_("once"));
    g_auto(WlWords) words = wl_words(problems->trace, NULL);
    if (count == 2)
        return g_strdup_printf(_("%s apart"),
                               wl_phrase_time(&words, ABS(wl_instance(problem, 0)->subject.start -
                                                          wl_instance(problem, 1)->subject.start)));
    WlRecurrence found = wl_recurrence_of(problems, problem);
    const char *spread = phrase_spread(&words, problems, found);
    const char *pace =
        !found.period
            ? NULL
            : wl_phrase(&words, found.in_bursts ? _("in bursts, every %s") : _("every %s"),
                        wl_phrase_time(&words, found.period));
    return pace ? g_strjoin(", ", pace, spread, NULL)
                : g_strdup(spread ? spread : _("irregularly"));
}

char *wl_tell_frequency(const WlProblems *problems, const WlProblem *problem)
{
    guint count = problem->instances->len;
    if (count == 1)
        return g_strdup(_("Once"));
    g_autofree char *recurrence = wl_tell_recurrence(problems, problem);
    return g_strdup_printf(ngettext("%s time, %s", "%s times, %s", count),
                           wl_format_count(count).text, recurrence);
}

WlLabel wl_format_rate(double per_second)
{
    WlLabel label = {""};
    const char *format = per_second >= 0.1 || per_second == 0 ? _("%s/s")
                         : per_second >= 1. / 60              ? _("%s/min")
                                                              : _("%s/h");
    double rate = per_second * (per_second >= 0.1 ? 1 : per_second >= 1. / 60 ? 60 : 3600);
    char number[32];
    g_snprintf(number, sizeof number, "%.*f",
               rate >= 10 || rate == 0 ? 0
               : rate >= 1             ? 1
                                       : 2,
               rate);
    if (isfinite(rate))
        g_snprintf(label.text, sizeof label.text, format, number);
    return label;
}

WlLabel wl_instance_label(const WlInstance *instance)
{
    return instance->subject.unfinished ? wl_format_lower_bound(wl_instance_length(instance), 3)
                                        : wl_format_duration(wl_instance_length(instance));
}

WlLabel wl_problem_longest_label(const WlProblem *problem)
{
    guint index = 0;
    while (wl_instance_length(wl_instance(problem, index)) < problem->longest)
        index++;
    return wl_instance_label(wl_instance(problem, index));
}
