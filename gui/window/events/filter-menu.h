/* Sections of a context menu that show only, or hide, what lies under the pointer. */
#pragma once

#include <gio/gio.h>

void wl_filter_menu_add_task(GMenu *menu, const char *name);
void wl_filter_menu_add_event(GMenu *menu, const char *name);
void wl_filter_menu_add_cpu(GMenu *menu, int cpu);
