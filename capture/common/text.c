#include "common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/compare.h"
#include "base/cpu-list.h"

#define MAX_SUGGESTIONS 4
#define MAX_COMPARED 128

gboolean wl_fail_errno(GError **error, const char *format, ...)
{
    int code = errno;
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    wl_fail_run(error, "%s: %s", message, g_strerror(code));
    errno = code;
    return FALSE;
}

/* Levenshtein's distance, one row at a time. */
static guint edit_distance(const char *a, const char *b)
{
    guint row[MAX_COMPARED + 1], length = strnlen(b, MAX_COMPARED);
    for (guint j = 0; j <= length; j++)
        row[j] = j;
    for (guint i = 0; a[i]; i++) {
        guint diagonal = row[0]++;
        for (guint j = 1; j <= length; j++) {
            guint replaced = diagonal + (a[i] != b[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

char *wl_suggest(const char *typed, const char *const *names)
{
    guint length = strlen(typed), best = MAX(2, length / 3);
    g_autoptr(GPtrArray) nearest = g_ptr_array_new();
    for (; *names; names++) {
        guint distance = best + 1;
        if ((guint)ABS((int)strlen(*names) - (int)length) <= best)
            distance = edit_distance(typed, *names);
        if (length >= 4 && strstr(*names, typed))
            distance = MIN(distance, 2);
        if (distance < best) {
            best = distance;
            g_ptr_array_set_size(nearest, 0);
        }
        if (distance == best && nearest->len < MAX_SUGGESTIONS &&
            !g_ptr_array_find_with_equal_func(nearest, *names, g_str_equal, NULL))
            g_ptr_array_add(nearest, (gpointer)*names);
    }
    if (nearest->len == 0)
        return g_strdup("");
    g_ptr_array_add(nearest, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)nearest->pdata);
    return g_strdup_printf(_(" Did you mean %s?"), list);
}

GStrv wl_split(const char *text, const char *separators)
{
    GPtrArray *parts = g_ptr_array_new();
    while (*(text += strspn(text, separators))) {
        gsize length = strcspn(text, separators);
        g_ptr_array_add(parts, g_strndup(text, length));
        text += length;
    }
    g_ptr_array_add(parts, NULL);
    return (GStrv)g_ptr_array_free(parts, FALSE);
}

GStrv wl_sort(GStrv names)
{
    qsort(names, g_strv_length(names), sizeof *names, wl_compare_strings);
    return names;
}

char *wl_format_cpus(const cpu_set_t *cpus)
{
    guint8 listed[CPU_SETSIZE];
    for (guint cpu = 0; cpu < CPU_SETSIZE; cpu++)
        listed[cpu] = CPU_ISSET(cpu, cpus) != 0;
    return wl_format_cpu_list(listed, CPU_SETSIZE);
}

gint64 wl_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * G_GINT64_CONSTANT(1000000000) + now.tv_nsec;
}
