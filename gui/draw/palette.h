/*
 * Which task gets which colour. A name has its usual one, the same in every trace, unless a task
 * that matters more, or one that is shown beside it, has that already.
 */
#pragma once

#include "scene.h"
#include "theme.h"

/* `base`, with the colours of the trace's main tasks and of those that the scene shows. */
WlTheme wl_scene_theme(const WlScene *scene, const WlTheme *base);
void wl_theme_clear(WlTheme *theme);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlTheme, wl_theme_clear)
/* Does what would otherwise hold up the first frame. */
void wl_palette_prepare(const WlTrace *trace);
