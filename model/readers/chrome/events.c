#include "readers/chrome/events.h"

#include <math.h>

#define MOST_ARGUMENTS 64

typedef enum {
    PHASE,
    TIME,
    DURATION,
    PID,
    TID,
    NAME,
    CATEGORY,
    ID,
    SCOPED_ID,
    OTHER,
    N_KEYS
} Key;

/* Where a key and its value lie in the text of the arguments. */
typedef struct {
    gsize start, value, end;
} Argument;

struct WlChromeEvents {
    WlSlices *slices;
    GString *key, *values[N_KEYS], *text;
    Argument arguments[MOST_ARGUMENTS];
    guint n_arguments;
};

WlChromeEvents *wl_chrome_events_new(WlSlices *slices)
{
    WlChromeEvents *self = g_new0(WlChromeEvents, 1);
    self->slices = slices;
    self->key = g_string_new(NULL);
    self->text = g_string_new(NULL);
    for (Key key = 0; key < N_KEYS; key++)
        self->values[key] = g_string_new(NULL);
    return self;
}

void wl_chrome_events_free(WlChromeEvents *self)
{
    for (Key key = 0; key < N_KEYS; key++)
        g_string_free(self->values[key], TRUE);
    g_string_free(self->key, TRUE);
    g_string_free(self->text, TRUE);
    g_free(self);
}

static gboolean parse_arguments(WlChromeEvents *self, WlJsonStream *json)
{
    GString *text = self->text;
    gboolean has_ended = FALSE;
    while (wl_json_stream_key(json, self->key, &has_ended) && !has_ended) {
        gboolean has_room =
            self->n_arguments < MOST_ARGUMENTS && text->len < WL_MAX_SLICE_ARGUMENTS;
        Argument argument = {.start = text->len + (text->len > 0)};
        if (has_room)
            g_string_append_c(
                g_string_append(g_string_append(text, text->len ? " " : ""), self->key->str), '=');
        argument.value = text->len;
        if (!wl_json_stream_value(json, text, has_room ? WL_MAX_SLICE_ARGUMENTS : 0))
            return FALSE;
        argument.end = text->len;
        if (has_room)
            self->arguments[self->n_arguments++] = argument;
    }
    return has_ended;
}

static gboolean parse(WlChromeEvents *self, WlJsonStream *json)
{
    static const char names[OTHER][8] = {"ph",   "ts",  "dur", "pid", "tid",
                                         "name", "cat", "id",  "id2"};
    for (Key key = 0; key < N_KEYS; key++)
        self->values[key]->str[self->values[key]->len = 0] = '\0';
    g_string_truncate(self->text, 0);
    self->n_arguments = 0;
    if (!wl_json_stream_take(json, '{'))
        return FALSE;
    gboolean has_ended = FALSE;
    while (wl_json_stream_key(json, self->key, &has_ended) && !has_ended) {
        char name[8] = "";
        memcpy(name, self->key->str, self->key->len < sizeof name ? self->key->len : 0);
        Key key = 0;
        while (key < OTHER && memcmp(name, names[key], sizeof name) != 0)
            key++;
        if (g_str_equal(name, "args") && wl_json_stream_take(json, '{')
                ? !parse_arguments(self, json)
                : !wl_json_stream_value(json, g_string_truncate(self->values[key], 0),
                                        key == OTHER ? 0 : WL_MAX_SLICE_NAME))
            return FALSE;
    }
    return has_ended;
}

static gboolean parse_real(const char *text, const char *end, double *value)
{
    char *stop;
    *value = g_ascii_strtod(text, &stop);
    return stop == end && stop > text && isfinite(*value);
}

/* A double cannot hold the nanoseconds of a time since 1970. */
static gboolean parse_microseconds(const GString *text, WlTime *time)
{
    const char *at = text->str;
    guint64 whole = 0, tenths = 0;
    for (; g_ascii_isdigit(*at) && whole < WL_TIME_MAX / WL_MICROSECOND; at++)
        whole = whole * 10 + (*at - '0');
    if (*at == '.')
        for (guint64 unit = 1000; g_ascii_isdigit(*++at); unit /= 10)
            tenths += unit * (*at - '0');
    if (!*at && at > text->str && whole < WL_TIME_MAX / WL_MICROSECOND) {
        *time = (WlTime)(whole * WL_MICROSECOND + (tenths + 5) / 10);
        return TRUE;
    }
    const WlTime latest = WL_TIME_MAX / WL_MICROSECOND;
    double value;
    if (!parse_real(text->str, text->str + text->len, &value))
        return FALSE;
    *time = value >= 0 && value < (double)latest ? (WlTime)(value * WL_MICROSECOND + 0.5) : -1;
    return TRUE;
}

static const char *keep(const WlChromeEvents *self, const GString *text)
{
    return wl_slices_name(self->slices, text->str, text->len);
}

