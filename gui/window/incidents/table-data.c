#include "incidents/table-data.h"

#include "base/compare.h"
#include "base/decimals.h"
#include "base/program.h"
#include "base/text.h"

WlTableData *wl_table_data_new(const WlTableColumn *columns, guint count)
{
    WlTableData *data = g_new(WlTableData, 1);
    *data = (WlTableData){
        .columns = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *columns), columns, count),
        .cells = g_array_new(FALSE, FALSE, sizeof(gint64)),
        .texts = g_ptr_array_new_with_free_func(g_free),
        .targets = g_array_new(FALSE, FALSE, sizeof(WlRowTarget)),
        .lower_bounds = g_hash_table_new(NULL, NULL),
    };
    return data;
}

void wl_table_data_free(WlTableData *data)
{
    g_array_unref(data->columns);
    g_array_unref(data->cells);
    g_ptr_array_unref(data->texts);
    g_array_unref(data->targets);
    g_hash_table_unref(data->lower_bounds);
    g_free(data);
}

void wl_table_data_add_literal_column(WlTableData *data, const char *title, WlCellKind kind)
{
    gint64 copy = wl_table_data_text(data, title);
    g_array_append_vals(data->columns, &(WlTableColumn){data->texts->pdata[copy], kind}, 1);
    data->has_literal_titles = TRUE;
}

typedef union {
    double real;
    gint64 cell;
} RealCell;

/* -0.0 has the bits of an empty cell. */
gint64 wl_real_cell(double real)
{
    return (RealCell){real == 0 ? 0 : real}.cell;
}

static double real_of(gint64 cell)
{
    return (RealCell){.cell = cell}.real;
}

gint64 wl_table_data_text(WlTableData *data, const char *text)
{
    g_ptr_array_add(data->texts, g_strdup(text));
    return data->texts->len - 1;
}

void wl_table_data_add_row(WlTableData *data, const gint64 *cells, WlRowTarget target)
{
    g_array_append_vals(data->cells, cells, data->columns->len);
    g_array_append_val(data->targets, target);
}

void wl_table_data_mark_lower_bound(WlTableData *data, guint column)
{
    g_hash_table_add(data->lower_bounds,
                     GUINT_TO_POINTER(data->cells->len - data->columns->len + column));
}

static gint64 cell_at(const WlTableData *data, guint row, guint column)
{
    return g_array_index(data->cells, gint64, row * data->columns->len + column);
}

static WlCellKind kind_of(const WlTableData *data, guint column)
{
    return g_array_index(data->columns, WlTableColumn, column).kind;
}

gboolean wl_table_data_shows(const WlTableData *data, guint column)
{
    gboolean shows = column + data->n_optional < data->columns->len;
    for (guint row = 0; !shows && row < data->targets->len; row++)
        shows = cell_at(data, row, column) != 0;
    return shows;
}

char *wl_table_data_format(const WlTableData *data, guint row, guint column)
{
    gint64 value = cell_at(data, row, column);
    if (value == WL_EMPTY_CELL)
        return g_strdup("–");
    gpointer index = GUINT_TO_POINTER(row * data->columns->len + column);
    const char *bound = g_hash_table_contains(data->lower_bounds, index) ? "≥ " : "";
    switch (kind_of(data, column)) {
    case WL_CELL_TEXT:
        return g_strdup(data->texts->pdata[value]);
    case WL_CELL_NUMBER:
        return g_strdup_printf("%" G_GINT64_FORMAT, value);
    case WL_CELL_COUNT:
        return g_strdup(wl_format_count(value).text);
    case WL_CELL_PRIORITY:
        return g_strdup(wl_format_priority((int)value).text);
    case WL_CELL_PERCENT:
        return g_strdup(wl_format_percent((double)value / 100, 2).text);
    case WL_CELL_RATE:
        return g_strdup(wl_format_decimal((double)value / 100, 2).text);
    case WL_CELL_TIME:
        return g_strdup_printf("%s s", wl_format_seconds(value, 9).text);
    case WL_CELL_REAL:
        return g_strdup(g_ascii_formatd((char[G_ASCII_DTOSTR_BUF_SIZE]){0}, G_ASCII_DTOSTR_BUF_SIZE,
                                        "%.10g", real_of(value)));
    case WL_CELL_CHANGE:
        return g_strconcat(bound, value > 0 ? "+" : "", wl_format_duration(value).text, NULL);
    default:
        return g_strconcat(bound, value ? wl_format_duration(value).text : "0", NULL);
    }
}

