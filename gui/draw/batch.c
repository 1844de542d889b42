#include "batch.h"

#include <math.h>

#include "base/compare.h"

/* A dot is a stroke this short with round ends, which takes a tenth of a circle's bytes. */
#define DOT_LENGTH 0.125

typedef struct {
    guint layer; /* Above that of every earlier shape in its columns, which keeps their order. */
    WlColor color;
    double radius; /* 0 for a box. */
    WlBox box;
} Shape;

struct WlBatch {
    GArray *shapes;
    int width;
    guint *layers; /* The highest in each column. */
    guint floor, ceiling;
};

WlBatch *wl_batch_new(int width)
{
    WlBatch *batch = g_new(WlBatch, 1);
    *batch = (WlBatch){g_array_new(FALSE, FALSE, sizeof(Shape)), width, g_new0(guint, width), 0, 0};
    return batch;
}

void wl_batch_free(WlBatch *batch)
{
    g_array_unref(batch->shapes);
    g_free(batch->layers);
    g_free(batch);
}

static void add(WlBatch *batch, Shape shape)
{
    int left = CLAMP(floor(shape.box.x - shape.radius), 0, batch->width);
    int right = CLAMP(ceil(shape.box.x + shape.box.width + shape.radius), 0, batch->width);
    shape.layer = batch->floor + 1;
    for (int x = left; x < right; x++)
        shape.layer = MAX(shape.layer, batch->layers[x] + 1);
    for (int x = left; x < right; x++)
        batch->layers[x] = shape.layer;
    batch->ceiling = MAX(batch->ceiling, shape.layer);
    g_array_append_val(batch->shapes, shape);
}

void wl_batch_add_box(WlBatch *batch, WlPixelBox box, WlColor color)
{
    add(batch,
        (Shape){0, color, 0, {box.left, box.top, box.right - box.left, box.bottom - box.top}});
}

void wl_batch_add_dot(WlBatch *batch, double x, double y, double radius, WlColor color)
{
    add(batch, (Shape){0, color, radius, {round(2 * x) / 2, round(2 * y) / 2, 0, 0}});
}

static int compare_paths(const Shape *a, const Shape *b)
{
    if (a->color != b->color)
        return a->color < b->color ? -1 : 1;
    return WL_COMPARE(a->radius, b->radius);
}

/* The sort is stable, so neighbours stay neighbours. */
static int compare_shapes(gconstpointer left, gconstpointer right)
{
    const Shape *a = left, *b = right;
    return a->layer != b->layer ? (a->layer < b->layer ? -1 : 1) : compare_paths(a, b);
}

/* Boxes that stand side by side on one line become one outline. Returns the shape after them. */
static const Shape *trace_skyline(cairo_t *cr, const Shape *shape, const Shape *end)
{
    double right = shape->box.x, base = shape->box.y + shape->box.height, top = base;
    cairo_move_to(cr, right, base);
    for (; shape < end && shape->box.x == right && shape->box.y + shape->box.height == base;
         shape++) {
        cairo_line_to(cr, right, top);
        top = shape->box.y;
        cairo_line_to(cr, right, top);
        right += shape->box.width;
    }
    cairo_line_to(cr, right, top);
    cairo_line_to(cr, right, base);
    return shape;
}

static void paint_path(cairo_t *cr, const Shape *shape, const Shape *end)
{
    wl_color_set_source(shape->color, cr);
    if (shape->radius == 0) {
        while (shape < end)
            shape = trace_skyline(cr, shape, end);
        cairo_fill(cr);
        return;
    }
    cairo_set_line_width(cr, 2 * shape->radius);
    for (; shape < end; shape++) {
        cairo_move_to(cr, shape->box.x, shape->box.y);
        cairo_rel_line_to(cr, DOT_LENGTH, 0);
    }
    cairo_stroke(cr);
}

void wl_batch_flush(WlBatch *batch, cairo_t *cr)
{
    if (batch->shapes->len == 0)
        return;
    cairo_path_t *callers_path = cairo_copy_path(cr);
    cairo_new_path(cr);
    cairo_save(cr);
    cairo_identity_matrix(cr);
    cairo_set_dash(cr, NULL, 0, 0);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);

    g_array_sort(batch->shapes, compare_shapes);
    const Shape *first = &g_array_index(batch->shapes, Shape, 0), *end = first + batch->shapes->len;
    while (first < end) {
        const Shape *next = first + 1;
        while (next < end && compare_shapes(first, next) == 0)
            next++;
        paint_path(cr, first, next);
        first = next;
    }
    g_array_set_size(batch->shapes, 0);
    batch->floor = batch->ceiling;

    cairo_restore(cr);
    cairo_append_path(cr, callers_path);
    cairo_path_destroy(callers_path);
}
