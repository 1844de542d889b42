/* Rows in which probes are typed. Hidden while there are none. Emits "changed". */
#pragma once

#include <adwaita.h>

#define WL_TYPE_PROBE_LIST (wl_probe_list_get_type())
G_DECLARE_FINAL_TYPE(WlProbeList, wl_probe_list, WL, PROBE_LIST, AdwPreferencesGroup)

/* The kinds of probe, as items for `action`, whose string parameter goes to wl_probe_list_add(). */
GMenuModel *wl_probe_list_menu_new(const char *action);
void wl_probe_list_add(WlProbeList *self, const char *option);
void wl_probe_list_clear(WlProbeList *self);
void wl_probe_list_add_arguments(WlProbeList *self, GStrvBuilder *arguments);
