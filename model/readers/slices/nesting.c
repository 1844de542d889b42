#include "readers/slices/nesting.h"

#include "base/compare.h"

/* Slices stay where they are while these are sorted. */
typedef struct {
    WlTime from, to; /* WL_TIME_MAX if it never ends. */
    WlSlice *slice;
    const char *end_arguments;
    guint32 outer; /* The span that is open around it on its track, counted from 1. */
    gboolean is_async;
} Span;

typedef struct {
    WlTime time;
    guint32 span;
} End;

static int compare_spans(gconstpointer a, gconstpointer b)
{
    const Span *left = a, *right = b;
    return left->from != right->from ? WL_COMPARE(left->from, right->from)
                                     : WL_COMPARE(right->to, left->to);
}

static int compare_ends(gconstpointer a, gconstpointer b)
{
    const End *left = a, *right = b;
    return left->time != right->time ? WL_COMPARE(left->time, right->time)
                                     : WL_COMPARE(right->span, left->span);
}

WL_DEFINE_ASCENDING(compare_starts, Span, from)

/* GLib's sort is stable, but no quicker on what is in order already. */
static void sort(WlArray *array, GCompareFunc compare)
{
    gsize size = array->element_size;
    guint sorted = 1;
    while (sorted < array->len &&
           compare(array->data + (sorted - 1) * size, array->data + sorted * size) <= 0)
        sorted++;
    if (sorted < array->len)
        wl_array_sort(array, compare);
}

static Span *innermost(WlArray *spans, const WlSliceTrack *track)
{
    return track->innermost ? &g_array_index(spans, Span, track->innermost - 1) : NULL;
}

/* The link to the span that an end closes: the innermost, unless it names another. */
static guint32 *find_link(WlArray *spans, const WlSlice *end)
{
    guint32 *link = &end->track->innermost;
    for (guint depth = 0; end->name && end->track->is_async && *link && depth < WL_MAX_NESTING;
         depth++) {
        Span *open = &g_array_index(spans, Span, *link - 1);
        if (open->slice->name == end->name && open->slice->era == end->era)
            return link;
        link = &open->outer;
    }
    return &end->track->innermost;
}

static void pair(WlArray *spans, guint index)
{
    Span *span = &g_array_index(spans, Span, index), *open;
    WlSlice *slice = span->slice;
    WlSliceTrack *track = slice->track;
    while ((open = innermost(spans, track)) && open->slice->era != slice->era) {
        open->slice->kind = WL_SLICE_INSTANT;
        open->to = open->from;
        track->innermost = open->outer;
    }
    if (slice->kind == WL_SLICE_BEGIN) {
        span->outer = track->innermost;
        span->to = WL_TIME_MAX;
        track->innermost = index + 1;
    } else if (open) {
        guint32 *link = find_link(spans, slice);
        open = &g_array_index(spans, Span, *link - 1);
        open->to = span->from;
        open->end_arguments = slice->arguments;
        *link = open->outer;
        slice->kind = WL_SLICE_NONE;
    } else {
        slice->kind = WL_SLICE_INSTANT;
    }
}

static WlArray *make_spans(WlArray *slices)
{
    WlArray *spans = wl_array_new(sizeof(Span));
    for (guint i = 0; i < slices->len; i++) {
        WlSlice *slice = &g_array_index(slices, WlSlice, i);
        Span span = {.from = slice->time, .to = slice->time, .slice = slice};
        span.to += slice->kind == WL_SLICE_WHOLE ? slice->duration : 0;
        if (slice->kind != WL_SLICE_NONE)
            WL_APPEND(spans, span);
    }
    sort(spans, compare_starts);
    for (guint i = 0; i < spans->len; i++) {
        WlSliceKind kind = g_array_index(spans, Span, i).slice->kind;
        if (kind == WL_SLICE_BEGIN || kind == WL_SLICE_END)
            pair(spans, i);
    }
    guint kept = 0;
    for (guint i = 0; i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        span.slice->track->innermost = 0;
        if (span.slice->kind != WL_SLICE_NONE)
            g_array_index(spans, Span, kept++) = span;
    }
    spans->len = kept;
    sort(spans, compare_spans);
    return spans;
}

/* A span that outlasts the one around it would take that one's end. */
static WlArray *find_ends(WlArray *spans)
{
    WlArray *ends = wl_array_new(sizeof(End));
    for (guint i = 0; i < spans->len; i++) {
        Span *span = &g_array_index(spans, Span, i), *open;
        WlSliceTrack *track = span->slice->track;
        span->is_async = track->is_async;
        if (span->to == span->from)
            continue;
        while ((open = innermost(spans, track)) && open->to <= span->from)
            track->innermost = open->outer;
        span->is_async |= open && open->to < span->to;
        if (!span->is_async) {
            span->outer = track->innermost;
            track->innermost = i + 1;
        }
        if (span->to != WL_TIME_MAX)
            wl_array_append(ends, &(End){span->to, i}, 1);
    }
    sort(ends, compare_ends);
    return ends;
}

static WlSliceEdge edge_of(const WlArray *spans, guint32 index, gboolean is_end)
{
    const Span *span = &g_array_index(spans, Span, index);
    return (WlSliceEdge){span->slice, is_end ? span->to : span->from,
                         is_end ? span->end_arguments : span->slice->arguments, is_end,
                         span->is_async ? index + 1 : 0};
}

void wl_slices_nest(WlArray *slices, WlSliceEdgeFunc take, gpointer data)
{
    g_autoptr(WlArray) spans = make_spans(slices);
    g_autoptr(WlArray) ends = find_ends(spans);
    gboolean goes_on = TRUE;
    for (guint next = 0, next_end = 0; goes_on && (next < spans->len || next_end < ends->len);) {
        const End *end = next_end < ends->len ? &g_array_index(ends, End, next_end) : NULL;
        if (end && (next == spans->len || end->time <= g_array_index(spans, Span, next).from)) {
            WlSliceEdge edge = edge_of(spans, end->span, TRUE);
            goes_on = take(&edge, data);
            next_end++;
            continue;
        }
        const Span *span = &g_array_index(spans, Span, next);
        WlSliceEdge edge = edge_of(spans, next, FALSE), own_end = edge_of(spans, next, TRUE);
        gboolean is_span =
            span->slice->kind == WL_SLICE_BEGIN || span->slice->kind == WL_SLICE_WHOLE;
        goes_on = take(&edge, data) && (!is_span || span->to > span->from || take(&own_end, data));
        next++;
    }
}
