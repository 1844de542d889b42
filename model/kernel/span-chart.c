#include "kernel/span-chart.h"
#include "kernel/stacks.h"

/* The CPUs' charts are made together and hold every span, at about 50 bytes for each event. */
#define MOST_EVENTS_FOR_CPUS 20000000

typedef struct {
    WlTime start, end;
    guint32 value;
    guint level;
    WlSpanDetail detail;
} Piece;

typedef struct {
    const WlTrace *trace;
    guint count;
    WlSpanChart *charts;
    WlArray **pieces; /* By CPU, while building. */
} Charts;

static Charts *new_charts(const WlTrace *trace, guint count)
{
    Charts *self = g_new(Charts, 1);
    *self = (Charts){trace, count, g_new0(WlSpanChart, count), NULL};
    for (guint i = 0; i < count; i++)
        self->charts[i].details = g_ptr_array_new_with_free_func((GDestroyNotify)wl_array_free);
    return self;
}

static void free_charts(gpointer data)
{
    Charts *self = data;
    for (guint i = 0; i < self->count; i++) {
        wl_nest_clear(&self->charts[i].nest);
        wl_series_clear(&self->charts[i].instants);
        g_ptr_array_unref(self->charts[i].details);
    }
    g_free(self->charts);
    g_free(self);
}

static void add_instant(WlSpanChart *chart, const WlSpan *span)
{
    gint64 event = (gint64)span->entry.stream->id << 32 | span->entry.index;
    wl_series_append(&chart->instants, (WlPoint){span->start, event, span->task, span->name});
}

static Piece piece_of(const WlSpan *span, WlTime from, WlTime to)
{
    WlSpanClass how = span->seen != WL_SEEN_WHOLE            ? WL_SPAN_CUT
                      : from > span->start || to < span->end ? WL_SPAN_PART
                                                             : WL_SPAN_WHOLE;
    return (Piece){from,
                   to,
                   wl_span_value(how, span->name),
                   span->level,
                   {span->entry, span->exit, span->start, span->length, span->off_cpu, span->task}};
}

static void add_piece(WlSpanChart *chart, Piece piece)
{
    WlSteps *track = wl_nest_level(&chart->nest, piece.level);
    while (chart->details->len <= piece.level)
        g_ptr_array_add(chart->details, wl_array_new(sizeof(WlSpanDetail)));
    /* Text rounds times but not lengths, so neighbours can overlap. The length is what counts. */
    WlTime overlap = track->length ? track->times[track->length - 1] - piece.start : 0;
    if (overlap > 0 && wl_span_class(piece.value) == WL_SPAN_WHOLE) {
        if (overlap <= 2 * WL_MICROSECOND)
            piece.end += overlap;
        else
            piece.value = wl_span_value(WL_SPAN_PART, wl_span_payload(piece.value));
    }
    wl_steps_append(track, piece.start, piece.value);
    wl_steps_append(track, piece.end, WL_SPAN_NONE);
    WL_APPEND(chart->details->pdata[piece.level], piece.detail);
}

static void prepare(Charts *self)
{
    for (guint i = 0; i < self->count; i++)
        for (guint level = 0; level < self->charts[i].nest.n_levels; level++)
            wl_steps_prepare(&self->charts[i].nest.levels[level]);
}

static void take_for_task(const WlSpan *span, const WlSpan *outer, WlPass *pass, gpointer chart)
{
    if (span->seen == WL_SEEN_INSTANT)
        add_instant(chart, span);
    else
        add_piece(chart, piece_of(span, span->start, span->end));
}

static gpointer make_task_chart(const WlTrace *trace, guint key)
{
    Charts *self = new_charts(trace, 1);
    WlSpanQuery query = {.source = key % WL_N_SPAN_SOURCES,
                         .task = wl_trace_task(trace, key / WL_N_SPAN_SOURCES),
                         .range = WL_ALL_TIME};
    wl_each_span(trace, &query, take_for_task, self->charts);
    prepare(self);
    return self;
}

