/* The task did no more work than usual, but on a slower CPU. */
#include "explain/speed.h"
#include "kernel/power.h"

#define SAMPLES 256
#define SLOW 0.75

/* The mean over a sample of the task's runs, each of which counts once. */
static gpointer find_usual_speed(const WlTrace *trace, guint id)
{
    const WlSteps *states = &wl_trace_task(trace, id)->states;
    double sum = 0, count = 0;
    for (guint32 step = 0; step < states->length; step++) {
        if (wl_span_class(states->values[step]) != WL_STATE_RUNNING)
            continue;
        sum += wl_cpu_speed(trace, wl_span_payload(states->values[step]), states->times[step], NULL)
                   .share;
        count++;
        step += states->length / SAMPLES;
    }
    double usual = count ? sum / count : 1;
    return g_memdup2(&usual, sizeof usual);
}

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    static const WlDerived derived = {find_usual_speed, g_free};
    const WlSubject *subject = trial->subject;
    if (segment->depth > 0 || subject->usual == 0)
        return FALSE;
    double speed = wl_cpu_speed(trial->trace, segment->cpu, piece->start, &piece->end).share;
    if (speed > SLOW)
        return FALSE;
    double share = speed / *(const double *)wl_trace_derive(trial->trace, &derived, subject->task);
    piece->inferred = TRUE;
    return share <= SLOW &&
           (double)(subject->end - subject->start) * share <= 2. * (double)subject->usual;
}

gboolean wl_say_speed(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    WlSpeed speed =
        wl_cpu_speed(words->trace, main->cpu, main->start + (main->end - main->start) / 2, NULL);
    gboolean is_low = speed.mhz > 0 && (double)speed.mhz <= SLOW * (double)speed.top_mhz;
    if (speed.is_little)
        wl_say(words, _("CPU %d is a little core."), main->cpu);
    if (is_low)
        wl_say(words, _("CPU %d ran at %d MHz, of up to %d."), main->cpu, (int)speed.mhz,
               (int)speed.top_mhz);
    else if (!speed.is_little && speed.mhz > 0 && speed.share <= SLOW)
        wl_say(words, _("CPU %d ran at %d MHz, slower than others can."), main->cpu,
               (int)speed.mhz);
    return is_low;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say(words, _("It ran for %s on a slower CPU than it usually has."),
           wl_phrase_reason_time(words, found));
    return wl_say_speed(words, found) ? _("at a low frequency") : _("on a slow core");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    WlSpeed speed =
        wl_cpu_speed(words->trace, main->cpu, main->start + (main->end - main->start) / 2, NULL);
    const char *governor =
        wl_settings_get_of(words->trace->settings, WL_ABOUT_CPU, main->cpu, "governor");
    const char *name = wl_phrase_task(words, main->owner);
    if (speed.is_little || (double)speed.mhz > SLOW * (double)speed.top_mhz)
        wl_say(words, _("Keep %s on the big cores, with taskset or by raising its uclamp minimum."),
               name);
    else if (g_strcmp0(governor, "performance") == 0)
        wl_say(words,
               _("The governor asks for full speed, so look at the cooling and the power limits."));
    else
        wl_say(words, _("Give CPU %d the performance governor, or raise the uclamp minimum of %s."),
               main->cpu, name);
}

const WlJudge wl_slow_cpu_judge = {
    .reason = "slow-cpu",
    .label = N_("Running on a slow CPU"),
    .cause = WL_CAUSE_OWN_WORK,
    .phases = WL_PHASE_RUNNING,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
    .advise = advise,
};
