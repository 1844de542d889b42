#include "record/event-choice.h"

#include <fnmatch.h>
#include <string.h>

static void clear_event(gpointer data)
{
    WlKernelEvent *event = data;
    g_free(event->system);
    g_free(event->name);
    g_free(event->id);
}

GArray *wl_event_choice_new(void)
{
    GArray *events = g_array_new(FALSE, FALSE, sizeof(WlKernelEvent));
    g_array_set_clear_func(events, clear_event);
    return events;
}

void wl_event_choice_append(GArray *events, const char *system, const char *name)
{
    WlKernelEvent event = {.system = g_strdup(system),
                           .name = g_strdup(name),
                           .id = g_strjoin(":", system, name, NULL)};
    g_array_append_val(events, event);
}

static gboolean matches(const WlKernelEvent *event, const char *pattern)
{
    if (!strpbrk(pattern, ":/"))
        return g_str_equal(pattern, "all") || fnmatch(pattern, event->system, 0) == 0 ||
               fnmatch(pattern, event->name, 0) == 0;
    g_autofree char *glob =
        g_strconcat(pattern, strchr(":/", pattern[strlen(pattern) - 1]) ? "*" : "", NULL);
    return fnmatch(g_strdelimit(glob, "/", ':'), event->id, 0) == 0;
}

static gboolean matches_any(const WlKernelEvent *event, GStrv patterns)
{
    for (; patterns && *patterns; patterns++)
        if (matches(event, *patterns))
            return TRUE;
    return FALSE;
}

void wl_event_choice_set_preset(GArray *events, GStrv patterns, GStrv excluded)
{
    for (guint i = 0; i < events->len; i++) {
        WlKernelEvent *event = &g_array_index(events, WlKernelEvent, i);
        event->in_preset = matches_any(event, patterns) && !matches_any(event, excluded);
    }
}

gboolean wl_kernel_event_is_chosen(const WlKernelEvent *event)
{
    return event->added || (event->in_preset && !event->removed);
}

void wl_kernel_event_choose(WlKernelEvent *event, gboolean chosen)
{
    event->added = chosen && !event->in_preset;
    event->removed = !chosen && event->in_preset;
}

gboolean wl_kernel_event_is_found(const WlKernelEvent *event, const char *search)
{
    return strpbrk(search, "*?[") ? matches(event, search) : strcasestr(event->id, search) != NULL;
}

static void add_system(const WlKernelEvent *events, guint count, GStrvBuilder *arguments)
{
    guint chosen = 0, changed = 0;
    for (guint i = 0; i < count; i++) {
        chosen += wl_kernel_event_is_chosen(&events[i]);
        changed += wl_kernel_event_is_chosen(&events[i]) != events[i].in_preset;
    }
    if (changed > 1 && (chosen == 0 || chosen == count)) {
        g_autofree char *all = g_strconcat(events->system, ":*", NULL);
        g_strv_builder_add_many(arguments, chosen ? "-e" : "--exclude", all, NULL);
        return;
    }
    for (guint i = 0; i < count; i++)
        if (wl_kernel_event_is_chosen(&events[i]) != events[i].in_preset)
            g_strv_builder_add_many(arguments, events[i].in_preset ? "--exclude" : "-e",
                                    events[i].id, NULL);
}

void wl_event_choice_add_arguments(const GArray *events, GStrvBuilder *arguments)
{
    const WlKernelEvent *all = (const WlKernelEvent *)events->data;
    for (guint first = 0, end = 0; first < events->len; first = end) {
        while (end < events->len && g_str_equal(all[end].system, all[first].system))
            end++;
        add_system(all + first, end - first, arguments);
    }
}
