#pragma once

#include "base/namer.h"
#include "incidents/incidents.h"

/* A few sentences on a trace as a whole. The namer may be NULL. */
char *wl_tell_verdict(const WlIncidents *incidents, WlNamer *namer);
