/*
 * Keeps the window moving while the tracks of costly rows are derived from a large trace: in the
 * background, one at a time, and only for rows that are drawn. A scene that has no loader, such as
 * a figure's, waits for them instead.
 */
#pragma once

#include "scene.h"

/* `loaded` is called in the main loop after each track. */
WlRowLoader *wl_row_loader_new(void (*loaded)(gpointer owner), gpointer owner);
void wl_row_loader_free(WlRowLoader *loader);
/* Lets go of a trace that is being closed. */
void wl_row_loader_forget(WlRowLoader *loader, const WlTrace *trace);

/* Whether the row can be drawn without a long wait. */
gboolean wl_scene_has_row_data(const WlScene *scene, WlRowKey key);
/* Likewise; if not, starts on its data unless the loader is busy. */
gboolean wl_scene_request_row_data(const WlScene *scene, WlRowKey key);

/* A placeholder's while that depends on data that is not there. */
double wl_scene_natural_height(const WlScene *scene, WlRowKey key);
/* Gives rows that were added before their data was there the height that it needs. */
void wl_scene_fit_heights(WlScene *scene);