int wl_table_data_compare(const WlTableData *data, guint row, guint other_row, guint column)
{
    gint64 left = cell_at(data, row, column), right = cell_at(data, other_row, column);
    WlCellKind kind = kind_of(data, column);
    if (kind == WL_CELL_TEXT && left != WL_EMPTY_CELL && right != WL_EMPTY_CELL)
        return CLAMP(g_ascii_strcasecmp(data->texts->pdata[left], data->texts->pdata[right]), -1,
                     1);
    /* The first click on a column of figures brings up the largest. */
    int order = kind == WL_CELL_REAL && left != WL_EMPTY_CELL && right != WL_EMPTY_CELL
                    ? WL_COMPARE(real_of(left), real_of(right))
                    : WL_COMPARE(left, right);
    return kind == WL_CELL_NUMBER || kind == WL_CELL_TIME || kind == WL_CELL_PRIORITY ? order
                                                                                      : -order;
}

static void append_cell(GString *csv, const WlTableData *data, guint row, guint column)
{
    gint64 value = cell_at(data, row, column);
    WlCellKind kind = kind_of(data, column);
    if (value == WL_EMPTY_CELL)
        return;
    if (kind == WL_CELL_TEXT || kind == WL_CELL_PRIORITY) {
        g_autofree char *text = wl_table_data_format(data, row, column);
        wl_append_csv_cell(csv, text);
    } else if (kind == WL_CELL_PERCENT || kind == WL_CELL_RATE) {
        g_string_append(csv, wl_format_decimal((double)value / 100, 2).text);
    } else {
        g_string_append_printf(csv, "%" G_GINT64_FORMAT, value);
    }
}

WlTableRecipe *wl_table_recipe_copy(const WlTableRecipe *recipe)
{
    g_atomic_rc_box_acquire(recipe->subject);
    return g_memdup2(recipe, sizeof *recipe);
}

void wl_table_recipe_free(WlTableRecipe *recipe)
{
    g_atomic_rc_box_release_full(recipe->subject, recipe->clear_subject);
    g_free(recipe);
}

GString *wl_table_recipe_to_csv(const WlTableRecipe *recipe, const GArray *order)
{
    WlSpeech speech = wl_speech_begin_plain();
    g_autoptr(WlTableData) data = recipe->make(recipe->subject, NULL);
    GString *csv = g_string_new(NULL);
    guint count = data->columns->len;
    for (guint column = 0; column < count; column++) {
        const WlTableColumn *own = &g_array_index(data->columns, WlTableColumn, column);
        gboolean is_time = own->kind == WL_CELL_DURATION || own->kind == WL_CELL_CHANGE;
        g_autofree char *title = g_strconcat(own->title,
                                             is_time                        ? " (ns)"
                                             : own->kind == WL_CELL_PERCENT ? " (%)"
                                                                            : "",
                                             NULL);
        wl_append_csv_cell(csv, title);
        g_string_append_c(csv, column + 1 < count ? ',' : '\n');
    }
    /* The shown table has fewer rows if two names have one translation; then keep this order. */
    gboolean is_same = order->len == data->targets->len;
    for (guint i = 0; i < data->targets->len; i++) {
        for (guint column = 0; column < count; column++) {
            append_cell(csv, data, is_same ? g_array_index(order, guint32, i) : i, column);
            g_string_append_c(csv, column + 1 < count ? ',' : '\n');
        }
    }
    wl_speech_end(speech);
    return csv;
}
