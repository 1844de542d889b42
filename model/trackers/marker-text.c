#include "trackers/marker-text.h"

#include <string.h>

static gboolean parse_value(const char *at, const char *end, WlMarkerText *marker)
{
    gboolean negative = at < end && *at == '-', in_fraction = FALSE;
    at += negative;
    gint64 value = 0;
    int decimals = 0;
    if (at == end)
        return FALSE;
    for (; at < end; at++) {
        if (*at == '.' && !in_fraction) {
            in_fraction = TRUE;
            continue;
        }
        if (!g_ascii_isdigit(*at))
            return FALSE;
        if (in_fraction && decimals == WL_MAX_COUNTER_DECIMALS)
            continue;
        if (value > (G_MAXINT64 - 9) / 10)
            return FALSE;
        value = value * 10 + (*at - '0');
        decimals += in_fraction;
    }
    marker->value = negative ? -value : value;
    marker->decimals = decimals;
    return TRUE;
}

/* A name may hold bars, and a category may follow the value, so take the last field that fits. */
static gboolean split_value(const char *end, WlMarkerText *marker)
{
    for (;;) {
        const char *bar = memrchr(marker->name, '|', end - marker->name);
        if (!bar)
            return FALSE;
        if (parse_value(bar + 1, end, marker)) {
            marker->name_length = bar - marker->name;
            return TRUE;
        }
        end = bar;
    }
}

gboolean wl_marker_parse(const char *text, gsize length, WlMarkerText *marker)
{
    const char *end = text + length;
    while (end > text && g_ascii_isspace(end[-1]))
        end--;
    if (end == text || (end - text > 1 && text[1] != '|'))
        return FALSE;
    *marker = (WlMarkerText){.phase = text[0], .name = end};
    if (marker->phase == 'E')
        return TRUE;
    if (end - text < 3 || !strchr("BSFC", marker->phase))
        return FALSE;

    const char *at = text + 2;
    for (; at < end && g_ascii_isdigit(*at) && marker->pid < G_MAXINT / 10 - 1; at++)
        marker->pid = marker->pid * 10 + (*at - '0');
    if (at == end || *at != '|')
        return FALSE;
    marker->name = at + 1;
    marker->name_length = end - marker->name;
    return marker->phase == 'B' || split_value(end, marker);
}
