/* How an incident composes itself: its rows, and what is written above each. */
#pragma once

#include "report/account.h"
#include "scene.h"

/* Replaces the rows with those that matter, the victim's first, and frames the incident. */
void wl_incident_stage(WlScene *scene, const WlExplanation *explanation);

/* Whether the scene's focus takes up enough of the view to be what it is about. */
gboolean wl_incident_fills_view(const WlScene *scene);

WlCaption wl_incident_caption(const WlScene *scene, const WlRow *row, WlNamer *namer);
