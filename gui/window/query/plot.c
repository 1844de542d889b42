#include "query/plot.h"

#include <glib/gi18n.h>
#include <math.h>

#include "query/rows-out.h"

/* More bars would leave no room for their names. */
#define MOST_BARS 24

gboolean wl_sql_plot_takes_upward(const WlSqlResult *result, guint column)
{
    return result->kinds[column] != WL_CELL_TEXT && result->kinds[column] != WL_CELL_TIME;
}

static gboolean names_identity(const char *name)
{
    return g_str_equal(name, "cpu") || g_str_has_suffix(name, "id");
}

WlSqlPlot wl_sql_plot_suggest(const WlSqlResult *result)
{
    int time = wl_sql_result_find_kind(result, WL_CELL_TIME);
    int text = wl_sql_result_find_kind(result, WL_CELL_TEXT);
    WlSqlPlot plot = {time >= 0 ? time : 0, -1, time >= 0 ? text : -1};
    for (int i = (int)result->n_columns; result->n_rows > 0 && i-- > 0;)
        if (wl_sql_plot_takes_upward(result, i) &&
            (plot.upward < 0 || (i != plot.across && !names_identity(result->columns[i]))))
            plot.upward = i;
    return plot;
}

/* A chart holds integers, so small reals are multiplied by a power of ten that its title states. */
static int exponent_for(const WlSqlResult *result, int column)
{
    double most = 0;
    for (guint row = 0; result->kinds[column] == WL_CELL_REAL && row < result->n_rows; row++) {
        double size = fabs(wl_value_number(wl_sql_result_cell(result, row, column)));
        most = isfinite(size) ? MAX(most, size) : most;
    }
    return most > 0 && most < 100 ? MIN(3 * (int)ceil((2 - log10(most)) / 3), 18) : 0;
}

static char *title_of(const WlSqlResult *result, int column, int exponent)
{
    return exponent ? g_strdup_printf("%s × %s", result->columns[column],
                                      wl_format_count(llround(pow(10, exponent))).text)
                    : g_strdup(result->columns[column]);
}

static gboolean read_number(WlValue value, int exponent, gint64 *number)
{
    if (exponent)
        value = (WlValue){value.type ? WL_VALUE_REAL : WL_VALUE_NULL,
                          .real = wl_value_number(value) * pow(10, exponent)};
    /* Differences of two must fit, with room for margins. */
    if (value.type == WL_VALUE_NULL || !(fabs(wl_value_number(value)) < (double)G_MAXINT64 / 4))
        return FALSE;
    *number = wl_value_rounded(value);
    return TRUE;
}

static char *label_of(WlValue value)
{
    GString *label = g_string_new(value.type == WL_VALUE_NULL ? "–" : NULL);
    wl_append_value(label, value);
    wl_sql_shorten(label);
    return g_string_free(label, FALSE);
}

typedef struct {
    char *label;
    WlSeries samples;
} Layer;

static void free_layer(gpointer data)
{
    Layer *layer = data;
    g_free(layer->label);
    wl_series_clear(&layer->samples);
    g_free(layer);
}

/* Takes `label`. */
static WlSeries *samples_of(GPtrArray *layers, GHashTable *by_label, char *label)
{
    Layer *layer = g_hash_table_lookup(by_label, label);
    if (layer) {
        g_free(label);
    } else {
        g_ptr_array_add(layers, layer = g_memdup2(&(Layer){.label = label}, sizeof *layer));
        g_hash_table_insert(by_label, label, layer);
    }
    return &layer->samples;
}

static WlChartAcross across_of(const WlSqlResult *result, int column)
{
    WlCellKind kind = result->kinds[column];
    if (kind == WL_CELL_TEXT ||
        (names_identity(result->columns[column]) && result->n_rows <= MOST_BARS))
        return WL_ACROSS_NAMES;
    return kind == WL_CELL_TIME       ? WL_ACROSS_TIME
           : kind == WL_CELL_DURATION ? WL_ACROSS_DURATIONS
                                      : WL_ACROSS_NUMBERS;
}

WlChart *wl_sql_plot_chart(const WlSqlResult *result, WlSqlPlot plot)
{
    WlChartAcross across = across_of(result, plot.across);
    int x_exponent = exponent_for(result, plot.across);
    int y_exponent = exponent_for(result, plot.upward);
    g_autoptr(GPtrArray) layers = g_ptr_array_new_with_free_func(free_layer);
    g_autoptr(GHashTable) by_label = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    guint n_rows = across == WL_ACROSS_NAMES ? MIN(result->n_rows, MOST_BARS) : result->n_rows;
    for (guint row = 0; row < n_rows; row++) {
        WlValue x = wl_sql_result_cell(result, row, plot.across);
        WlPoint point = {.time = row, .task = WL_NO_TASK, .tag = row};
        g_autofree char *name = across == WL_ACROSS_NAMES ? label_of(x) : NULL;
        if (name)
            g_strv_builder_add(names, name);
        if (!read_number(wl_sql_result_cell(result, row, plot.upward), y_exponent, &point.value) ||
            (!name && !read_number(x, x_exponent, &point.time)))
            continue;
        char *label =
            plot.split < 0 ? g_strdup("") : label_of(wl_sql_result_cell(result, row, plot.split));
        wl_series_append(samples_of(layers, by_label, label), point);
    }

    g_autofree char *x_title = title_of(result, plot.across, x_exponent);
    g_autofree char *y_title = title_of(result, plot.upward, y_exponent);
    g_autofree char *title =
        n_rows < result->n_rows || result->has_more
            ? g_strdup_printf(_("%s in the first %s rows"), y_title, wl_format_count(n_rows).text)
            : g_strdup(y_title);
    gboolean of_durations = result->kinds[plot.upward] == WL_CELL_DURATION;
    for (guint row = 0; of_durations && row < n_rows; row++)
        of_durations = wl_value_number(wl_sql_result_cell(result, row, plot.upward)) >= 0;
    WlChart *chart =
        (of_durations ? wl_chart_new : wl_chart_new_of_numbers)(result->trace, title, WL_ALL_TIME);
    wl_chart_set_across(chart, across, x_title, g_strv_builder_end(names));
    for (guint i = 0; i < layers->len; i++) {
        Layer *layer = layers->pdata[i];
        wl_series_sort(&layer->samples);
        wl_chart_add_layer(chart, plot.split < 0 ? NULL : layer->label, WL_NO_TASK,
                           &layer->samples);
    }
    wl_chart_finish(chart);
    return chart;
}
