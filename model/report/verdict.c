#include "report/verdict.h"

#include "explain/words.h"

#define FEW_WAITS 20

static void say_health(WlWords *words, const WlIncidents *self)
{
    guint count = self->count;
    if (count > 0 && !self->healthy)
        return;
    if (self->n_uncertain > 0) {
        wl_say(words, _("Nothing was certainly late."));
    } else if (!self->healthy) {
        wl_say(words, "%s",
               wl_trace_advice(self->trace) ? wl_trace_advice(self->trace)
                                            : _("There is no certain wait to judge."));
    } else if (count > 0) {
        wl_say(words, _("No application thread was late; only kernel threads were."));
    } else {
        static const char *const formats[] = {
            N_("The longest wait of a real-time thread was %s, by %s."),
            N_("The longest wait of an application thread was %s, by %s."),
            N_("The longest wait was %s, by %s."),
        };
        wl_say(words, "%s",
               self->deadline ? _("This trace looks healthy: nothing missed the deadline.")
                              : _("This trace looks healthy: nothing took far longer than usual."));
        wl_say(words, _(formats[self->worst_tier]),
               wl_phrase_time(words, wl_explanation_length(self->worst)),
               wl_phrase_ranked(words, self->worst->subject.task, self->worst->priority));
    }
}

char *wl_tell_health(const WlIncidents *incidents, WlNamer *namer)
{
    g_auto(WlWords) words = wl_words(incidents->trace, namer);
    say_health(&words, incidents);
    if (incidents->n_uncertain > 0)
        wl_say(&words, _("Waits that may have been too long, where events are missing: %s."),
               wl_format_count(incidents->n_uncertain).text);
    else if (incidents->healthy && incidents->n_waits < FEW_WAITS)
        wl_say(&words, _("There are only a few waits to judge by."));
    else if (incidents->healthy && incidents->trace->blind.length > 0)
        wl_say(&words, _("Where events were lost, nothing could be judged."));
    return wl_words_take(&words);
}

char *wl_tell_verdict(const WlIncidents *incidents, WlNamer *namer)
{
    g_autofree char *health = wl_tell_health(incidents, namer);
    guint count = incidents->count;
    if (count == 0 || incidents->healthy)
        return g_steal_pointer(&health);
    g_autofree char *told = g_strdup_printf(
        incidents->has_more ? ngettext("The worst %u incident.", "The %u worst incidents.", count)
                            : ngettext("%u incident.", "%u incidents.", count),
        count);
    return g_strjoin(" ", told, health, NULL);
}
