#include "server/events.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

/* Uninterruptible or stopped, or any sleep of a real-time thread. The kernel's own real-time
 * threads sleep after every interrupt, and have a slash in their names. */
#define BLOCKING "prev_state & 6 || (prev_state == 1 && prev_prio < 100 && !(prev_comm ~ \"*/*\"))"
/* The interrupted task has been asked to give up the CPU, and has not yet. */
#define OVERDUE "common_flags & 4 && common_pid != 0"

/* What --blocking-stacks adds. The tick is a vector on x86, and an ordinary IRQ elsewhere. */
static const struct {
    const char *event, *name, *condition;
} stack_conditions[] = {
    {"sched/sched_switch", "blocking", BLOCKING},
    {"irq_vectors/local_timer_entry", "overdue", OVERDUE},
    {"irq/irq_handler_entry", "overdue", OVERDUE},
};

#define STACK_EVENT "ftrace/kernel_stack"

typedef enum {
    REQUIRED,
    EXPECTED,
    OPTIONAL
} Need;

typedef struct {
    WlSession *session;
    GStrv available;
    char *dynamic; /* the text of dynamic_events */
} Chooser;

static void clear_chooser(Chooser *chooser)
{
    g_strfreev(chooser->available);
    g_free(chooser->dynamic);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Chooser, clear_chooser)

GStrv wl_events_list(const char *tracefs)
{
    GStrv events = wl_kernel_read_lines(tracefs, "available_events");
    for (GStrv event = events; *event; event++)
        g_strdelimit(*event, ":", '/');
    return wl_sort(events);
}

static char *as_path_glob(const char *pattern)
{
    return g_strdelimit(g_strdup(g_str_equal(pattern, "all") ? "*" : pattern), ":", '/');
}

/* The full globs that a pattern stands for. */
static GStrv expand(const char *pattern)
{
    g_autofree char *glob = as_path_glob(pattern);
    GStrv globs = g_new0(char *, 3);
    if (strchr(glob, '/')) {
        globs[0] = g_strconcat(glob, g_str_has_suffix(glob, "/") ? "*" : "", NULL);
    } else {
        globs[0] = g_strconcat(glob, "/*", NULL);
        globs[1] = g_strconcat("*/", glob, NULL);
    }
    return globs;
}

static gboolean matches_any(const char *event, GStrv globs)
{
    for (; *globs; globs++)
        if (fnmatch(*globs, event, FNM_PATHNAME) == 0)
            return TRUE;
    return FALSE;
}

gboolean wl_event_matches(const char *event, const char *pattern)
{
    g_auto(GStrv) globs = expand(pattern);
    return matches_any(event, globs);
}

char *wl_events_suggest(GStrv events, const char *pattern)
{
    g_autofree char *glob = as_path_glob(pattern);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *events; events++) {
        g_auto(GStrv) parts = g_strsplit(*events, "/", 2);
        g_strv_builder_addv(builder, (const char **)parts);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    const char *slash = strchr(glob, '/');
    return wl_suggest(slash ? slash + 1 : glob, (const char *const *)names);
}

/* While we have someone else's probe enabled, they cannot remove it. So no glob takes one. */
static gboolean is_foreign_probe(const Chooser *chooser, const char *event)
{
    if (!*chooser->dynamic)
        return FALSE;
    g_autofree char *definition = g_strconcat(":", event, " ", NULL);
    return g_str_has_prefix(event, "synthetic/") ||
           (strstr(chooser->dynamic, definition) &&
            !g_str_has_prefix(event, chooser->session->probe_system));
}

static void add_event(WlSession *session, const char *event)
{
    if (!g_ptr_array_find_with_equal_func(session->events, event, g_str_equal, NULL))
        g_ptr_array_add(session->events, g_strdup(event));
}

static gboolean choose(Chooser *chooser, const char *pattern, Need need, GError **error)
{
    g_auto(GStrv) globs = expand(pattern);
    gboolean is_glob = strpbrk(pattern, "*?[") || g_str_equal(pattern, "all"), found = FALSE;
    for (GStrv event = chooser->available; *event; event++) {
        if (matches_any(*event, globs) && !(is_glob && is_foreign_probe(chooser, *event))) {
            add_event(chooser->session, *event);
            found = TRUE;
        }
    }
    if (!found && need == EXPECTED)
        wl_report_warning(chooser->session->report,
                          _("the preset names %s, which this kernel does not have"), pattern);
    if (found || need != REQUIRED)
        return TRUE;
    g_autofree char *hint = wl_events_suggest(chooser->available, pattern);
    return wl_fail_run(error, _("this kernel has no event \"%s\".%s"), pattern,
                       *hint ? hint : _(" `wakeline check --events` lists them."));
}

