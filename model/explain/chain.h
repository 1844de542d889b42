/* Who took part in a delay, for listing and drawing them. */
#pragma once

#include "explain/explain.h"

/* Sets the waker, preemptor, chain, edges and boosts, once the culprit is known. */
void wl_explanation_add_chain(WlExplanation *self);
