#include "figures/figure.h"

#include "arrange.h"
#include "base/text.h"
#include "figures/incident.h"
#include "palette.h"

static GHashTable *copy_table(GHashTable *table, gboolean holds_text)
{
    GHashTable *copy =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, holds_text ? g_free : NULL);
    if (!table)
        return copy;
    GHashTableIter iter;
    gpointer key, value;
    for (g_hash_table_iter_init(&iter, table); g_hash_table_iter_next(&iter, &key, &value);)
        g_hash_table_insert(copy, g_strdup(key), holds_text ? g_strdup(value) : value);
    return copy;
}

WlFigure *wl_figure_new(const WlScene *scene)
{
    WlFigure *figure = g_new(WlFigure, 1);
    *figure = (WlFigure){
        .medium = wl_medium_of_preset(WL_PRESET_SLIDE),
        .density = 1,
        .has_legend = TRUE,
        .names = copy_table(NULL, TRUE),
        .colors = copy_table(NULL, FALSE),
    };
    wl_figure_show_scene(figure, scene);
    return figure;
}

WlFigure *wl_figure_copy(const WlFigure *figure)
{
    WlFigure *copy = g_memdup2(figure, sizeof *figure);
    copy->scene = wl_scene_copy(figure->scene);
    copy->chart = figure->chart ? wl_chart_ref(figure->chart) : NULL;
    copy->title = g_strdup(figure->title);
    copy->caption = g_strdup(figure->caption);
    copy->names = copy_table(figure->names, TRUE);
    copy->colors = copy_table(figure->colors, FALSE);
    return copy;
}

void wl_figure_free(WlFigure *figure)
{
    g_hash_table_unref(figure->colors);
    g_hash_table_unref(figure->names);
    g_free(figure->caption);
    g_free(figure->title);
    g_clear_pointer(&figure->chart, wl_chart_unref);
    wl_scene_free(figure->scene);
    g_free(figure);
}

void wl_figure_show_scene(WlFigure *figure, const WlScene *scene)
{
    g_clear_pointer(&figure->scene, wl_scene_free);
    figure->scene = wl_scene_copy(scene);
    /* What is folded away in the window stays out. */
    g_ptr_array_set_size(figure->scene->rows, 0);
    for (guint i = 0; i < scene->rows->len; i = wl_scene_next_shown(scene, i)) {
        WlRow *row = g_memdup2(scene->rows->pdata[i], sizeof *row);
        row->collapsed = row->selected = FALSE;
        g_ptr_array_add(figure->scene->rows, row);
    }
    figure->is_incident = FALSE;
    g_clear_pointer(&figure->chart, wl_chart_unref);
}

void wl_figure_show_incident(WlFigure *figure, const WlExplanation *explanation)
{
    wl_incident_stage(figure->scene, explanation);
    figure->is_incident = TRUE;
    g_clear_pointer(&figure->chart, wl_chart_unref);
}

void wl_figure_show_chart(WlFigure *figure, const WlChart *chart, WlChartLook look)
{
    g_clear_pointer(&figure->chart, wl_chart_unref);
    figure->chart = wl_chart_ref(chart);
    figure->look = look;
    figure->is_incident = FALSE;
}

void wl_figure_rename(WlFigure *figure, const char *task_name, const char *name)
{
    if (*name)
        g_hash_table_insert(figure->names, g_strdup(task_name), wl_printable(name));
    else
        g_hash_table_remove(figure->names, task_name);
}

void wl_figure_recolor(WlFigure *figure, const char *task_name, WlColor color)
{
    g_hash_table_insert(figure->colors, g_strdup(task_name), GUINT_TO_POINTER(color | 255));
}

static WlColor to_grey(WlColor color)
{
    guint32 grey = (77 * (color >> 24) + 150 * (color >> 16 & 255) + 29 * (color >> 8 & 255)) >> 8;
    return grey * 0x01010100u | 255;
}

WlTheme wl_figure_theme(const WlFigure *figure)
{
    WlTheme theme = wl_scene_theme(figure->scene, wl_paper_theme(figure->paper));
    GHashTableIter iter;
    gpointer name, color;
    for (g_hash_table_iter_init(&iter, figure->colors);
         g_hash_table_iter_next(&iter, &name, &color);)
        g_hash_table_insert(theme.chosen, name,
                            figure->paper == WL_PAPER_GREYSCALE
                                ? GUINT_TO_POINTER(to_grey(GPOINTER_TO_UINT(color)))
                                : color);
    /* In an incident, the ticks for events only distract, unless they are all there is. */
    if (figure->is_incident && figure->scene->trace->contents & WL_HAS_SWITCH)
        theme.tick = wl_color_fade(theme.tick, 0);
    return theme;
}
