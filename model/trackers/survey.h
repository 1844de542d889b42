/* What must be settled over the whole trace before its facts are replayed. */
#pragma once

#include "trackers/fact-log.h"

typedef struct {
    /* By stream, NULL or a flag by type: another buffer has the same events for this CPU. */
    GPtrArray *muted;
    gboolean *heard;    /* By stream: it gives facts, so its gaps matter. */
    gboolean *unpaired; /* By type: an entry without its exit, or the reverse. */
    gboolean patchy;    /* Many switches are missing, as when the recording had a filter. */
} WlSurvey;

/* Also sets the trace's contents and blind stretches. `logs` is by stream, `plans` by type. */
void wl_survey_init(WlSurvey *survey, WlTrace *trace, WlFactLog *const *logs,
                    const WlFactPlan *plans);
void wl_survey_clear(WlSurvey *survey);
