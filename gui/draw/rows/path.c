/*
 * The critical path of the explanation in focus. A strip in a task's colour says whose time it was,
 * and the bar beneath it in what state that task was.
 */
#include <glib/gi18n-lib.h>

#include "frame.h"

#define MARGIN 4.0
#define OWNER_HEIGHT 5.0
#define SLIVER_WIDTH 4.0

/* Segments in a row that look the same. */
typedef struct {
    const WlSegment *first;
    WlState state;
    WlRange range;
} Stretch;

static WlState state_of(const WlPath *path, const WlSegment *segment)
{
    if (segment->phase == WL_PHASE_UNKNOWN)
        return WL_STATE_UNKNOWN;
    if (segment->phase == WL_PHASE_RUNNING)
        return WL_STATE_RUNNING;
    return segment->phase & WL_PHASES_LATE ? WL_STATE_WOKEN
                                           : wl_hop_state(wl_path_hop(path, segment->hop));
}

/* The other task that had the CPU which the owner wanted, or NULL. */
static const WlTask *rival_of(const WlSegment *segment)
{
    const WlTask *task = segment->occupant;
    return segment->phase == WL_PHASE_QUEUED && task && !task->is_idle && task != segment->owner
               ? task
               : NULL;
}

/* `*index` starts at 0. */
static gboolean next_stretch(const WlPath *path, guint *index, Stretch *stretch)
{
    if (*index == path->segments->len)
        return FALSE;
    const WlSegment *first = &g_array_index(path->segments, WlSegment, *index);
    *stretch = (Stretch){first, state_of(path, first), {first->from, first->to}};
    while (++*index < path->segments->len) {
        const WlSegment *next = &g_array_index(path->segments, WlSegment, *index);
        if (next->owner != first->owner || next->phase != first->phase || next->cpu != first->cpu ||
            rival_of(next) != rival_of(first) || state_of(path, next) != stretch->state)
            break;
        stretch->range.to = next->to;
    }
    return TRUE;
}

/*
 * Takes in slivers of the same task and state, whose outlines would chop one wait into many.
 * `first` becomes that of the longest piece, which names the whole.
 */
static gboolean next_visible_stretch(const WlPath *path, WlTime sliver, guint *index,
                                     Stretch *stretch)
{
    if (!next_stretch(path, index, stretch))
        return FALSE;
    WlTime longest = wl_range_length(stretch->range);
    Stretch next;
    for (guint after = *index; next_stretch(path, &after, &next); *index = after) {
        WlTime length = wl_range_length(next.range);
        gboolean reads_alike = next.first->phase == stretch->first->phase &&
                               rival_of(next.first) == rival_of(stretch->first);
        if (next.first->owner != stretch->first->owner || next.state != stretch->state ||
            (MIN(length, longest) >= sliver && !reads_alike))
            break;
        stretch->range.to = next.range.to;
        if (length > longest) {
            longest = length;
            stretch->first = next.first;
        }
    }
    return TRUE;
}

/* "waiting" */
static const char *state_label(const Stretch *stretch)
{
    return stretch->first->phase == WL_PHASE_OVERDUE ? _("timer overdue")
                                                     : wl_state_label(stretch->state);
}

/* "waiting while logger runs". It blames nobody: that is for the judges. */
static char *describe(const Stretch *stretch, WlNamer *namer)
{
    const WlTask *rival = rival_of(stretch->first);
    return rival ? g_strdup_printf(_("%s while %s runs"), state_label(stretch),
                                   wl_shown_task(namer, rival))
                 : g_strdup(state_label(stretch));
}

/* Returns the colour for text on it. */
static WlColor draw_state(const WlFrame *frame, const Stretch *stretch, WlBox bar)
{
    WlCanvas *canvas = frame->canvas;
    const WlTheme *theme = frame->theme;
    switch (stretch->state) {
    case WL_STATE_RUNNING:
        wl_canvas_fill(canvas, bar, wl_theme_task_color(theme, stretch->first->owner));
        return theme->text_on_task;
    case WL_STATE_WOKEN:
        /* Many outlines side by side would be one glaring smear. */
        wl_canvas_fill(canvas, bar,
                       wl_color_mix(theme->waiting_fill, theme->waiting,
                                    bar.width < 2 * SLIVER_WIDTH ? 0.35 : 0));
        if (bar.width >= 2 * SLIVER_WIDTH)
            wl_canvas_outline(canvas, bar, 1, theme->waiting);
        return theme->waiting_text;
    case WL_STATE_BLOCKED:
        wl_canvas_fill(canvas, bar, theme->blocked);
        return theme->text_on_strong;
    case WL_STATE_UNKNOWN:
        wl_canvas_hatch(canvas, bar, wl_color_fade(theme->unknown, 0.5));
        return theme->text;
    default:
        wl_canvas_fill(canvas, bar, wl_color_mix(theme->background, theme->sleeping, 0.5));
        return theme->text;
    }
}

