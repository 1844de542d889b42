/* The input is a trace in any format. What loads is printed and analysed in every way. */
#include "target.h"

#include <unistd.h>

#include "base/limits.h"
#include "events/decoder.h"
#include "events/stack.h"
#include "incidents/incidents.h"
#include "readers/load.h"
#include "report/account.h"
#include "totals/flame.h"
#include "totals/stats.h"
#include "totals/task-stats.h"

/* A few bytes can unpack to millions of events, and printing those would only be slow. */
#define MOST_EVENTS_PRINTED 20000
#define MOST_TASKS_EXPLAINED 6

static void check_text(const char *text)
{
    g_assert_true(g_utf8_validate(text, -1, NULL) && !strchr(text, '\033'));
}

/* Only in a replay, for tests/readers/sweep.py. */
static void tell(const char *what, const char *message)
{
    check_text(message);
    if (WL_LIMIT(TRUE, FALSE))
        g_printerr("%s: %s\n", what, message);
}

static void print_events(const WlTrace *trace)
{
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    g_autoptr(WlStackReader) stacks = wl_stack_reader_new(trace);
    g_autoptr(WlCursor) cursor = wl_cursor_new_in(trace, NULL, 0);
    g_autoptr(GString) fields = g_string_new(NULL);
    WlTime last_time = trace->start;
    WlEventRef ref;
    for (guint row = 0; row < MOST_EVENTS_PRINTED && wl_cursor_next(cursor, &ref); row++) {
        WlEvent event;
        g_assert_true(wl_decoder_read(decoder, ref, &event));
        g_assert_true(last_time <= event.time && event.time <= trace->end);
        last_time = event.time;
        check_text(wl_decoder_text(decoder, &event));
        wl_event_append_fields(&event, g_string_truncate(fields, 0));
        if (wl_event_type_has_stack(event.type))
            wl_stack_reader_frames(stacks, &event);
    }
}

static void check_explanation(const WlExplanation *explanation)
{
    WlTime sum = 0;
    for (guint i = 0; i < explanation->parts->len; i++)
        sum += g_array_index(explanation->parts, WlPart, i).length;
    g_assert_cmpint(sum, ==, wl_explanation_length(explanation));
    g_autofree char *summary = wl_tell_summary(explanation, NULL);
    g_auto(GStrv) notes = wl_tell_notes(explanation, NULL);
    check_text(summary);
    for (GStrv note = notes; *note; note++)
        check_text(*note);
}

static void explain(const WlTrace *trace)
{
    for (WlLatencyKind kind = 0; kind < WL_N_LATENCY_KINDS; kind++)
        g_array_unref(wl_latency_table(trace, kind, WL_ALL_TIME));
    g_array_unref(wl_task_stats(trace, NULL, WL_LATENCY_WAKEUP, WL_ALL_TIME));

    g_autoptr(WlIncidents) incidents = wl_find_incidents(trace, NULL, NULL, NULL);
    for (guint i = 0; i < incidents->list->len; i++) {
        g_autoptr(WlExplanation) explanation = wl_explain_incident(incidents, i);
        check_explanation(explanation);
    }
    for (guint i = 1; i <= MIN(trace->tasks->len, MOST_TASKS_EXPLAINED); i++) {
        g_autoptr(WlExplanation) whole =
            wl_explain_span(trace, trace->tasks->len - i, trace->start, trace->end);
        check_explanation(whole);
    }
}

static void add_up(const WlTrace *trace)
{
    const WlStatsKind *kind;
    for (guint i = 0; (kind = wl_stats_kind(i)); i++)
        if (!trace->timeless || !kind->timed || kind->needs_no_clock)
            g_array_unref(wl_stats(trace, kind, &(WlScope){.range = WL_ALL_TIME}));
    for (WlFlameKind flame_kind = 0; flame_kind < WL_N_FLAME_KINDS; flame_kind++) {
        if (!wl_flame_is_available(trace, flame_kind))
            continue;
        g_autoptr(WlFlame) flame = wl_flame_new(trace, flame_kind, WL_ALL_TIME, NULL, NULL, NULL);
        g_free(wl_flame_fold(flame));
    }
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WlTrace) trace = wl_trace_load(scratch_file("trace", data, size), NULL, &error);
    if (!trace) {
        g_assert_true(g_str_has_prefix(error->message, "trace: "));
        tell("refused", error->message);
        return 0;
    }
    for (guint i = 0; i < trace->warnings->len; i++)
        tell("warned", trace->warnings->pdata[i]);
    print_events(trace);
    add_up(trace);
    if (!trace->timeless)
        explain(trace);
    return 0;
}
