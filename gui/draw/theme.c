#include "theme.h"

static const WlTheme themes[] = {
    {
        .name = "light",
        .background = 0xffffffff,
        .panel = 0xf6f6f7ff,
        .rule = 0xe3e4e8ff,
        .grid = 0xf0f1f3ff,
        .text = 0x24262bff,
        .dim_text = 0x5e626bff,
        .text_on_task = 0x14181fff,
        .text_on_strong = 0xffffffff,
        .waiting = 0xe8590cff,
        .waiting_fill = 0xffd3b0ff,
        .waiting_text = 0x7a2a00ff,
        .selection = 0xc94a00ff,
        .sleeping = 0xc3c7cfff,
        .blocked = 0x6d3f8fff,
        .unknown = 0xb4b8c0ff,
        .hard_interrupt = 0x3d4452ff,
        .soft_interrupt = 0x6a7487ff,
        .timer = 0xb9c0ccff,
        .tick = 0x4a5160ff,
        .load = 0xb3c6e0ff,
        .marker = 0x1c71d8ff,
        .tasks = {0x85b4f0ff, 0x64c6adff, 0xe5d67fff, 0xe89dc0ff, 0xb199e0ff, 0xa7e09bff,
                  0x9fe1f1ff, 0x93ad66ff, 0xe3c9f0ff, 0x60a9bfff, 0xa7b5cbff, 0xc7b9a5ff},
        .dot_shade = 0.3,
    },
    {
        .name = "dark",
        .background = 0x1e1e1eff,
        .panel = 0x262627ff,
        .rule = 0x38393cff,
        .grid = 0x29292bff,
        .text = 0xeeeff1ff,
        .dim_text = 0x9da1a9ff,
        .text_on_task = 0x0e1116ff,
        .text_on_strong = 0x14161aff,
        .waiting = 0xff8a3dff,
        .waiting_fill = 0x6b3512ff,
        .waiting_text = 0xffe2ccff,
        .selection = 0xff8a3dff,
        .sleeping = 0x55585fff,
        .blocked = 0xc49be6ff,
        .unknown = 0x63666dff,
        .hard_interrupt = 0xd4d9e3ff,
        .soft_interrupt = 0x939cadff,
        .timer = 0x5b6372ff,
        .tick = 0xb8bec9ff,
        .load = 0x45597aff,
        .marker = 0x78aeedff,
        .tasks = {0x79a7e2ff, 0x57b9a1ff, 0xd8c972ff, 0xdb91b4ff, 0xa58bd4ff, 0x9bd38eff,
                  0x92d4e4ff, 0x88a15bff, 0xd6bce3ff, 0x549db3ff, 0x96a4bbff, 0xb1aa99ff},
        .dot_shade = 0.1,
    },
    {
        .name = "greyscale",
        .background = 0xffffffff,
        .panel = 0xf5f5f5ff,
        .rule = 0xd6d6d6ff,
        .grid = 0xebebebff,
        .text = 0x000000ff,
        .dim_text = 0x4d4d4dff,
        .text_on_task = 0x000000ff,
        .text_on_strong = 0xffffffff,
        .waiting = 0x000000ff,
        .waiting_fill = 0xffffffff,
        .waiting_text = 0x000000ff,
        .selection = 0x1a1a1aff,
        .sleeping = 0xa8a8a8ff,
        .blocked = 0x4d4d4dff,
        .unknown = 0xa8a8a8ff,
        .hard_interrupt = 0x303030ff,
        .soft_interrupt = 0x707070ff,
        .timer = 0xbdbdbdff,
        .tick = 0x404040ff,
        .load = 0xc2c2c2ff,
        .marker = 0x4d4d4dff,
        .tasks = {0xd9d9d9ff, 0x999999ff, 0xbababaff, 0xcececeff, 0xa4a4a4ff, 0xc4c4c4ff,
                  0xafafafff, 0xd4d4d4ff, 0x9e9e9eff, 0xbfbfbfff, 0xc9c9c9ff, 0xa9a9a9ff},
        .dot_shade = 0.45,
    },
};

const WlTheme *wl_theme_find(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(themes); i++)
        if (g_str_equal(name, themes[i].name))
            return &themes[i];
    return NULL;
}

guint wl_usual_color_of(const char *name)
{
    guint32 hash = 2166136261u;
    for (; *name; name++)
        hash = (hash ^ (guint8)*name) * 16777619u;
    return (hash >> 8) % WL_N_TASK_COLORS;
}

guint wl_colors_like(guint color)
{
    static const guint8 twins[WL_N_TASK_COLORS] = {10, 9, 11, 3, 8, 7, 6, 5, 4, 1, 0, 2};
    return 1u << color | 1u << twins[color];
}

WlColor wl_theme_name_color(const WlTheme *theme, const char *name)
{
    gpointer chosen = theme->chosen ? g_hash_table_lookup(theme->chosen, name) : NULL;
    return chosen ? GPOINTER_TO_UINT(chosen) : theme->tasks[wl_usual_color_of(name)];
}

WlColor wl_theme_task_color(const WlTheme *theme, const WlTask *task)
{
    return wl_theme_name_color(theme, task->name);
}

WlColor wl_theme_task_ink(const WlTheme *theme, const WlTask *task)
{
    return wl_color_mix(wl_theme_task_color(theme, task), theme->text, theme->dot_shade);
}

WlColor wl_color_mix(WlColor a, WlColor b, double share)
{
    WlColor mixed = 0;
    for (int shift = 0; shift < 32; shift += 8)
        mixed |= (WlColor)((a >> shift & 255) * (1 - share) + (b >> shift & 255) * share) << shift;
    return mixed;
}

WlColor wl_color_fade(WlColor color, double opacity)
{
    return (color & ~255u) | (WlColor)((color & 255) * opacity);
}

void wl_color_set_source(WlColor color, cairo_t *cr)
{
    cairo_set_source_rgba(cr, (color >> 24) / 255.0, (color >> 16 & 255) / 255.0,
                          (color >> 8 & 255) / 255.0, (color & 255) / 255.0);
}
