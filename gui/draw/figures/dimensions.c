#include <glib/gi18n-lib.h>

#include "figures/call-outs.h"
#include "figures/paragraph.h"
#include "report/account.h"

#define STRIP_HEIGHT 30.0
#define PLATE_HEIGHT 22.0
#define PLATE_PADDING 10.0
#define TEXT_SIZE 14.0
#define LEAST_SHAFT 16.0
#define N_DIMENSIONS 3

typedef enum {
    OF_FOCUS,
    OF_SELECTION,
    OF_MARKS,
} Subject;

typedef struct {
    Subject subject;
    WlRange range;
} Dimension;

/* The focus comes last, nearest to the rows. */
static guint find_dimensions(const WlScene *scene, Dimension found[N_DIMENSIONS])
{
    WlTime a = scene->marks[0], b = scene->marks[1];
    const Dimension all[N_DIMENSIONS] = {
        {OF_MARKS, {MIN(a, b) == WL_NO_TIME ? MAX(a, b) : MIN(a, b), MAX(a, b)}},
        {OF_SELECTION, scene->selection},
        {OF_FOCUS, wl_focus_range(scene->focus)},
    };
    guint count = 0;
    for (guint i = 0; i < N_DIMENSIONS; i++)
        if (wl_range_is_in_view(all[i].range, scene->view))
            found[count++] = all[i];
    return count;
}

double wl_dimensions_height(const WlScene *scene)
{
    Dimension dimensions[N_DIMENSIONS];
    return find_dimensions(scene, dimensions) * STRIP_HEIGHT;
}

static WlColor color_of(const WlFrame *frame, Dimension dimension)
{
    gboolean is_warm = dimension.subject == OF_FOCUS ||
                       (dimension.subject == OF_SELECTION && !frame->scene->focus);
    return is_warm ? frame->theme->selection : frame->theme->marker;
}

static char *describe_focus(const WlExplanation *focus, WlNamer *namer, const char *length)
{
    g_autofree char *what = wl_tell_what(focus, namer);
    if (focus->subject.deadline)
        return g_strdup_printf(_("%s: %s, deadline %s"), what, length,
                               wl_format_duration_exact(focus->subject.deadline).text);
    if (focus->subject.usual && focus->subject.kind != WL_SUBJECT_WAIT)
        return g_strdup_printf(_("%s: %s, usually %s"), what, length,
                               wl_format_duration(focus->subject.usual).text);
    return g_strdup_printf(_("%s: %s"), what, length);
}

static char *describe(const WlFrame *frame, Dimension dimension, gboolean briefly)
{
    const WlScene *scene = frame->scene;
    const WlTime *marks = scene->marks;
    WlLabel length = wl_duration_label(scene->trace, wl_range_length(dimension.range), 3);
    if (dimension.subject == OF_MARKS && (marks[0] == WL_NO_TIME || marks[1] == WL_NO_TIME))
        return g_strdup(marks[0] == WL_NO_TIME ? "B" : "A");
    if (briefly || !*length.text || dimension.subject == OF_SELECTION)
        return g_strdup(length.text);
    if (dimension.subject == OF_FOCUS)
        return describe_focus(scene->focus, frame->canvas->namer,
                              wl_explanation_length_label(scene->focus, 3).text);
    return g_strdup_printf(marks[0] <= marks[1] ? _("A to B: %s") : _("B to A: %s"), length.text);
}

static PangoLayout *lay_out(const WlFrame *frame, Dimension dimension, gboolean briefly)
{
    g_autofree char *text = describe(frame, dimension, briefly);
    return wl_paragraph_new(frame->canvas, text, (WlType){TEXT_SIZE, TRUE, FALSE}, G_MAXINT16);
}

