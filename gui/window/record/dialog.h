/* The Record dialog: leads from the form to the running recording, and opens the trace. */
#pragma once

#include "shell/window.h"

#define WL_TYPE_RECORD_DIALOG (wl_record_dialog_get_type())
G_DECLARE_FINAL_TYPE(WlRecordDialog, wl_record_dialog, WL, RECORD_DIALOG, AdwWindow)

/* Closing only hides it. It goes with `window`. */
WlRecordDialog *wl_record_dialog_new(WlWindow *window);
void wl_record_dialog_present(WlRecordDialog *self);
