/* One of an explanation's stacks, under its title. A click on a frame opens its source. */
#pragma once

#include <gtk/gtk.h>

#include "explain/code.h"

GtkWidget *wl_stack_list_new(const WlExplanation *explanation, const WlCallStack *stack);
