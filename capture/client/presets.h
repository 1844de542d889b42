/* Presets: settings under a name, built in or in the user's key files. */
#pragma once

#include "common/report.h"
#include "common/setup.h"

/* A name with a slash, or that ends in .preset, is a file; any other is looked up in the user's
 * folder of presets and then among the built-in ones. */
gboolean wl_preset_load(const char *name, WlSetup *setup, GError **error);
gboolean wl_preset_save(const char *name, const WlSetup *setup, const WlReport *report,
                        GError **error);
void wl_presets_list(const WlReport *report);
