/* Times, durations and priorities, as numbers and as people read them. */
#pragma once

#include <glib.h>

/* Nanoseconds on the trace's clock. */
typedef gint64 WlTime;

#define WL_MICROSECOND ((WlTime)1000)
#define WL_MILLISECOND ((WlTime)1000000)
#define WL_SECOND ((WlTime)1000000000)

/* Event times lie in [0, WL_TIME_MAX], 146 years, so that their sums and differences fit. */
#define WL_TIME_MAX (G_MAXINT64 / 2)
#define WL_NO_TIME (-WL_TIME_MAX)

/* Both ends belong to the range. */
typedef struct {
    WlTime from, to;
} WlRange;

#define WL_ALL_TIME ((WlRange){WL_NO_TIME, WL_TIME_MAX})

static inline WlTime wl_range_length(WlRange range)
{
    return range.to - range.from;
}

static inline WlTime wl_range_middle(WlRange range)
{
    return range.from + wl_range_length(range) / 2;
}

/* The kernel's numbering: lower wins; negative is deadline, 0-99 real-time, 100-139 nice. */
#define WL_NO_PRIORITY 255
#define WL_FIRST_FAIR_PRIORITY 100

/* A short text returned by value, so that `wl_format_duration(t).text` needs no freeing. */
typedef struct {
    char text[48];
} WlLabel;

/* "36.9 ms": three significant digits. */
WlLabel wl_format_duration(WlTime duration);
/* At most `digits` significant digits, never finer than a nanosecond. */
WlLabel wl_format_duration_digits(WlTime duration, int digits);
/* Every digit that is not a trailing zero: "2.5 ms", "10 µs". */
WlLabel wl_format_duration_exact(WlTime duration);
/* "10.073579170", cut to `decimals` places. */
WlLabel wl_format_seconds(WlTime time, int decimals);
/* "RT 50", "nice 0", "deadline"; empty for WL_NO_PRIORITY. */
WlLabel wl_format_priority(int priority);
/* Grouped in thousands as the locale does, but never with a full stop. */
WlLabel wl_format_count(guint64 count);

/* Decimal seconds, without the rounding of a double. */
gboolean wl_parse_seconds(const char *text, WlTime *time);
/* A number and one of ns, us, µs, ms, s. */
gboolean wl_parse_duration(const char *text, WlTime *duration);