const WlSpanChart *wl_task_chart(const WlTrace *trace, WlSpanSource source, guint32 task)
{
    static const WlDerived derived = {make_task_chart, free_charts};
    const Charts *charts = wl_trace_derive(trace, &derived, task * WL_N_SPAN_SOURCES + source);
    return charts->charts;
}

/* Adds the parts of the span in which its task ran. Fails if the trace does not say. */
static gboolean split_by_runs(Charts *self, const WlSpan *span)
{
    if (span->task == WL_NO_TASK || !(self->trace->contents & WL_HAS_SWITCH))
        return FALSE;
    const WlTask *task = wl_trace_task(self->trace, span->task);
    const WlSteps *steps = task->is_idle ? &self->trace->cpus[task->id].tasks : &task->states;
    guint32 first = wl_steps_find(steps, span->start);
    gboolean ran = FALSE;
    for (guint32 step = first == WL_NO_STEP ? 0 : first;
         step < steps->length && (step == first || steps->times[step] < span->end); step++) {
        guint32 value = steps->values[step];
        if (wl_span_class(value) != (task->is_idle ? (guint)WL_CPU_IDLE : WL_STATE_RUNNING))
            continue;
        Piece piece = piece_of(span, MAX(span->start, steps->times[step]),
                               MIN(span->end, wl_steps_end(steps, step)));
        WL_APPEND(self->pieces[task->is_idle ? task->id : wl_span_payload(value)], piece);
        ran = TRUE;
    }
    return ran;
}

static void take_for_cpus(const WlSpan *span, const WlSpan *outer, WlPass *pass, gpointer data)
{
    Charts *self = data;
    if (span->seen == WL_SEEN_INSTANT) {
        add_instant(&self->charts[span->cpu], span);
    } else if (!split_by_runs(self, span)) {
        Piece piece = piece_of(span, span->start, span->end);
        WL_APPEND(self->pieces[span->cpu], piece);
    }
}

static int compare_pieces(gconstpointer a, gconstpointer b)
{
    const Piece *left = a, *right = b;
    if (left->level != right->level)
        return left->level < right->level ? -1 : 1;
    return (left->start > right->start) - (left->start < right->start);
}

static gpointer make_cpu_charts(const WlTrace *trace, guint source)
{
    Charts *self = new_charts(trace, trace->n_cpus);
    g_autofree WlArray **by_cpu = self->pieces = g_new(WlArray *, trace->n_cpus);
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++)
        by_cpu[cpu] = wl_array_new(sizeof(Piece));
    wl_each_span(trace, &(WlSpanQuery){.source = source, .range = WL_ALL_TIME}, take_for_cpus,
                 self);
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        g_autoptr(WlArray) pieces = by_cpu[cpu];
        wl_array_sort(pieces, compare_pieces);
        for (guint i = 0; i < pieces->len; i++) {
            Piece *piece = &g_array_index(pieces, Piece, i);
            /* Without switches, another task's span is the only sign that this one left. */
            if (i + 1 < pieces->len && piece[1].level == piece->level &&
                piece[1].detail.task != piece->detail.task && piece[1].start < piece->end) {
                piece->end = piece[1].start;
                if (wl_span_class(piece->value) == WL_SPAN_WHOLE)
                    piece->value = wl_span_value(WL_SPAN_PART, wl_span_payload(piece->value));
            }
            add_piece(&self->charts[cpu], *piece);
        }
    }
    self->pieces = NULL;
    prepare(self);
    return self;
}

const WlSpanChart *wl_cpu_chart(const WlTrace *trace, WlSpanSource source, guint32 cpu)
{
    static const WlDerived derived = {make_cpu_charts, free_charts};
    return &((const Charts *)wl_trace_derive(trace, &derived, source))->charts[cpu];
}

typedef struct {
    const WlTrace *trace;
    guint8 possible; /* The sources that the trace has. */
    guint8 *sources; /* A bit for each source, by type, */
    guint8 *masks;   /* and by task, followed by CPU. */
    GMutex lock;
} Survey;

#define RECENT_BITS 10

