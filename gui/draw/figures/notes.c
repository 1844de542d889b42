#include <glib/gi18n-lib.h>

#include "figures/call-outs.h"
#include "figures/paragraph.h"

#define MOST_NOTES 16
#define MOST_WIDTH 280.0
#define TEXT_SIZE 13.0
#define PADDING_X 8.0
#define PADDING_Y 3.0
#define GAP 5.0
#define FIRST_DROP 10.0

typedef struct {
    WlRange range;
    PangoLayout *text;
    WlBox plate; /* From the bottom of the rows. */
} CallOut;

static void clear_call_out(gpointer call_out)
{
    g_object_unref(((CallOut *)call_out)->text);
}

/* Hangs a plate from `x`, as high up as the others allow. */
static void hang(GArray *placed, WlCanvas *canvas, WlViewport viewport, WlRange range, double x,
                 const char *words)
{
    PangoLayout *text = wl_paragraph_new(canvas, words, (WlType){TEXT_SIZE, FALSE, TRUE},
                                         MIN(MOST_WIDTH, viewport.width) - 2 * PADDING_X);
    /* Text that runs from the right would otherwise keep to the far end of that width. */
    pango_layout_set_width(text, pango_units_from_double(wl_paragraph_width(text) + 1));
    WlBox plate = {0, FIRST_DROP, wl_paragraph_width(text) + 2 * PADDING_X,
                   wl_paragraph_height(text) + 2 * PADDING_Y};
    plate.x = MAX(MIN(x - PADDING_X, viewport.x + viewport.width - plate.width), viewport.x);
    for (guint i = 0; i < placed->len;) {
        WlBox other = g_array_index(placed, CallOut, i++).plate;
        WlBox around = {other.x - GAP, other.y - GAP + 1, other.width + 2 * GAP,
                        other.height + 2 * GAP - 2};
        if (wl_boxes_overlap(plate, around)) {
            plate.y = other.y + other.height + GAP;
            i = 0;
        }
    }
    CallOut call_out = {range, text, plate};
    g_array_append_val(placed, call_out);
}

/* From the right, so that a plate which has to go lower has its line to the left of the others. */
static GArray *place(WlCanvas *canvas, const WlScene *scene, WlViewport viewport)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    for (guint i = 0; i < scene->notes->len; i++) {
        WlNote *note = &g_array_index(scene->notes, WlNote, i);
        if (wl_range_is_in_view(note->range, viewport.view))
            g_ptr_array_add(notes, note);
    }
    GArray *placed = g_array_new(FALSE, FALSE, sizeof(CallOut));
    g_array_set_clear_func(placed, clear_call_out);
    for (guint i = MIN(notes->len, MOST_NOTES); i-- > 0;) {
        const WlNote *note = notes->pdata[i];
        WlRange range = {MAX(note->range.from, viewport.view.from), note->range.to};
        hang(placed, canvas, viewport, range, wl_viewport_x(&viewport, range.from),
             note->text && *note->text ? note->text : wl_time_label(scene->trace, range.from).text);
    }
    if (notes->len > MOST_NOTES) {
        guint rest = notes->len - MOST_NOTES;
        g_autofree char *words =
            g_strdup_printf(ngettext("%u more note", "%u more notes", rest), rest);
        hang(placed, canvas, viewport, WL_NO_RANGE, viewport.x + viewport.width, words);
    }
    return placed;
}

double wl_notes_height(WlCanvas *canvas, const WlScene *scene, WlViewport viewport)
{
    g_autoptr(GArray) placed = place(canvas, scene, viewport);
    double height = 0;
    for (guint i = 0; i < placed->len; i++) {
        WlBox plate = g_array_index(placed, CallOut, i).plate;
        height = MAX(height, plate.y + plate.height);
    }
    return height;
}

static void paint_leader(const WlFrame *frame, const CallOut *call_out, WlBox rows)
{
    WlColor color = frame->theme->marker;
    WlRange range = call_out->range;
    double bottom = rows.y + rows.height;
    wl_guide_paint(frame, range.from, rows.y, bottom + call_out->plate.y, color);
    if (range.to <= range.from)
        return;
    wl_guide_paint(frame, range.to, rows.y, bottom + 5, color);
    wl_canvas_fill(frame->canvas,
                   wl_frame_range_box(frame, range, (WlBox){rows.x, bottom + 2, rows.width, 3}),
                   color);
}

void wl_notes_paint(const WlFrame *frame, WlBox rows)
{
    const WlTheme *theme = frame->theme;
    g_autoptr(GArray) placed = place(frame->canvas, frame->scene, frame->viewport);
    for (guint i = 0; i < placed->len; i++)
        paint_leader(frame, &g_array_index(placed, CallOut, i), rows);
    for (guint i = 0; i < placed->len; i++) {
        const CallOut *call_out = &g_array_index(placed, CallOut, i);
        WlBox plate = call_out->plate;
        plate.y += rows.y + rows.height;
        wl_canvas_fill_rounded(frame->canvas, plate, 5, theme->marker);
        wl_canvas_fill_rounded(frame->canvas,
                               (WlBox){plate.x + 1, plate.y + 1, plate.width - 2, plate.height - 2},
                               4, wl_color_mix(theme->background, theme->marker, 0.08));
        wl_canvas_show(frame->canvas, call_out->text, plate.x + PADDING_X, plate.y + PADDING_Y,
                       theme->text);
    }
}
