/* How an incident composes itself: its rows, and what is written above each. */
#pragma once

#include "scene.h"

/* Replaces the rows with those that matter, the victim's first, and frames the incident. */
void wl_incident_stage(WlScene *scene, const WlExplanation *explanation);

/* Whether the scene's focus takes up enough of the view to be what it is about. */
gboolean wl_incident_fills_view(const WlScene *scene);

/* "audio-engine waited 36.9 ms behind sensor-fusion" */
char *wl_incident_title(const WlTrace *trace, const WlExplanation *explanation);

typedef struct {
    const char *role; /* NULL if the row has no part to tell. */
    char *deed;
    gboolean is_cause;
} WlRowPart;

/* The caller frees `deed`. */
WlRowPart wl_incident_row_part(const WlScene *scene, const WlRow *row);
