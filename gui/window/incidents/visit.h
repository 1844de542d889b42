/* From a sample in a chart or a row of a table to its place on the timeline. */
#pragma once

#include "document.h"
#include "incidents/problems.h"

/* Goes to a task's wait of this kind, or else its span, that starts at `span.from`. */
void wl_go_to_span(WlDocument *document, guint32 task, WlRange span, WlLatencyKind kind);
/* For an instance in the document's trace. */
void wl_go_to_instance(WlDocument *document, const WlInstance *instance);
