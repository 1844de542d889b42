/* Printing an explanation, for `explain` and `incidents`. */
#pragma once

#include "explain/explain.h"
#include "json.h"

/* Prints nothing if it has none. */
void wl_print_remedy(const WlExplanation *explanation);
void wl_print_explanation(const WlTrace *trace, const WlExplanation *explanation);
/* Breaks lines between words. `indent` starts the first; the others get as many spaces. */
void wl_print_wrapped(const char *indent, const char *text);

/* Each adds members to the open object. */
void wl_json_explanation_members(WlJson *json, const WlTrace *trace,
                                 const WlExplanation *explanation);
void wl_json_subject_members(WlJson *json, const WlTrace *trace, const WlSubject *subject);
/* Adds "boosts", from an array of WlBoost. */
void wl_json_boosts(WlJson *json, const WlTrace *trace, const GArray *boosts);