/* The plate lies on the shaft if it fits, else beside it; failing both, it says less. */
static void paint_plate(const WlFrame *frame, Dimension dimension, WlBox span, WlBox strip)
{
    double before = span.x - strip.x, after = strip.width - before - span.width;
    double inside = span.width - 2 * LEAST_SHAFT, gap = 6;
    g_autoptr(PangoLayout) text = lay_out(frame, dimension, FALSE);
    if (wl_paragraph_width(text) + 2 * PLATE_PADDING > MAX(inside, MAX(before, after) - gap)) {
        g_object_unref(text);
        text = lay_out(frame, dimension, TRUE);
    }
    double width = wl_paragraph_width(text) + 2 * PLATE_PADDING, height = wl_paragraph_height(text);
    if (height == 0)
        return;
    WlBox plate = {span.x + (span.width - width) / 2, strip.y + (strip.height - PLATE_HEIGHT) / 2,
                   width, PLATE_HEIGHT};
    if (width > inside && width + gap <= MAX(before, after))
        plate.x = width + gap <= after ? span.x + span.width + gap : span.x - gap - width;
    wl_canvas_fill_rounded(frame->canvas, plate, PLATE_HEIGHT / 2, color_of(frame, dimension));
    wl_canvas_show(frame->canvas, text, plate.x + PLATE_PADDING,
                   plate.y + (PLATE_HEIGHT - height) / 2, frame->theme->text_on_strong);
}

static void paint_arrow(const WlFrame *frame, Dimension dimension, WlBox strip)
{
    WlCanvas *canvas = frame->canvas;
    WlColor color = color_of(frame, dimension);
    WlBox span = wl_frame_range_box(frame, dimension.range, strip);
    double middle = strip.y + strip.height / 2;
    gboolean has_heads = span.width > LEAST_SHAFT;
    double inset = has_heads ? 5 : 0;
    wl_canvas_fill(canvas, (WlBox){span.x + inset, middle - 0.75, span.width - 2 * inset, 1.5},
                   color);
    if (has_heads && dimension.range.from >= frame->viewport.view.from)
        wl_canvas_arrowhead(canvas, span.x + 0.5, middle, -1, 0, color);
    if (has_heads && dimension.range.to <= frame->viewport.view.to)
        wl_canvas_arrowhead(canvas, span.x + span.width - 0.5, middle, 1, 0, color);
    paint_plate(frame, dimension, span, strip);
}

void wl_dimensions_paint(const WlFrame *frame, WlBox rows)
{
    Dimension dimensions[N_DIMENSIONS];
    guint count = find_dimensions(frame->scene, dimensions);
    for (guint i = 0; i < count; i++) {
        WlBox strip = {rows.x, rows.y - (count - i) * STRIP_HEIGHT, rows.width, STRIP_HEIGHT};
        WlColor color = color_of(frame, dimensions[i]);
        if (dimensions[i].subject != OF_MARKS)
            wl_canvas_fill(frame->canvas, wl_frame_range_box(frame, dimensions[i].range, rows),
                           wl_color_fade(color, dimensions[i].subject == OF_FOCUS ? 0.04 : 0.08));
        wl_guide_paint(frame, dimensions[i].range.from, strip.y + 5, rows.y + rows.height, color);
        wl_guide_paint(frame, dimensions[i].range.to, strip.y + 5, rows.y + rows.height, color);
        paint_arrow(frame, dimensions[i], strip);
    }
}

void wl_guide_paint(const WlFrame *frame, WlTime time, double top, double bottom, WlColor color)
{
    if (!wl_range_is_in_view((WlRange){time, time}, frame->viewport.view))
        return;
    const GArray *labels = frame->canvas->labels;
    double x = wl_viewport_x(&frame->viewport, time), clearance = 2;
    while (top < bottom) {
        WlBox rest = {x - clearance, top, 2 * clearance, bottom - top};
        double stop = bottom, resume = bottom;
        for (guint i = 0; i < labels->len; i++) {
            WlBox label = g_array_index(labels, WlBox, i);
            if (wl_boxes_overlap(rest, label) && label.y - clearance < stop) {
                stop = label.y - clearance;
                resume = label.y + label.height + clearance;
            }
        }
        if (stop > top)
            wl_canvas_fill(frame->canvas, (WlBox){x - 0.5, top, 1, stop - top}, color);
        top = resume;
    }
}