static gboolean choose_each(Chooser *chooser, const GPtrArray *patterns, Need need, GError **error)
{
    for (guint i = 0; i < patterns->len; i++)
        if (!choose(chooser, patterns->pdata[i], need, error))
            return FALSE;
    return TRUE;
}

static void exclude(WlSession *session, const char *pattern)
{
    guint before = session->events->len;
    for (guint i = before; i-- > 0;)
        if (wl_event_matches(session->events->pdata[i], pattern))
            g_ptr_array_remove_index(session->events, i);
    if (session->events->len == before && !wl_event_matches(STACK_EVENT, pattern))
        wl_report_warning(session->report, _("--exclude %s matches no chosen event"), pattern);
}

static gboolean choose_all(WlSession *session, GError **error)
{
    static const char *const for_latency[] = {"sched:sched_switch", "sched:sched_waking",
                                              "sched:sched_wakeup", "sched:sched_wakeup_new",
                                              "sched:sched_migrate_task"};
    const WlSetup *setup = session->setup;
    g_auto(Chooser) chooser = {session, wl_events_list(session->tracefs),
                               wl_kernel_read(session->tracefs, "dynamic_events")};
    if (!choose_each(&chooser, setup->events, REQUIRED, error) ||
        !choose_each(&chooser, setup->stack_events, REQUIRED, error) ||
        !choose_each(&chooser, setup->preset_events, EXPECTED, error) ||
        !choose_each(&chooser, setup->optional_events, OPTIONAL, error))
        return FALSE;
    for (guint i = 0; i < setup->filtered_events->len; i++) {
        g_auto(GStrv) parts = g_strsplit(setup->filtered_events->pdata[i], "=", 2);
        choose(&chooser, parts[0], OPTIONAL, NULL);
    }
    for (guint i = 0; i < setup->excluded->len; i++)
        exclude(session, setup->excluded->pdata[i]);
    for (guint i = 0; setup->stop_over_ns && i < G_N_ELEMENTS(for_latency); i++)
        if (!choose(&chooser, for_latency[i], REQUIRED, error))
            return FALSE;
    return choose(&chooser, session->probe_system, OPTIONAL, error);
}

static gboolean set_filter(WlSession *session, const char *event, const char *filter,
                           GError **error)
{
    g_autofree char *file = g_build_filename("events", event, "filter", NULL);
    g_autofree char *old = wl_kernel_read_value(session->dir, file);
    if (session->is_top_level)
        wl_undo_add_write(session->undo, session->dir, file, g_str_equal(old, "none") ? "0" : old);
    if (wl_kernel_submit(session->dir, file, filter, WL_WRITE_REPLACE, error))
        return TRUE;
    g_prefix_error(error, _("the kernel refuses the filter on %s: "), event);
    return FALSE;
}

static gboolean add_trigger(WlSession *session, const char *event, const char *trigger,
                            GError **error)
{
    g_autofree char *file = g_build_filename("events", event, "trigger", NULL);
    g_autofree char *removal = g_strconcat("!", trigger, NULL);
    /* Even in an instance: a histogram that feeds another keeps it from being removed. */
    wl_undo_add_append(session->undo, session->dir, file, removal);
    if (wl_kernel_submit(session->dir, file, trigger, WL_WRITE_APPEND, error))
        return TRUE;
    wl_undo_drop_last(session->undo);
    g_prefix_error(error, _("the kernel refuses the trigger \"%s\" on %s: "), trigger, event);
    return FALSE;
}

/* The texts of those "PATTERN=TEXT" that apply to the event. */
static GPtrArray *details_for(const char *event, const GPtrArray *details)
{
    GPtrArray *texts = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (guint i = 0; i < details->len; i++) {
        g_auto(GStrv) parts = g_strsplit(details->pdata[i], "=", 2);
        if (wl_event_matches(event, parts[0]))
            g_ptr_array_add(texts, g_strdup(parts[1]));
    }
    return texts;
}

