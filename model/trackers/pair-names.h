/* Names a callback by what owns it, outermost first: "/camera /image_raw", "/camera timer 5 ms". */
#pragma once

#include "trackers/pair-events.h"

typedef struct WlPairNames WlPairNames;

WlPairNames *wl_pair_names_new(WlNames *names);
void wl_pair_names_free(WlPairNames *self);
void wl_pair_names_link(WlPairNames *self, WlLinkKind kind, const WlFact *fact);
/* Of the object at the fact's first key, by the links so far. */
WlName wl_pair_names_get(WlPairNames *self, const WlFact *fact);
