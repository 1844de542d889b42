/* The form that describes a recording, and the command line that equals it. Emits "changed". */
#pragma once

#include "base/units.h"
#include "record/event-page.h"
#include "record/spike-group.h"

#define WL_TYPE_SETUP_PAGE (wl_setup_page_get_type())
G_DECLARE_FINAL_TYPE(WlSetupPage, wl_setup_page, WL, SETUP_PAGE, AdwBin)

/* Call this first. */
void wl_setup_page_attach(WlSetupPage *self, WlEventPage *events);
/* Reads the presets again, and suggests a free file name unless the user has chosen one. */
void wl_setup_page_refresh(WlSetupPage *self);
/* Shows the way back to the last recording; NULL hides it. */
void wl_setup_page_set_last_summary(WlSetupPage *self, const char *summary);

/* What follows "wakeline record"; NULL while a field is wrong. */
const char *const *wl_setup_page_arguments(WlSetupPage *self);
/* An absolute path. */
char *wl_setup_page_output(WlSetupPage *self);
WlSpikeGroup *wl_setup_page_spikes(WlSetupPage *self);
