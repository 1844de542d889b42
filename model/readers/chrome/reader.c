#include "readers/chrome/reader.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "readers/chrome/events.h"
#include "readers/text/reader.h"

#define SEARCHED_SIZE (1 << 20)
#define TEXT_PIECE_SIZE WL_LIMIT(64 << 10, 256)
#define CLOCK_SYNC "trace_event_clock_sync: parent_ts="

typedef struct {
    WlJsonStream *json;
    WlSlices *slices;
    WlChromeEvents *events;
    GString *text;
    WlFile *kernel_text;
    WlTime shift; /* From the events' clock to the kernel text's. */
    guint64 results[WL_N_CHROME_RESULTS];
    gboolean has_events, is_cut_off;
    GError *error;
} Reading;

static void clear_reading(Reading *self)
{
    g_free(self->json);
    wl_chrome_events_free(self->events);
    wl_slices_free(self->slices);
    g_string_free(self->text, TRUE);
    g_clear_pointer(&self->kernel_text, wl_file_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, clear_reading)

gboolean wl_chrome_recognise(const guint8 *head, gsize size)
{
    static const char blanks[] = "\xef\xbb\xbf \t\r\n";
    char marks[3] = "";
    for (gsize at = 0, count = 0; at < size && count < 2; at++)
        if (!head[at] || !strchr(blanks, head[at]))
            marks[count++] = (char)head[at];
    return g_str_equal(marks, "{\"") || g_str_equal(marks, "[{");
}

gboolean wl_chrome_has_events(const WlFile *file)
{
    g_autofree guint8 *head = g_malloc(SEARCHED_SIZE);
    gsize size = wl_file_read(file, 0, head, SEARCHED_SIZE);
    return wl_chrome_recognise(head, size) &&
           (memmem(head, size, "raceEvents\"", strlen("raceEvents\"")) ||
            memmem(head, size, "\"ph\"", strlen("\"ph\"")));
}

/* After the opening bracket. Returns whether it reached the closing one, or else the file's end. */
static gboolean read_events(Reading *self)
{
    WlJsonStream *json = self->json;
    for (;;) {
        wl_json_stream_take(json, ',');
        if (wl_json_stream_take(json, ']') || wl_json_stream_peek(json) == WL_JSON_END)
            return TRUE;
        guint32 era = self->results[WL_CHROME_BAD_SYNTAX] + self->results[WL_CHROME_INCOMPLETE];
        WlChromeResult result = wl_chrome_events_read(self->events, json, era);
        if (result == WL_CHROME_BAD_SYNTAX)
            return FALSE;
        self->results[result]++;
    }
}

/* atrace and Chrome write the time of their own clock into the kernel's trace. */
static void find_clock_sync(Reading *self)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GRegex) regex =
        strstr(self->text->str, CLOCK_SYNC)
            ? g_regex_new(" (\\d+\\.\\d+): \\w+: +" CLOCK_SYNC "(\\d+\\.\\d+)", G_REGEX_RAW, 0,
                          NULL)
            : NULL;
    if (!regex || !g_regex_match(regex, self->text->str, 0, &match))
        return;
    g_auto(GStrv) times = g_match_info_fetch_all(match);
    WlTime kernel, own;
    if (wl_parse_seconds(times[1], &kernel) && wl_parse_seconds(times[2], &own) && own > 0)
        self->shift = kernel - own;
}

static gboolean copy_kernel_text(Reading *self)
{
    if (!self->kernel_text && !(self->kernel_text = wl_file_new_temporary(&self->error)))
        return FALSE;
    gboolean is_sound = TRUE;
    for (gboolean has_ended = FALSE; is_sound && !has_ended;) {
        is_sound = wl_json_stream_lines(self->json, g_string_truncate(self->text, 0),
                                        TEXT_PIECE_SIZE, &has_ended);
        find_clock_sync(self);
        if (has_ended && self->text->len > 0 && !g_str_has_suffix(self->text->str, "\n"))
            g_string_append_c(self->text, '\n');
        if (!wl_file_append(self->kernel_text, self->text->str, self->text->len, &self->error))
            return FALSE;
    }
    return is_sound;
}

/* Up to the closing brace. */
static gboolean read_members(Reading *self)
{
    WlJsonStream *json = self->json;
    gboolean has_ended = FALSE, is_sound = TRUE;
    while (is_sound && wl_json_stream_key(json, self->text, &has_ended) && !has_ended) {
        if (g_str_equal(self->text->str, "traceEvents") && wl_json_stream_take(json, '[')) {
            self->has_events = TRUE;
            is_sound = read_events(self);
        } else if (g_str_equal(self->text->str, "systemTraceEvents") &&
                   wl_json_stream_take(json, '"')) {
            is_sound = copy_kernel_text(self);
        } else {
            is_sound = wl_json_stream_value(json, self->text, 0);
        }
    }
    return has_ended;
}

/* A list may lack its end, so that a program can stop at any time. */
static void read_document(Reading *self)
{
    WlJsonStream *json = self->json;
    gboolean is_object = wl_json_stream_take(json, '{');
    gboolean is_sound =
        is_object ? read_members(self) : wl_json_stream_take(json, '[') && read_events(self);
    while (!self->error && (!is_sound || wl_json_stream_peek(json) != WL_JSON_END)) {
        self->is_cut_off = wl_json_stream_peek(json) == WL_JSON_END;
        self->results[WL_CHROME_BAD_SYNTAX] += !self->is_cut_off;
        if ((is_object && !self->has_events) || !wl_json_stream_find_object(json))
            return;
        is_sound = read_events(self) && (!is_object || read_members(self));
    }
}