static void survey_stream(guint id, gpointer data)
{
    Survey *survey = data;
    const WlTrace *trace = survey->trace;
    const WlStream *stream = wl_trace_stream(trace, id);
    g_autofree guint8 *masks = g_new0(guint8, trace->tasks->len + 1);
    /* The task that a pid stands for, up to an event. */
    struct {
        int pid;
        guint32 end, slot;
    } recent[1 << RECENT_BITS] = {0}, *emitter;
    const WlRun *runs = (const WlRun *)stream->runs->data;
    guint8 of_cpu = 0;
    for (guint32 run = 0; run < stream->runs->len; run++) {
        guint32 index = runs[run].first;
        emitter = &recent[wl_spread(runs[run].pid, RECENT_BITS)];
        if (emitter->pid != runs[run].pid || index >= emitter->end) {
            emitter->pid = runs[run].pid;
            const WlTask *task =
                wl_trace_task_at(trace, emitter->pid, stream->cpu, wl_stream_time(stream, index));
            emitter->slot = task ? task->id : trace->tasks->len;
            emitter->end = task && task->superseded < WL_TIME_MAX
                               ? wl_stream_count_before(stream, task->superseded)
                               : stream->length;
        }
        guint8 mask = masks[emitter->slot];
        if (mask == survey->possible)
            continue;
        for (guint32 end = wl_stream_run_end(stream, run); index < end; index++)
            mask |= survey->sources[stream->types[index]];
        of_cpu |= masks[emitter->slot] = mask;
    }
    g_mutex_lock(&survey->lock);
    for (guint32 task = 0; task < trace->tasks->len; task++)
        survey->masks[task] |= masks[task];
    survey->masks[trace->tasks->len + stream->cpu] |= of_cpu;
    g_mutex_unlock(&survey->lock);
}

/* Which sources have events in each task and on each CPU. It needs only the streams' columns. */
static gpointer make_presence(const WlTrace *trace, guint unused)
{
    G_STATIC_ASSERT(WL_N_SPAN_SOURCES <= 8);
    g_autofree guint8 *sources = g_new0(guint8, trace->types->len + 1);
    guint8 possible = 0;
    for (WlSpanSource source = 0; source < WL_N_SPAN_SOURCES; source++) {
        /* Where only samples have stacks, time off the CPU would just repeat the states. */
        if (!wl_trace_has_spans(trace, source) ||
            (source == WL_SPANS_OFF_CPU &&
             wl_count_stacks(trace) == wl_span_events(trace, WL_SPANS_SAMPLE)))
            continue;
        g_autofree guint8 *roles = wl_roles_new(trace, wl_span_roles(trace, source));
        for (guint id = 0; id < trace->types->len; id++)
            sources[id] |= (roles[id] != 0) << source;
        possible |= 1 << source;
    }
    Survey survey = {.trace = trace,
                     .possible = possible,
                     .sources = sources,
                     .masks = g_new0(guint8, trace->tasks->len + trace->n_cpus + 1)};
    g_mutex_init(&survey.lock);
    if (possible)
        wl_parallel_for(trace->streams->len, survey_stream, &survey);
    g_mutex_clear(&survey.lock);
    return survey.masks;
}

static gboolean is_present(const WlTrace *trace, WlSpanSource source, guint32 slot)
{
    static const WlDerived derived = {make_presence, g_free};
    return ((const guint8 *)wl_trace_derive(trace, &derived, 0))[slot] >> source & 1;
}

gboolean wl_task_has_spans(const WlTrace *trace, WlSpanSource source, guint32 task)
{
    return is_present(trace, source, task);
}

gboolean wl_cpu_has_spans(const WlTrace *trace, WlSpanSource source, guint32 cpu)
{
    return is_present(trace, source, trace->tasks->len + cpu) &&
           wl_span_events(trace, source) <= MOST_EVENTS_FOR_CPUS;
}

const WlSpanDetail *wl_chart_detail(const WlSpanChart *chart, guint level, guint32 step)
{
    return &g_array_index((WlArray *)chart->details->pdata[level], WlSpanDetail, step / 2);
}

WlEventRef wl_instant_event(const WlTrace *trace, const WlPoint *instant)
{
    return (WlEventRef){wl_trace_stream(trace, instant->value >> 32), (guint32)instant->value};
}
