#include "base/units.h"

#include <glib/gi18n-lib.h>

static const struct {
    WlTime size;
    int decimals;
    const char *symbol;
} units[] = {
    {WL_SECOND, 9, "s"}, {WL_MILLISECOND, 6, "ms"}, {WL_MICROSECOND, 3, "µs"}, {1, 0, "ns"}};

static guint64 power_of_ten(int exponent)
{
    guint64 power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

static int count_digits(guint64 value)
{
    int digits = 1;
    while ((value /= 10) > 0)
        digits++;
    return digits;
}

static guint64 magnitude(WlTime time)
{
    return time < 0 ? -(guint64)time : (guint64)time;
}

static WlLabel format_in_units(WlTime duration, int digits, gboolean trim_zeros)
{
    guint64 size = magnitude(duration);
    guint64 step = power_of_ten(MIN(count_digits(size) - digits, 9));
    size = (size + step / 2) / step * step;

    gsize unit = 0;
    while (unit + 1 < G_N_ELEMENTS(units) && size < (guint64)units[unit].size)
        unit++;
    guint64 whole = size / units[unit].size;
    int decimals = CLAMP(digits - count_digits(whole), 0, units[unit].decimals);
    guint64 fraction = size % units[unit].size / power_of_ten(units[unit].decimals - decimals);
    for (; trim_zeros && decimals > 0 && fraction % 10 == 0; decimals--)
        fraction /= 10;

    WlLabel label;
    g_snprintf(label.text, sizeof label.text, "%s%" G_GUINT64_FORMAT "%s%.*" G_GUINT64_FORMAT " %s",
               duration < 0 ? "−" : "", whole, decimals ? "." : "", decimals, fraction,
               units[unit].symbol);
    return label;
}

WlLabel wl_format_duration(WlTime duration)
{
    return format_in_units(duration, 3, FALSE);
}

WlLabel wl_format_duration_digits(WlTime duration, int digits)
{
    return format_in_units(duration, digits, FALSE);
}

WlLabel wl_format_duration_exact(WlTime duration)
{
    return format_in_units(duration, 20, TRUE);
}

WlLabel wl_format_seconds(WlTime time, int decimals)
{
    guint64 size = magnitude(time);
    WlLabel label;
    g_snprintf(label.text, sizeof label.text, "%s%" G_GUINT64_FORMAT "%s%.*" G_GUINT64_FORMAT,
               time < 0 ? "-" : "", size / WL_SECOND, decimals ? "." : "", decimals,
               size % WL_SECOND / power_of_ten(9 - decimals));
    return label;
}

WlLabel wl_format_priority(int priority)
{
    WlLabel label = {""};
    if (priority == WL_NO_PRIORITY)
        return label;
    if (priority < 0)
        g_strlcpy(label.text, _("deadline"), sizeof label.text);
    else if (priority < WL_FIRST_FAIR_PRIORITY)
        g_snprintf(label.text, sizeof label.text, _("RT %d"), 99 - priority);
    else
        g_snprintf(label.text, sizeof label.text, _("nice %d"), priority - 120);
    return label;
}

WlLabel wl_format_count(guint64 count)
{
    WlLabel label;
    g_snprintf(label.text, sizeof label.text, "%'" G_GUINT64_FORMAT, count);
    /* Times and durations have a decimal point in every locale, as in the kernel's own text. */
    g_strdelimit(label.text, ".", ' ');
    return label;
}

/* Reads DIGITS[.DIGITS] up to `end`, times 10^decimals; further decimals are cut off. */
static gboolean parse_decimal(const char *text, const char *end, int decimals, WlTime *result)
{
    WlTime value = 0;
    gboolean in_fraction = FALSE, has_digit = FALSE;
    for (; text < end; text++) {
        if (*text == '.' && !in_fraction) {
            in_fraction = TRUE;
            continue;
        }
        if (!g_ascii_isdigit(*text))
            return FALSE;
        has_digit = TRUE;
        if (in_fraction && decimals == 0)
            continue;
        if (value >= WL_TIME_MAX / 10)
            return FALSE;
        value = value * 10 + (*text - '0');
        decimals -= in_fraction;
    }
    WlTime scale = (WlTime)power_of_ten(decimals);
    if (!has_digit || value > WL_TIME_MAX / scale)
        return FALSE;
    *result = value * scale;
    return TRUE;
}

gboolean wl_parse_seconds(const char *text, WlTime *time)
{
    return parse_decimal(text, text + strlen(text), 9, time);
}

gboolean wl_parse_duration(const char *text, WlTime *duration)
{
    const char *end = text + strspn(text, "0123456789.");
    const char *symbol = end + strspn(end, " ");
    if (g_str_equal(symbol, "us") || g_str_equal(symbol, "μs"))
        symbol = "µs";
    for (gsize i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_str_equal(symbol, units[i].symbol))
            return parse_decimal(text, end, units[i].decimals, duration);
    return FALSE;
}
