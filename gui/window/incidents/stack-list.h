/* One of an explanation's stacks, under its title. A click on a frame opens its source. */
#pragma once

#include <gtk/gtk.h>

#include "explain/code.h"
#include "scene.h"

/* One of the stacks of the scene's focus. */
GtkWidget *wl_stack_list_new(const WlScene *scene, const WlCallStack *stack);
