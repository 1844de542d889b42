#include "readers/common/intake.h"

#define EVENTS_PER_OUTLINE_STEP 1024 /* A power of two. */

WlIntake *wl_intake_new(WlStream *stream, const WlFactPlan *plans, WlNames *names, WlRange kept,
                        WlOutline *outline)
{
    WlIntake *intake = g_aligned_alloc0(1, sizeof *intake, WL_CACHE_LINE_SIZE);
    wl_fact_log_init(&intake->log, stream);
    wl_name_cache_init(&intake->name_cache);
    intake->plans = plans;
    intake->names = names;
    intake->kept = kept;
    intake->outline = outline;
    return intake;
}

WlIntake *wl_intake_new_sequel(const WlIntake *intake)
{
    const WlStream *stream = intake->log.stream;
    WlIntake *sequel = wl_intake_new(wl_stream_new(stream->id, stream->buffer, stream->cpu),
                                     intake->plans, intake->names, intake->kept, intake->outline);
    sequel->is_sequel = TRUE;
    return sequel;
}

gboolean wl_intake_join(WlIntake *intake, WlIntake *sequel)
{
    WlStream *stream = intake->log.stream;
    WlStream *later = sequel->log.stream;
    if (stream->length == 0 || later->length == 0 || intake->in_gap ||
        (later->gaps->len > 0 && g_array_index(later->gaps, WlGap, 0).next == 0) ||
        wl_stream_time(later, 0) < intake->last_time ||
        later->length >= WL_MAX_STREAM_EVENTS - stream->length)
        return FALSE;
    wl_fact_log_join(&intake->log, &sequel->log);
    wl_stream_join(stream, later);
    intake->last_time = sequel->last_time;
    intake->plain_end = 0;
    intake->in_gap = sequel->in_gap;
    intake->in_loss = sequel->in_loss;
    intake->n_losses += sequel->n_losses;
    intake->out_of_order += sequel->out_of_order;
    intake->unreadable += sequel->unreadable;
    return TRUE;
}

void wl_intake_free(WlIntake *intake)
{
    if (intake->is_sequel)
        wl_stream_free(intake->log.stream);
    wl_fact_log_clear(&intake->log);
    wl_name_cache_clear(&intake->name_cache);
    g_aligned_free(intake);
}

const WlStream *wl_intake_stream(const WlIntake *intake)
{
    return intake->log.stream;
}

gboolean wl_intake_is_done(const WlIntake *intake)
{
    return intake->skipped_late;
}

static void add_edge(WlIntake *intake, WlFactKind kind, guint32 index)
{
    *wl_fact_log_next(&intake->log) = (WlFact){.index = index, .kind = kind};
    wl_fact_log_commit(&intake->log);
}

static void begin_gap(WlIntake *intake, guint32 next)
{
    intake->in_gap = TRUE;
    intake->plain_end = 0;
    WlGap gap = {next, 0};
    g_array_append_val(intake->log.stream->gaps, gap);
    if (next > 0)
        add_edge(intake, WL_FACT_GAP_BEGIN, next - 1);
}

static void end_gap(WlIntake *intake, guint32 next)
{
    intake->in_gap = intake->in_loss = FALSE;
    add_edge(intake, WL_FACT_GAP_END, next);
}

void wl_intake_add_hole(WlIntake *intake)
{
    if (!intake->in_gap && !intake->skipped_late)
        begin_gap(intake, intake->log.stream->length);
}

void wl_intake_add_loss(WlIntake *intake, guint64 count)
{
    GArray *gaps = intake->log.stream->gaps;
    if (intake->skipped_late)
        return;
    wl_intake_add_hole(intake);
    g_array_index(gaps, WlGap, gaps->len - 1).count += count;
    intake->n_losses += !intake->in_loss;
    intake->in_loss = TRUE;
}

void wl_intake_mark_wrapped(WlIntake *intake, guint64 count)
{
    if (intake->skipped_early)
        return;
    WlGap gap = {0, count};
    g_array_prepend_val(intake->log.stream->gaps, gap);
    intake->n_losses++;
}

void wl_intake_count_losses(WlIntake *intake, guint64 total)
{
    GArray *gaps = intake->log.stream->gaps;
    for (guint i = 0; i < gaps->len; i++)
        if (g_array_index(gaps, WlGap, i).count > 0)
            return;
    if (gaps->len > 0 && !intake->skipped_early && !intake->skipped_late)
        intake->uncounted_losses = total;
}

void wl_intake_take_fact(WlIntake *intake, const WlEvent *event)
{
    guint32 index = intake->log.stream->length - 1;
    WlFact *fact = wl_fact_log_next(&intake->log);
    fact->index = index;
    WlFactResult result = wl_fact_take(&intake->plans[event->type->id], event, intake->names,
                                       &intake->name_cache, fact);
    if (result == WL_FACT_TAKEN) {
        wl_fact_log_commit(&intake->log);
    } else if (result == WL_FACT_UNREADABLE) {
        intake->unreadable++;
        begin_gap(intake, index + 1);
    }
}

/* A gap before an event that is too early lies outside what is kept. */
static void skip(WlIntake *intake)
{
    if (intake->last_time > intake->kept.to) {
        intake->skipped_late = TRUE;
        intake->plain_end = 0;
        return;
    }
    intake->skipped_early = TRUE;
    intake->log.stream->gaps->len = intake->n_losses = 0;
    intake->in_gap = intake->in_loss = FALSE;
}

static void add_to_outline(const WlIntake *intake)
{
    const WlStream *stream = intake->log.stream;
    WlTime since = wl_stream_time(stream, stream->length - EVENTS_PER_OUTLINE_STEP);
    wl_outline_add(intake->outline, stream->cpu, (WlRange){since, intake->last_time},
                   EVENTS_PER_OUTLINE_STEP);
}

void wl_intake_add_with_care(WlIntake *intake, const WlEvent *event, guint64 location)
{
    WlStream *stream = intake->log.stream;
    guint16 type = event->type->id;
    WlTime time = event->time;
    if (stream->length == WL_MAX_STREAM_EVENTS) {
        intake->too_long = TRUE;
        return;
    }
    gboolean in_order = time >= intake->last_time && time <= WL_TIME_MAX;
    intake->last_time = time = in_order ? time : intake->last_time;
    if (time < intake->kept.from || time > intake->kept.to) {
        skip(intake);
        return;
    }
    intake->out_of_order += !in_order;
    wl_stream_append(stream, time, type, (guint)event->pid <= WL_MAX_PID ? event->pid : WL_NO_PID,
                     location);
    if (stream->length % EVENTS_PER_OUTLINE_STEP == 0)
        add_to_outline(intake);

    if (type >= intake->log.n_types)
        wl_fact_log_admit_type(&intake->log, type);
    intake->log.type_counts[type]++;

    if (intake->in_gap)
        end_gap(intake, stream->length - 1);
    else if (stream->length == 1 && !intake->is_sequel)
        add_edge(intake, WL_FACT_STREAM_START, 0);
    intake->plain_end = MIN(stream->length | (EVENTS_PER_OUTLINE_STEP - 1), WL_MAX_STREAM_EVENTS);
    if (intake->plans[type].kind != WL_FACT_NONE)
        wl_intake_take_fact(intake, event);
}
