/* What is selected in the timeline, in words. */
#pragma once

#include "document.h"

/* For a screen reader; NULL if the change is not worth speaking of. */
char *wl_describe_change(WlDocument *document, WlChange what);
/* "10.073579170 s", or "2.5 ms, from 10.073579170 s" */
char *wl_describe_range(const WlTrace *trace, WlRange range);
