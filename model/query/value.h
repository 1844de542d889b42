/* One cell of a table or of a result. */
#pragma once

#include <glib.h>
#include <math.h>

typedef enum {
    WL_VALUE_NULL,
    WL_VALUE_INTEGER,
    WL_VALUE_REAL,
    WL_VALUE_TEXT,
} WlValueType;

typedef struct {
    WlValueType type;
    union {
        gint64 integer;
        double real;
        const char *text;
    };
} WlValue;

#define WL_NULL_VALUE ((WlValue){WL_VALUE_NULL, .integer = 0})

static inline WlValue wl_integer_value(gint64 integer)
{
    return (WlValue){WL_VALUE_INTEGER, .integer = integer};
}

/* NULL gives NULL. */
static inline WlValue wl_text_value(const char *text)
{
    return text ? (WlValue){WL_VALUE_TEXT, .text = text} : WL_NULL_VALUE;
}

/* These two are for numbers, and give 0 for NULL. */
static inline double wl_value_number(WlValue value)
{
    return value.type == WL_VALUE_REAL ? value.real : (double)value.integer;
}

static inline gint64 wl_value_rounded(WlValue value)
{
    return value.type == WL_VALUE_REAL ? llround(value.real) : value.integer;
}
