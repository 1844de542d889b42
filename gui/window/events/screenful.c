#include "events/screenful.h"

#include "widgets/appearance.h"

#define CELL_PADDING 8

static const WlEventColumn left_to_right[WL_N_COLUMNS] = {
    WL_COLUMN_ROW, WL_COLUMN_TIME,  WL_COLUMN_TRACE, WL_COLUMN_CPU,  WL_COLUMN_TASK,
    WL_COLUMN_PID, WL_COLUMN_FLAGS, WL_COLUMN_EVENT, WL_COLUMN_TEXT,
};

static void clear_line(gpointer line)
{
    g_strfreev(((WlShownEvent *)line)->cells);
}

void wl_screenful_init(WlScreenful *screenful, GtkWidget *widget)
{
    *screenful = (WlScreenful){
        .widget = widget,
        .lines = g_array_new(FALSE, FALSE, sizeof(WlShownEvent)),
        .decoders = g_ptr_array_new_with_free_func((GDestroyNotify)wl_decoder_free),
        .line_height = 1,
    };
    g_array_set_clear_func(screenful->lines, clear_line);
}

void wl_screenful_clear(WlScreenful *screenful)
{
    g_array_unref(screenful->lines);
    g_ptr_array_unref(screenful->decoders);
}

void wl_screenful_forget(WlScreenful *screenful)
{
    g_array_set_size(screenful->lines, 0);
    g_ptr_array_set_size(screenful->decoders, 0);
}

static PangoLayout *new_layout(const WlScreenful *screenful)
{
    PangoLayout *layout = gtk_widget_create_pango_layout(screenful->widget, NULL);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum, liga off, calt off"));
    pango_layout_set_attributes(layout, attributes);
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    pango_layout_set_auto_dir(layout, FALSE);
    return layout;
}

static int width_of(PangoLayout *layout, const char *text)
{
    int width;
    pango_layout_set_text(layout, text, -1);
    pango_layout_get_pixel_size(layout, &width, NULL);
    return width + 2 * CELL_PADDING;
}

static int measure_column(PangoLayout *layout, WlEventColumn column, const WlListing *all)
{
    if (column == WL_COLUMN_TRACE && all->n_parts == 1)
        return 0;
    int width = width_of(layout, wl_event_column_title(column));
    for (guint i = 0; i < all->n_parts; i++) {
        g_autofree char *sample =
            wl_event_column_sample(column, &all->parts[i], wl_listing_count(all));
        int own = width_of(layout, sample);
        width = MAX(width, own);
    }
    return width + 2;
}

void wl_screenful_measure(WlScreenful *screenful, const WlListing *all, int width)
{
    g_autoptr(PangoLayout) layout = new_layout(screenful);
    for (int i = 0, left = 0; i < WL_N_COLUMNS; i++) {
        WlEventColumn column = left_to_right[i];
        screenful->lefts[column] = left;
        left += screenful->widths[column] = measure_column(layout, column, all);
    }
    screenful->widths[WL_COLUMN_TEXT] =
        MAX(screenful->widths[WL_COLUMN_TEXT], width - screenful->lefts[WL_COLUMN_TEXT]);
    pango_layout_set_text(layout, wl_event_column_title(WL_COLUMN_TEXT), -1);
    pango_layout_get_pixel_size(layout, NULL, &screenful->line_height);
    screenful->line_height += 4;
}

void wl_screenful_read(WlScreenful *screenful, const WlListing *all, const WlListing *listed,
                       guint64 first_line)
{
    guint count = gtk_widget_get_height(screenful->widget) / screenful->line_height;
    if (first_line == screenful->first_line &&
        screenful->lines->len == MIN(count, wl_listing_count(listed) - first_line))
        return;
    screenful->first_line = first_line;
    g_array_set_size(screenful->lines, 0);
    while (screenful->decoders->len < all->n_parts)
        g_ptr_array_add(screenful->decoders,
                        wl_decoder_new(all->parts[screenful->decoders->len].trace));
    g_autoptr(WlListingCursor) cursor = wl_listing_cursor_new(listed, first_line);
    for (WlListed event; screenful->lines->len < count && wl_listing_cursor_next(cursor, &event);) {
        WlShownEvent line = {.event = event,
                             .row = listed->parts[0].events ? wl_listing_line_of(all, event)
                                                            : first_line + screenful->lines->len};
        line.cells = wl_event_cells(&all->parts[event.source],
                                    screenful->decoders->pdata[event.source], event.ref, line.row);
        g_array_append_val(screenful->lines, line);
    }
}