static gboolean is_named(const char *event, const GPtrArray *patterns)
{
    for (guint i = 0; i < patterns->len; i++)
        if (wl_event_matches(event, patterns->pdata[i]))
            return TRUE;
    return FALSE;
}

static gboolean is_wanted_whole(const WlSetup *setup, const char *event)
{
    return is_named(event, setup->events) || is_named(event, setup->preset_events) ||
           is_named(event, setup->optional_events) || is_named(event, setup->stack_events);
}

char *wl_event_filter(const WlSetup *setup, const char *event)
{
    g_autoptr(GPtrArray) filters = details_for(event, setup->filters);
    g_autoptr(GPtrArray) own = details_for(event, setup->filtered_events);
    if (own->len > 0 && !is_wanted_whole(setup, event))
        g_ptr_array_add(filters, g_strdup(own->pdata[0]));
    g_autofree char *joined = g_strjoinv(") && (", (GStrv)filters->pdata);
    return g_strdup_printf(filters->len > 1 ? "(%s)" : "%s", joined);
}

static void add_conditional_stack(WlSession *session, const char *event, const char *filter)
{
    for (guint i = 0; i < G_N_ELEMENTS(stack_conditions); i++) {
        if (!g_str_equal(event, stack_conditions[i].event))
            continue;
        const char *condition = stack_conditions[i].condition;
        g_autofree char *trigger =
            *filter ? g_strdup_printf("stacktrace if (%s) && (%s)", condition, filter)
                    : g_strconcat("stacktrace if ", condition, NULL);
        if (add_trigger(session, event, trigger, NULL))
            g_hash_table_insert(session->stacks, (char *)event, (char *)stack_conditions[i].name);
        else
            wl_report_warning(session->report, _("this kernel cannot record a stack with %s"),
                              event);
    }
}

static gboolean configure(WlSession *session, const char *event, GError **error)
{
    const WlSetup *setup = session->setup;
    g_autoptr(GPtrArray) triggers = details_for(event, setup->triggers);
    g_autofree char *filter = wl_event_filter(setup, event);
    if (*filter && !set_filter(session, event, filter, error))
        return FALSE;

    gboolean has_stack = setup->all_stacks;
    for (guint i = 0; i < triggers->len; i++) {
        has_stack |= strstr(triggers->pdata[i], "stacktrace") != NULL;
        if (!add_trigger(session, event, triggers->pdata[i], error))
            return FALSE;
    }
    /* A trigger fires even when the event is filtered out, so it takes the filter too. */
    if (is_named(event, setup->stack_events)) {
        g_autofree char *trigger = g_strconcat("stacktrace", *filter ? " if " : "", filter, NULL);
        g_hash_table_insert(session->stacks, (char *)event, "always");
        return add_trigger(session, event, trigger, error);
    }
    if (setup->blocking_stacks && !has_stack && !is_named(STACK_EVENT, setup->excluded))
        add_conditional_stack(session, event, filter);
    return TRUE;
}

gboolean wl_events_enable(WlSession *session, GError **error)
{
    if (!choose_all(session, error))
        return FALSE;
    wl_session_will_fill(session, "set_event");
    for (guint i = 0; i < session->events->len; i++) {
        const char *event = session->events->pdata[i];
        g_autofree char *file = g_build_filename("events", event, "enable", NULL);
        g_autoptr(GError) refusal = NULL;
        if (!configure(session, event, &refusal)) {
            g_autoptr(GPtrArray) own = details_for(event, session->setup->filtered_events);
            if (own->len == 0 || is_wanted_whole(session->setup, event)) {
                g_propagate_error(error, g_steal_pointer(&refusal));
                return FALSE;
            }
            /* In this kernel it has other fields, and unfiltered it would cost too much. */
            g_ptr_array_remove_index(session->events, i--);
            continue;
        }
        if (wl_kernel_write(session->dir, file, "1", WL_WRITE_REPLACE))
            continue;
        if (g_str_has_prefix(event, session->probe_system))
            return wl_fail_errno(error, _("cannot attach the probe %s"), strchr(event, '/') + 1);
        wl_report_warning(session->report, _("cannot enable %s: %s"), event, g_strerror(errno));
        g_hash_table_remove(session->stacks, event);
        g_ptr_array_remove_index(session->events, i--);
    }
    return TRUE;
}
