#include "widgets/typed-time.h"

#include "widgets/widgets.h"

char *wl_with_decimal_point(const char *text)
{
    return g_strdelimit(g_strstrip(g_strdup(text)), ",", '.');
}

gboolean wl_parse_signed_time(const char *text, WlTime *time)
{
    gboolean is_negative = *text == '-' || g_str_has_prefix(text, "−");
    g_autofree char *number =
        wl_with_decimal_point(is_negative || *text == '+' ? g_utf8_next_char(text) : text);
    if (!wl_parse_seconds(number, time) && !wl_parse_duration(number, time))
        return FALSE;
    *time = is_negative ? -*time : *time;
    return TRUE;
}

gboolean wl_parse_time_range(const char *text, WlRange *range)
{
    g_autofree char *plain = wl_with_decimal_point(text);
    g_autoptr(GRegex) pattern = g_regex_new("^([0-9.]+)[^0-9.]+([0-9.]+) ?s?$", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, plain, 0, &match))
        return FALSE;
    g_autofree char *from = g_match_info_fetch(match, 1), *to = g_match_info_fetch(match, 2);
    return wl_parse_seconds(from, &range->from) && wl_parse_seconds(to, &range->to) &&
           range->from < range->to;
}

gboolean wl_duration_entry_read(GtkEditable *entry, WlTime *duration)
{
    g_autofree char *text = wl_with_decimal_point(gtk_editable_get_text(entry));
    *duration = 0;
    gboolean valid = !*text || wl_parse_duration(text, duration);
    wl_set_css_class(GTK_WIDGET(entry), "error", !valid);
    return valid;
}