static void warn(const Reading *self, WlBuilder *builder)
{
    guint64 n_damaged = self->results[WL_CHROME_BAD_SYNTAX] + self->results[WL_CHROME_INCOMPLETE];
    if (self->is_cut_off)
        wl_builder_warn(builder, _("The JSON lacks its end, so it may be cut off."));
    if (n_damaged > 0)
        wl_builder_warn(builder,
                        _("Events with bad syntax, or without a phase, time or value, were "
                          "skipped. Places: %s."),
                        wl_format_count(n_damaged).text);
    if (self->results[WL_CHROME_UNKNOWN] > 0)
        wl_builder_warn(builder,
                        _("Kinds of event that Wakeline does not read, such as flows and objects, "
                          "were skipped. Events: %s."),
                        wl_format_count(self->results[WL_CHROME_UNKNOWN]).text);
}

static gboolean collect(Reading *self, WlBuilder *builder, const WlFile *file, GError **error)
{
    wl_job_begin_stage(builder->job, 0.6 * WL_READING_SHARE, file->size);
    *self = (Reading){.json = wl_json_stream_new(file, builder->job),
                      .slices = wl_slices_new(),
                      .text = g_string_new(NULL)};
    self->events = wl_chrome_events_new(self->slices);
    read_document(self);
    if (self->error) {
        g_propagate_error(error, self->error);
        return FALSE;
    }
    if (!wl_job_check(builder->job, error))
        return FALSE;
    if (!self->has_events && !self->kernel_text && wl_slices_count(self->slices) == 0)
        return wl_fail(error, WL_ERROR_NOT_A_TRACE,
                       _("This is JSON, but not a trace: it has no events in Chrome’s format"));
    warn(self, builder);
    return TRUE;
}

static gboolean overlaps(WlSlices *slices, WlTime shift, WlRange range)
{
    WlRange extent = {WL_TIME_MAX, WL_NO_TIME};
    for (guint i = 0; i < wl_slices_count(slices); i++) {
        const WlSlice *slice = wl_slices_nth(slices, i);
        WlTime duration = slice->kind == WL_SLICE_WHOLE ? slice->duration : 0;
        extent.from = MIN(extent.from, slice->time);
        extent.to = MAX(extent.to, MIN(slice->time + duration, WL_TIME_MAX));
    }
    return extent.from + shift <= range.to && extent.to + shift >= range.from;
}

static void shift_all(WlSlices *slices, WlTime shift)
{
    for (guint i = 0; i < wl_slices_count(slices); i++) {
        WlSlice *slice = wl_slices_nth(slices, i);
        if (slice->time >= 0)
            slice->time = MIN(slice->time + shift, WL_TIME_MAX);
    }
}

static gboolean read_kernel_text(Reading *self, WlBuilder *builder, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (!self->kernel_text || self->kernel_text->size == 0 ||
        wl_text_read(builder, self->kernel_text, &failure))
        return TRUE;
    if (!g_error_matches(failure, WL_ERROR, WL_ERROR_NOT_A_TRACE)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    wl_builder_warn(builder, _("Its systemTraceEvents are not ftrace’s text, and were skipped."));
    return TRUE;
}

gboolean wl_chrome_read(WlBuilder *builder, GError **error)
{
    g_autoptr(WlFile) file = g_steal_pointer(&builder->trace->file);
    builder->trace->format = g_strdup("Chrome JSON");
    g_auto(Reading) self;
    if (!collect(&self, builder, file, error) || !read_kernel_text(&self, builder, error))
        return FALSE;
    shift_all(self.slices, self.shift);
    return wl_slices_finish(self.slices, builder, "programs", error);
}

gboolean wl_chrome_read_overlay(WlBuilder *builder, const WlFile *file, const char *name,
                                GError **error)
{
    static const char *const own_clocks[] = {"mono", "boot", NULL};
    const WlTrace *trace = builder->trace;
    if (trace->timeless)
        return wl_fail(error, WL_ERROR_UNSUPPORTED,
                       _("Its events cannot be laid over a trace whose times are not nanoseconds"));
    g_auto(Reading) self;
    if (!collect(&self, builder, file, error))
        return FALSE;
    if (self.kernel_text && self.kernel_text->size > 0)
        wl_builder_warn(builder, _("Its own kernel events are read only if it is opened alone."));
    /* Most programs write the monotonic clock, and some the time since 1970. */
    WlRange below = wl_streams_extent(trace->streams);
    if (overlaps(self.slices, builder->boot_time, below))
        shift_all(self.slices, builder->boot_time);
    if (!overlaps(self.slices, 0, below))
        wl_builder_warn(builder, _("Its events do not overlap the trace in time, so they come from "
                                   "another run or another clock."));
    else if (trace->clock && !builder->boot_time && !g_strv_contains(own_clocks, trace->clock))
        wl_builder_warn(builder,
                        _("The trace has the “%s” clock, so these events may be out of step with "
                          "it. Next time, record with the “mono” clock."),
                        trace->clock);
    return wl_slices_finish(self.slices, builder, name, error);
}