static void draw_stretch(const WlFrame *frame, const Stretch *stretch, WlBox box)
{
    WlCanvas *canvas = frame->canvas;
    const WlTask *owner = stretch->first->owner;
    WlBox strip = {box.x, box.y + MARGIN, box.width, OWNER_HEIGHT};
    WlBox bar = {box.x, strip.y + OWNER_HEIGHT + 1, box.width,
                 box.height - 2 * MARGIN - OWNER_HEIGHT - 2};
    wl_canvas_fill(canvas, strip, wl_theme_task_color(frame->theme, owner));
    WlColor ink = draw_state(frame, stretch, bar);
    if (bar.width < WL_MIN_LABELLED_WIDTH || bar.height < 13)
        return;
    const char *name = wl_frame_task_name(frame, owner->id);
    g_autofree char *detail = describe(stretch, canvas->namer);
    double wanted = wl_canvas_text_width(canvas, name, WL_TEXT_SMALL | WL_TEXT_BOLD) +
                    wl_canvas_text_width(canvas, detail, WL_TEXT_SMALL) + 16;
    wl_frame_label(frame, bar, name, wanted <= bar.width ? detail : state_label(stretch),
                   WL_TEXT_SMALL | WL_TEXT_BOLD, ink);
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const WlExplanation *focus = row->source == 0 ? frame->scene->focus : NULL;
    wl_frame_heading(frame, heading, _("Critical path"), NULL, 0);
    if (!focus) {
        wl_canvas_text(frame->canvas, box, _("Nothing is being explained"),
                       WL_TEXT_SMALL | WL_TEXT_CENTER, frame->theme->dim_text);
        return;
    }
    /* Of the stretches that start in one column, the longest is drawn last. */
    int column = -1;
    WlTime longest = 0, sliver = wl_viewport_duration(&frame->viewport, SLIVER_WIDTH);
    Stretch stretch;
    for (guint index = 0; next_visible_stretch(&focus->path, sliver, &index, &stretch);) {
        WlBox place = wl_frame_range_box(frame, stretch.range, box);
        int own = (int)((place.x - box.x) / frame->column_width);
        if (place.width <= 0 || (own == column && wl_range_length(stretch.range) <= longest))
            continue;
        column = own;
        longest = wl_range_length(stretch.range);
        draw_stretch(frame, &stretch, place);
    }
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlExplanation *focus = row->source == 0 ? probe->scene->focus : NULL;
    WlTime time = wl_viewport_time(&probe->viewport, probe->x);
    Stretch stretch;
    for (guint index = 0; focus && next_stretch(&focus->path, &index, &stretch);) {
        if (time < stretch.range.from || time >= stretch.range.to)
            continue;
        const WlSegment *first = stretch.first;
        g_autofree char *state = describe(&stretch, NULL);
        wl_hit_set_task(hit, first->owner, time);
        wl_hit_add_line(hit, _("State: %s"), state);
        if (first->cpu >= 0)
            wl_hit_add_line(hit, _("On CPU %u"), first->cpu);
        for (guint depth = first->depth; depth-- > 0;)
            wl_hit_add_line(hit, _("Holding up %s"),
                            wl_path_hop_above(&focus->path, first, depth)->task->name);
        wl_hit_set_span(hit, probe->trace, stretch.range);
        return;
    }
}

static gboolean exists(const WlTrace *trace, guint32 id)
{
    return !trace->timeless && trace->contents & WL_HAS_SWITCH;
}

static char *title(const WlTrace *trace, guint32 id)
{
    return g_strdup(_("Critical path"));
}

const WlRowClass wl_path_row = {
    .name = "path",
    .scope = WL_SCOPE_TRACE,
    .draws_on_any_thread = TRUE,
    .exists = exists,
    .title = title,
    .height = 34,
    .draw = draw,
    .hit = hit_row,
};
