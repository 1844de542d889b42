#include "palette.h"

#include "base/compare.h"
#include "role.h"

/* The first few differ in hue, and not just in lightness. */
#define N_LEADS 4

/* Names in order of importance, each with a colour of its own. */
typedef struct {
    const char *names[WL_N_TASK_COLORS];
    guint colors[WL_N_TASK_COLORS];
    guint count;
} Cast;

static guint place_in(const Cast *cast, const char *name)
{
    guint place = 0;
    while (place < cast->count && !g_str_equal(cast->names[place], name))
        place++;
    return place;
}

static void add_name(Cast *cast, const Cast *before, const char *name)
{
    if (cast->count == WL_N_TASK_COLORS || place_in(cast, name) < cast->count)
        return;
    guint known = place_in(before, name);
    cast->colors[cast->count] =
        known < before->count ? before->colors[known] : wl_usual_color_of(name);
    cast->names[cast->count++] = name;
}

/* Of those who want one colour the first gets it, and the others one that nobody wants. */
static void settle(Cast *cast)
{
    guint wanted = 0, taken = 0, alike = 0;
    for (guint i = 0; i < cast->count; i++)
        wanted |= 1u << cast->colors[i];
    for (guint i = 0; i < cast->count; i++) {
        guint barred = i < N_LEADS ? alike : taken;
        guint spare = ~(wanted | barred) & ((1u << WL_N_TASK_COLORS) - 1);
        if (barred >> cast->colors[i] & 1)
            cast->colors[i] = __builtin_ctz(spare ? spare : ~barred);
        taken |= 1u << cast->colors[i];
        alike |= wl_colors_like(cast->colors[i]);
    }
}

static double weight_of(const WlTrace *trace, const WlTask *task)
{
    static const double by_tier[] = {32, 4, 1};
    return (double)task->run_time * by_tier[wl_task_tier(trace, task, task->priority)];
}

static int compare_weights(gconstpointer a, gconstpointer b, gpointer weights)
{
    return WL_COMPARE(((double *)weights)[*(const guint32 *)b],
                      ((double *)weights)[*(const guint32 *)a]);
}

static gpointer find_main_cast(const WlTrace *trace, guint unused)
{
    g_autofree double *weights = g_new(double, trace->tasks->len);
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        weights[id] = weight_of(trace, wl_trace_task(trace, id));
        g_array_append_val(tasks, id);
    }
    g_array_sort_with_data(tasks, compare_weights, weights);
    Cast *cast = g_new0(Cast, 1);
    for (guint i = 0; i < tasks->len && cast->count < WL_N_TASK_COLORS; i++)
        add_name(cast, &(Cast){0}, wl_trace_task(trace, g_array_index(tasks, guint32, i))->name);
    settle(cast);
    return cast;
}

static const Cast *main_cast_of(const WlTrace *trace)
{
    static const WlDerived derived = {find_main_cast, g_free};
    return wl_trace_derive(trace, &derived, 0);
}

void wl_palette_prepare(const WlTrace *trace)
{
    main_cast_of(trace);
}

static Cast find_cast(const WlScene *scene)
{
    const WlTrace *trace = scene->trace;
    const Cast *main = main_cast_of(trace);
    Cast cast = {0};
    for (guint i = 0; scene->focus && i < scene->focus->chain->len; i++)
        add_name(&cast, main,
                 wl_trace_task(trace, g_array_index(scene->focus->chain, WlLink, i).task)->name);
    for (guint i = 0; scene->rows && i < scene->rows->len && cast.count < WL_N_TASK_COLORS; i++) {
        const WlRow *row = scene->rows->pdata[i];
        if (wl_row_is_primary(row, scene->kinds->task))
            add_name(&cast, main, wl_trace_task(trace, row->id)->name);
    }
    for (guint i = 0; scene->focus && i < scene->focus->parts->len; i++) {
        guint32 task = g_array_index(scene->focus->parts, WlPart, i).task;
        if (task != WL_NO_TASK)
            add_name(&cast, main, wl_trace_task(trace, task)->name);
    }
    for (guint i = 0; i < main->count; i++)
        add_name(&cast, main, main->names[i]);
    settle(&cast);
    return cast;
}

WlTheme wl_scene_theme(const WlScene *scene, const WlTheme *base)
{
    WlTheme theme = *base;
    Cast cast = find_cast(scene);
    theme.chosen = g_hash_table_new(g_str_hash, g_str_equal);
    /* Few greys can be told apart, and the first of them are furthest from each other. */
    gboolean is_grey = base->tasks[0] >> 24 == (base->tasks[0] >> 8 & 255);
    for (guint i = 0; i < cast.count; i++)
        g_hash_table_insert(theme.chosen, (char *)cast.names[i],
                            GUINT_TO_POINTER(base->tasks[is_grey ? i : cast.colors[i]]));
    return theme;
}

void wl_theme_clear(WlTheme *theme)
{
    g_clear_pointer(&theme->chosen, g_hash_table_unref);
}
