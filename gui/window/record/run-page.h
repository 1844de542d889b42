/* Runs a recording and shows how it goes. Emits "state-changed". */
#pragma once

#include <adwaita.h>

#include "record/spike-group.h"

#define WL_TYPE_RUN_PAGE (wl_run_page_get_type())
G_DECLARE_FINAL_TYPE(WlRunPage, wl_run_page, WL, RUN_PAGE, AdwBin)

typedef enum {
    WL_RUN_NONE,
    WL_RUN_STARTING, /* Perhaps waiting for a password. */
    WL_RUN_RECORDING,
    WL_RUN_STOPPING,
    WL_RUN_CANCELLED, /* Stopped before it began. */
    WL_RUN_FAILED,
    WL_RUN_CAUGHT_NOTHING,
    WL_RUN_SAVED,
} WlRunState;

/* `arguments` follow the program's name. `spikes` says what they watch for. */
void wl_run_page_start(WlRunPage *self, const char *const *arguments, WlSpikeGroup *spikes);
void wl_run_page_stop(WlRunPage *self);
WlRunState wl_run_page_state(WlRunPage *self);
/* Whether it saves a folder of catches. */
gboolean wl_run_page_catches(WlRunPage *self);
/* Whether it shows an error or a warning. */
gboolean wl_run_page_has_notice(WlRunPage *self);
/* The recorder's closing words; NULL until then. */
const char *wl_run_page_summary(WlRunPage *self);
/* Where the trace was saved, which on a full disk is not where it was to go. */
const char *wl_run_page_file(WlRunPage *self);
