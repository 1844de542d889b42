#include "readers/perf/names.h"

#include <glib/gi18n-lib.h>

gboolean wl_perf_names_tracepoint(const char *name)
{
    const char *colon = name + strcspn(name, ":/");
    return *colon == ':' && colon[1 + strspn(colon + 1, "ukhpPGHISDWebR")] &&
           !g_str_has_prefix(name, "mem:");
}

void wl_perf_shorten_name(GString *name)
{
    char *open = strchr(name->str, '/'), *close = open ? strrchr(open + 1, '/') : NULL;
    if (!close)
        return;
    /* With a PMU's name, as in "cpu/event=0x3c/", what is between the slashes is the event. */
    gsize first = strcspn(open + 1, "=,/");
    if (open[1 + first] == '=' && !strstr(open, "event=") && !strstr(open, "config="))
        g_string_erase(name, open - name->str, close + 1 - open);
}

const char *wl_perf_switch_state(gint64 pid, gboolean preempted)
{
    return pid == 0 ? "R" : preempted ? "R+" : "S";
}

void wl_perf_warn_of_limits(WlBuilder *builder, guint64 n_without_cpu, guint64 n_unplaced_switches,
                            gboolean sees_only_some_tasks)
{
    if (n_without_cpu > 0)
        wl_builder_warn(builder,
                        _("Events that do not say their CPU are all shown on CPU 0. Events: %s."),
                        wl_format_count(n_without_cpu).text);
    if (n_unplaced_switches > 0)
        wl_builder_warn(builder,
                        _("Context switches that do not say their CPU are left out; “perf record "
                          "--sample-cpu” adds it. Switches: %s."),
                        wl_format_count(n_unplaced_switches).text);
    if (sees_only_some_tasks)
        wl_builder_warn(builder, _("Only the recorded command’s switches are known, so the time of "
                                   "all other tasks is shown as idle."));
}
