/* Chrome's Trace Event Format: a JSON list of events, alone or in an object with ftrace's text. */
#pragma once

#include "readers/common/builder.h"

/* Takes any JSON list of objects, and any object, since its events may come late. */
gboolean wl_chrome_recognise(const guint8 *head, gsize size);
/* Whether that JSON has the keys of a trace near its start. */
gboolean wl_chrome_has_events(const WlFile *file);
gboolean wl_chrome_read(WlBuilder *builder, GError **error);
/* Adds its events to the trace read so far, as a buffer called `name`. */
gboolean wl_chrome_read_overlay(WlBuilder *builder, const WlFile *file, const char *name,
                                GError **error);
