/*
 * The searchable tree of the kernel's events. It asks the kernel only when its button is pressed,
 * since that may take a password. Emits "changed", and "tracer" with each such JsonObject.
 */
#pragma once

#include <adwaita.h>

#define WL_TYPE_EVENT_PAGE (wl_event_page_get_type())
G_DECLARE_FINAL_TYPE(WlEventPage, wl_event_page, WL, EVENT_PAGE, AdwBin)

void wl_event_page_set_preset(WlEventPage *self, GStrv patterns, GStrv excluded);
/* Back to the preset's choice. */
void wl_event_page_reset(WlEventPage *self);
void wl_event_page_add_arguments(WlEventPage *self, GStrvBuilder *arguments);
char *wl_event_page_describe(WlEventPage *self);
