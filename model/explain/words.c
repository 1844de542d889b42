#include "explain/words.h"
#include "kernel/machine.h"
#include "kernel/scan.h"

WlWords wl_words(const WlTrace *trace, WlNamer *namer)
{
    return (WlWords){trace, namer, g_string_new(NULL),
                     .phrases = g_ptr_array_new_with_free_func(g_free)};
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
    return !words->omits_ids &&
                   g_hash_table_contains((gpointer)wl_trace_derive(words->trace, &shared, 0),
                                         named->name)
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

const char *wl_phrase_interrupt(WlWords *words, guint32 interrupt)
{
    const WlInterrupt *source = wl_trace_interrupt(words->trace, interrupt);
    if (source->level == WL_INTERRUPT_TIMER)
        return _("a timer");
    gboolean hard = source->level == WL_INTERRUPT_HARD;
    if (source->name == WL_NO_NAME && source->number < 0)
        return hard ? _("an interrupt") : _("a softirq");
    g_autofree char *name = wl_trace_interrupt_name(words->trace, interrupt);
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

const char *wl_phrase_part_interrupt(WlWords *words, const WlPart *part)
{
    gboolean hard = part->kind == WL_PART_HARD_INTERRUPT;
    if (part->interrupt != WL_NO_INTERRUPT)
        return wl_phrase_interrupt(words, part->interrupt);
    if (!part->site)
        return hard ? _("an interrupt") : _("a softirq");
    return wl_phrase(words, hard ? _("the interrupt %s") : _("the %s softirq"),
                     wl_names_get(words->trace->names, part->site));
}

const char *wl_phrase_reason_time(WlWords *words, const WlExplanation *found)
{
    const char *time = wl_phrase_time(words, found->reason_time);
    return g_str_equal(time, wl_phrase_time(words, found->main.length))
               ? time
               : wl_phrase(words, _("%s in all"), time);
}

const char *wl_phrase_frame(WlWords *words, const WlStackFrame *frame)
{
    const char *function = wl_shown_name(words->namer, WL_NAME_MARKER, frame->name);
    const char *slash = frame->file ? strrchr(frame->file, '/') : NULL;
    const char *file =
        frame->file ? wl_shown_name(words->namer, WL_NAME_FILE, slash ? slash + 1 : frame->file)
                    : NULL;
    if (!file)
        return function;
    return frame->line ? wl_phrase(words, "%s (%s:%d)", function, file, frame->line)
                       : wl_phrase(words, "%s (%s)", function, file);
}

const char *wl_phrase_site(WlWords *words, const WlExplanation *found, WlStackRole role)
{
    const WlCallStack *stack = wl_explanation_stack(found, role);
    return stack && stack->site ? wl_phrase_frame(words, stack->site) : NULL;
}

const char *wl_phrase_cgroup(WlWords *words, const char *cgroup)
{
    return wl_shown_name(words->namer, WL_NAME_CGROUP, wl_phrase(words, "%s", cgroup));
}

const char *wl_phrase_size(WlWords *words, guint64 bytes)
{
    g_ptr_array_add(words->phrases, g_format_size(bytes));
    return words->phrases->pdata[words->phrases->len - 1];
}

gboolean wl_has_blocking_stacks(const WlTrace *trace)
{
    return wl_settings_get(trace->settings, WL_ABOUT_EVENT, "sched/sched_switch", "stack") != NULL;
}

static gboolean machine_has(const WlTrace *trace, const char *event)
{
    if (!g_str_has_prefix(event, "irq_vectors:") && !g_str_has_prefix(event, "exceptions:"))
        return TRUE;
    WlAbi machine = wl_find_machine(trace);
    return machine == WL_ABI_X86_64 || machine == WL_ABI_I386;
}

void wl_say_what_to_record(WlWords *words, const char *sentence, ...)
{
    g_autoptr(GString) options = g_string_new(NULL);
    va_list events;
    va_start(events, sentence);
    for (const char *event; (event = va_arg(events, const char *));)
        if (!wl_was_recorded(words->trace, strchr(event, ':') + 1) &&
            machine_has(words->trace, event))
            g_string_append_printf(options, strchr(event, '*') ? " -e '%s'" : " -e %s", event);
    va_end(events);
    /* The default preset, which takes those stacks, has asked this kernel for all of them. */
    if (options->len > 0 && !wl_has_blocking_stacks(words->trace))
        wl_say(words, sentence, options->str + 1);
}
