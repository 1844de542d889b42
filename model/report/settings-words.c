#include "report/settings-words.h"

#include <string.h>

char *wl_tell_settings(const char *const *pairs)
{
    GString *text = g_string_new(NULL);
    for (; *pairs; pairs += 2) {
        gboolean is_time = g_str_has_suffix(*pairs, "_ns");
        gint64 time = is_time ? wl_settings_number(pairs[1], -1) : -1;
        g_autofree char *key = g_strndup(*pairs, strlen(*pairs) - (is_time ? strlen("_ns") : 0));
        g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", g_strdelimit(key, "_", ' '),
                               time < 0 ? pairs[1] : wl_format_duration_exact(time).text);
    }
    return g_string_free(text, FALSE);
}
