/*
 * The names that a figure shows in place of the real ones. They are swapped in the text, as whole
 * words, just before it is drawn, so that no row, chart or sentence can let a real one through.
 */
#pragma once

#include "scene.h"

typedef struct WlAliases WlAliases;

/*
 * `chosen` maps task names to new ones. With `neutral`, all other tasks, markers and counters are
 * lettered or numbered in the order in which they are met.
 */
WlAliases *wl_aliases_new(const WlScene *scene, GHashTable *chosen, gboolean neutral);
void wl_aliases_free(WlAliases *aliases);

char *wl_aliases_apply(WlAliases *aliases, const char *text);
/* For an explanation's sentences. They quote markers, so one called "run" spoils no other word. */
char *wl_aliases_apply_to_prose(WlAliases *aliases, const char *text);
