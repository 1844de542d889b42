#include "base/cpu-list.h"

#include "base/limits.h"

gboolean wl_parse_cpu_list(const char *text, GArray *cpus)
{
    g_autofree guint8 *listed = g_malloc0(WL_MAX_CPUS);
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (GStrv item = items; *item; item++) {
        g_auto(GStrv) ends = g_strsplit(g_strstrip(*item), "-", 2);
        guint64 first, last;
        if (!ends[0] ||
            !g_ascii_string_to_unsigned(ends[0], 10, 0, WL_MAX_CPUS - 1, &first, NULL) ||
            !g_ascii_string_to_unsigned(ends[ends[1] != NULL], 10, first, WL_MAX_CPUS - 1, &last,
                                        NULL))
            return FALSE;
        while (first <= last)
            listed[first++] = TRUE;
    }
    for (guint32 cpu = 0; cpu < WL_MAX_CPUS; cpu++)
        if (listed[cpu])
            g_array_append_val(cpus, cpu);
    return items[0] != NULL;
}

char *wl_format_cpu_list(const guint8 *listed, guint count)
{
    GString *list = g_string_new(NULL);
    for (guint cpu = 0; cpu < count; cpu++) {
        if (listed[cpu] && (cpu == 0 || !listed[cpu - 1]))
            g_string_append_printf(list, "%s%u", list->len ? "," : "", cpu);
        else if (listed[cpu] && (cpu + 1 == count || !listed[cpu + 1]))
            g_string_append_printf(list, "-%u", cpu);
    }
    return g_string_free(list, FALSE);
}
