/* The kernel's tracers, their function lists and the global settings that they depend on. */
#pragma once

#include "server/session.h"

/* Refuses a tracer that this kernel lacks, or whose settings someone else depends on. */
gboolean wl_tracer_check(const WlSession *session, GError **error);
gboolean wl_tracer_enable(WlSession *session, GError **error);

/* Both take NULL for no tracer. */
gboolean wl_tracer_follows_functions(const char *name);
gboolean wl_tracer_keeps_worst_case(const char *name);

/* All that the kernel has or could have, with the remedy for those it lacks. */
void wl_tracers_list(const char *tracefs, const WlReport *report);
