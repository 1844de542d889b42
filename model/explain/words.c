#include "explain/words.h"

WlWords wl_words(const WlTrace *trace, WlNamer *namer)
{
    return (WlWords){trace, namer, g_string_new(NULL), g_ptr_array_new_with_free_func(g_free)};
}

void wl_words_clear(WlWords *words)
{
    g_string_free(words->text, TRUE);
    g_ptr_array_unref(words->phrases);
}

void wl_say(WlWords *words, const char *format, ...)
{
    if (words->text->len > 0)
        g_string_append_c(words->text, ' ');
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(words->text, format, arguments);
    va_end(arguments);
}

char *wl_words_take(WlWords *words)
{
    char *text = words->text->len ? g_strdup(words->text->str) : NULL;
    g_string_truncate(words->text, 0);
    return text;
}

const char *wl_phrase(WlWords *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *phrase = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(words->phrases, phrase);
    return phrase;
}

const char *wl_phrase_time(WlWords *words, WlTime duration)
{
    return wl_phrase(words, "%s", wl_format_duration(duration).text);
}

const char *wl_phrase_name(WlWords *words, guint32 task)
{
    const WlTask *named = wl_trace_task(words->trace, task);
    return named->is_idle ? named->name : wl_shown_name(words->namer, WL_NAME_TASK, named->name);
}

/* Equal names are one string, so pointers tell them apart. */
static gpointer find_shared_names(const WlTrace *trace, guint key)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GHashTable *shared = g_hash_table_new(NULL, NULL);
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++)
        if (!g_hash_table_add(seen, (char *)wl_trace_task(trace, id)->name))
            g_hash_table_add(shared, (char *)wl_trace_task(trace, id)->name);
    return shared;
}

const char *wl_phrase_task(WlWords *words, guint32 task)
{
    static const WlDerived shared = {find_shared_names, (GDestroyNotify)g_hash_table_unref};
    const WlTask *named = wl_trace_task(words->trace, task);
    return g_hash_table_contains((gpointer)wl_trace_derive(words->trace, &shared, 0), named->name)
               ? wl_phrase(words, "%s %d", wl_phrase_name(words, task), named->pid)
               : wl_phrase_name(words, task);
}

const char *wl_phrase_ranked(WlWords *words, guint32 task, int priority)
{
    const char *name = wl_phrase_task(words, task);
    return priority == WL_NO_PRIORITY
               ? name
               : wl_phrase(words, "%s (%s)", name, wl_format_priority(priority).text);
}

const char *wl_phrase_interrupt(WlWords *words, guint32 id)
{
    const WlInterrupt *interrupt = wl_trace_interrupt(words->trace, id);
    if (interrupt->level == WL_INTERRUPT_TIMER)
        return _("a timer");
    gboolean hard = interrupt->level == WL_INTERRUPT_HARD;
    if (interrupt->name == WL_NO_NAME && interrupt->number < 0)
        return hard ? _("an interrupt") : _("a softirq");
    g_autofree char *name = wl_trace_interrupt_name(words->trace, id);
    return wl_phrase(words, hard ? _("the interrupt %s") : _("the %s"), name);
}

const char *wl_phrase_cpus(WlWords *words, const WlPart *part)
{
    return part->on_several_cpus ? _("several CPUs") : wl_phrase(words, _("CPU %d"), part->cpu);
}

const char *wl_phrase_waker(WlWords *words, const WlPart *part)
{
    if (part->kind != WL_PART_ASLEEP && part->kind != WL_PART_BLOCKED)
        return NULL;
    if (part->task != WL_NO_TASK)
        return wl_phrase_task(words, part->task);
    return part->interrupt == WL_NO_INTERRUPT ? NULL : wl_phrase_interrupt(words, part->interrupt);
}
