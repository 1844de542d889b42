/* Printing events in time order, with the text made on all cores. */
#pragma once

#include "command.h"
#include "events/event-set.h"
#include "report/excerpt/event-lines.h"

/* Those of `set`, or of all for NULL, that the request wants. Fails if the file has changed. */
gboolean wl_list_events(const WlRequest *request, const WlEventSet *set, const WlLineFormat *format,
                        WlJob *job);
