#pragma once

#include "base/namer.h"
#include "incidents/incidents.h"

/* A few sentences on a trace as a whole. The namer may be NULL. */
char *wl_tell_verdict(const WlIncidents *incidents, WlNamer *namer);
/* The same without the count of incidents; NULL if that is all there is to say. */
char *wl_tell_health(const WlIncidents *incidents, WlNamer *namer);
