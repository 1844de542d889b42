/* A dialog that asks which of an archive's traces to open. */
#pragma once

#include "shell/window.h"

/* If `opening` failed for want of that choice, takes it, asks, and returns TRUE. */
gboolean wl_archive_chooser_take(WlWindow *window, WlOpening *opening);