static gint64 id_of(const WlChromeEvents *self, Key key)
{
    const GString *text = self->values[key];
    if (text->len > 18 || strspn(text->str, "0123456789") < text->len)
        return wl_slices_id_of_name(self->slices, keep(self, text));
    gint64 id = 0;
    for (const char *at = text->str; *at; at++)
        id = id * 10 + (*at - '0');
    return id;
}

static void take_metadata(WlChromeEvents *self)
{
    const char *what = self->values[NAME]->str;
    gboolean is_process = g_str_equal(what, "process_name");
    for (guint i = 0; i < self->n_arguments && (is_process || g_str_equal(what, "thread_name"));
         i++) {
        const Argument *argument = &self->arguments[i];
        if (g_str_has_prefix(self->text->str + argument->start, "name="))
            wl_slice_thread_name(
                wl_slices_thread(self->slices, id_of(self, PID), is_process ? 0 : id_of(self, TID)),
                wl_slices_name(self->slices, self->text->str + argument->value,
                               argument->end - argument->value),
                is_process);
    }
}

/* Each argument is a counter of its own. */
static WlChromeResult take_readings(WlChromeEvents *self, WlSlice slice)
{
    WlChromeResult result = WL_CHROME_INCOMPLETE;
    for (guint i = 0; i < self->n_arguments; i++) {
        const Argument *argument = &self->arguments[i];
        const char *text = self->text->str, *value = text + argument->value;
        gsize digits = strspn(value + (*value == '-'), "0123456789");
        if (!parse_real(value, text + argument->end, &slice.real_count))
            continue;
        slice.kind = WL_SLICE_REAL_COUNT;
        if (digits <= 18 && digits + (*value == '-') == argument->end - argument->value) {
            slice.kind = WL_SLICE_COUNT;
            slice.count = g_ascii_strtoll(value, NULL, 10);
        }
        GString *name = g_string_assign(self->key, self->values[NAME]->str);
        if (self->values[ID]->len)
            g_string_append_printf(name, "[%s]", self->values[ID]->str);
        if (self->n_arguments > 1 || !g_str_has_prefix(text, "value="))
            g_string_append_len(g_string_append_c(name, ' '), text + argument->start,
                                (gssize)(argument->value - argument->start - 1));
        slice.name = keep(self, name);
        wl_slices_add(self->slices, &slice);
        result = WL_CHROME_READ;
    }
    return result;
}

static WlSliceTrack *find_async_track(WlChromeEvents *self)
{
    GString *const *values = self->values;
    gboolean is_global = strstr(values[SCOPED_ID]->str, "\"global\"") != NULL;
    /* Spans of the newer kind nest under one id, and their ends need no name. */
    gboolean nests = g_ascii_islower(*values[PHASE]->str);
    g_string_printf(self->key, "%s\t%s%s\t%s\t%s", is_global ? "" : values[PID]->str,
                    values[ID]->str, values[SCOPED_ID]->str, values[CATEGORY]->str,
                    nests ? "" : values[NAME]->str);
    return wl_slices_async_track(self->slices, self->key->str);
}

WlChromeResult wl_chrome_events_read(WlChromeEvents *self, WlJsonStream *json, guint32 era)
{
    if (!parse(self, json))
        return WL_CHROME_BAD_SYNTAX;
    char phase = *self->values[PHASE]->str;
    if (phase == 'M')
        take_metadata(self);
    /* Writers end a list with an empty object, to spare themselves the last comma. */
    if (phase == 'M' || (!phase && !self->values[TIME]->len && !self->values[NAME]->len))
        return WL_CHROME_READ;
    gboolean is_async;
    WlSlice slice = {.kind = wl_slice_kind_of_phase(phase, &is_async), .era = era};
    if (phase && phase != 'C' && slice.kind == WL_SLICE_NONE)
        return WL_CHROME_UNKNOWN;
    if (!phase || !parse_microseconds(self->values[TIME], &slice.time))
        return WL_CHROME_INCOMPLETE;
    slice.thread = wl_slices_thread(self->slices, id_of(self, PID), id_of(self, TID));
    slice.track = is_async ? find_async_track(self) : wl_slice_thread_track(slice.thread);
    slice.category = keep(self, self->values[CATEGORY]);
    if (phase == 'C')
        return take_readings(self, slice);
    /* Chrome writes a span that had not ended without a duration, or with -1. */
    const GString *duration = self->values[DURATION];
    if (slice.kind == WL_SLICE_WHOLE && (duration->len == 0 || g_str_equal(duration->str, "-1")))
        slice.kind = WL_SLICE_INSTANT;
    else if (slice.kind == WL_SLICE_WHOLE && !parse_microseconds(duration, &slice.duration))
        return WL_CHROME_INCOMPLETE;
    slice.name = keep(self, self->values[NAME]);
    slice.arguments = wl_slices_arguments(self->slices, self->text);
    wl_slices_add(self->slices, &slice);
    return WL_CHROME_READ;
}
