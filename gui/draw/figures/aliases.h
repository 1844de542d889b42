/* The names that a figure shows in place of the real ones. */
#pragma once

#include "scene.h"

/*
 * `chosen` maps task names to new ones. With `neutral`, all other names are lettered or numbered in
 * the order in which they are asked for. In free text, names are replaced as whole words.
 */
WlNamer *wl_aliases_new(const WlScene *scene, GHashTable *chosen, gboolean neutral);
void wl_aliases_free(WlNamer *namer);
