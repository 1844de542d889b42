/* The parts of a trace.dat that describe its events: formats, symbols and names. */
#pragma once

#include "readers/dat/source.h"

/* What cannot be read gets a warning, and the events are shown without it. */
void wl_dat_read_metadata(WlDatSource *source, WlBuilder *builder);
