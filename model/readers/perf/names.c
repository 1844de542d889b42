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

void wl_warn_of_missing_cpus(WlBuilder *builder, guint64 n_without_cpu)
{
    if (n_without_cpu > 0)
        wl_builder_warn(builder,
                        _("Events that do not say their CPU are all shown on CPU 0. Events: %s."),
                        wl_format_count(n_without_cpu).text);
}
