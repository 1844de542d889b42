/* Colours. Tasks get calm ones; strong warm colour is kept for waiting and for the selection. */
#pragma once

#include <cairo.h>

#include "task.h"

/* 0xRRGGBBAA */
typedef guint32 WlColor;

#define WL_N_TASK_COLORS 12

typedef struct {
    const char *name;
    WlColor background, panel, rule, grid;
    WlColor text, dim_text, text_on_task, text_on_strong;
    WlColor waiting, waiting_fill, waiting_text, selection;
    WlColor sleeping, blocked, unknown;
    WlColor hard_interrupt, soft_interrupt, timer;
    WlColor tick, load, marker;
    WlColor tasks[WL_N_TASK_COLORS];
    double dot_shade;   /* How far towards the text's colour a task's must go to show as a dot. */
    GHashTable *chosen; /* Colours by name, in place of the usual ones; or NULL. See palette.h. */
} WlTheme;

/* "light", "dark" or "greyscale"; NULL for any other name. */
const WlTheme *wl_theme_find(const char *name);

/* By name, so that a task keeps its colour from one recording to the next. */
guint wl_usual_color_of(const char *name);
/* As bits: that colour, and the one of the same hue. */
guint wl_colors_like(guint color);
WlColor wl_theme_name_color(const WlTheme *theme, const char *name);
WlColor wl_theme_task_color(const WlTheme *theme, const WlTask *task);
/* The same hue, strong enough for dots and thin lines. */
WlColor wl_theme_task_ink(const WlTheme *theme, const WlTask *task);

/* `share` of `b`, the rest of `a`. */
WlColor wl_color_mix(WlColor a, WlColor b, double share);
WlColor wl_color_fade(WlColor color, double opacity);
void wl_color_set_source(WlColor color, cairo_t *cr);
