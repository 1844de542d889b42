/* A trace whose streams come from more than one source. */
#pragma once

#include "trace.h"

/* Takes `source`, which serves the streams that are added to the trace from now on. */
void wl_layers_add(WlTrace *trace, const WlSourceClass *class, gpointer source);