static void draw_text(GtkSnapshot *snapshot, PangoLayout *layout, int x, int y, WlColor color)
{
    GdkRGBA rgba = wl_color_to_rgba(color);
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(x, y));
    gtk_snapshot_append_layout(snapshot, layout, &rgba);
    gtk_snapshot_restore(snapshot);
}

static void draw_box(GtkSnapshot *snapshot, int y, int width, int height, WlColor color)
{
    GdkRGBA rgba = wl_color_to_rgba(color);
    gtk_snapshot_append_color(snapshot, &rgba, &GRAPHENE_RECT_INIT(0, y, width, height));
}

/* The titles, for NULL. */
static void draw_cells(const WlScreenful *screenful, GtkSnapshot *snapshot, PangoLayout *layout,
                       int y, const WlShownEvent *line)
{
    const WlTheme *theme = wl_current_theme();
    for (guint column = 0; column < WL_N_COLUMNS; column++) {
        if (screenful->widths[column] == 0)
            continue;
        gboolean is_minor = !line || column == WL_COLUMN_ROW || column == WL_COLUMN_PID ||
                            column == WL_COLUMN_FLAGS ||
                            (column == WL_COLUMN_TRACE && line->event.source == 0);
        pango_layout_set_text(layout, line ? line->cells[column] : wl_event_column_title(column),
                              -1);
        pango_layout_set_width(layout,
                               (screenful->widths[column] - 2 * CELL_PADDING) * PANGO_SCALE);
        pango_layout_set_alignment(layout, wl_event_column_is_number(column) ? PANGO_ALIGN_RIGHT
                                                                             : PANGO_ALIGN_LEFT);
        draw_text(snapshot, layout, screenful->lefts[column] + CELL_PADDING, y + 2,
                  is_minor ? theme->dim_text : theme->text);
    }
}

void wl_screenful_draw(const WlScreenful *screenful, GtkSnapshot *snapshot, const char *notice)
{
    const WlTheme *theme = wl_current_theme();
    int width = gtk_widget_get_width(screenful->widget),
        height = gtk_widget_get_height(screenful->widget);
    g_autoptr(PangoLayout) layout = new_layout(screenful);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    draw_box(snapshot, 0, width, height, theme->background);
    draw_box(snapshot, screenful->line_height - 1, width, 1, theme->rule);
    draw_cells(screenful, snapshot, layout, 0, NULL);
    for (guint i = 0; i < screenful->lines->len; i++) {
        const WlShownEvent *line = &g_array_index(screenful->lines, WlShownEvent, i);
        int y = (int)(i + 1) * screenful->line_height;
        if (line->is_selected)
            draw_box(
                snapshot, y, width, screenful->line_height,
                wl_color_fade(theme->marker, gtk_widget_has_focus(screenful->widget) ? 0.3 : 0.18));
        else if ((screenful->first_line + i) % 2)
            draw_box(snapshot, y, width, screenful->line_height, theme->panel);
        if (line->is_found)
            draw_box(snapshot, y + 1, 3, screenful->line_height - 2, theme->marker);
        draw_cells(screenful, snapshot, layout, y, line);
    }
    if (screenful->lines->len == 0 && notice) {
        pango_layout_set_text(layout, notice, -1);
        pango_layout_set_width(layout, width * PANGO_SCALE);
        pango_layout_set_alignment(layout, PANGO_ALIGN_CENTER);
        draw_text(snapshot, layout, 0, height / 2, theme->dim_text);
    }
}

const WlShownEvent *wl_screenful_line_at(const WlScreenful *screenful, double y)
{
    int index = (int)y / screenful->line_height - 1;
    return index >= 0 && (guint)index < screenful->lines->len
               ? &g_array_index(screenful->lines, WlShownEvent, index)
               : NULL;
}

gboolean wl_screenful_fill_tooltip(const WlScreenful *screenful, int x, int y, GtkTooltip *tooltip)
{
    const WlShownEvent *line = wl_screenful_line_at(screenful, y);
    int left = screenful->lefts[WL_COLUMN_TEXT];
    if (!line || x < left)
        return FALSE;
    g_autoptr(PangoLayout) layout = new_layout(screenful);
    gtk_tooltip_set_text(tooltip, line->cells[WL_COLUMN_TEXT]);
    gtk_tooltip_set_tip_area(tooltip, &(GdkRectangle){x - 40, y - y % screenful->line_height, 80,
                                                      screenful->line_height});
    return left + width_of(layout, line->cells[WL_COLUMN_TEXT]) >
           gtk_widget_get_width(screenful->widget);
}
