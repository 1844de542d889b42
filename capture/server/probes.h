/* Creates kprobes and uprobes, and counts their hits. */
#pragma once

#include "server/session.h"

typedef struct {
    guint64 hits, misses;
} WlProbeCount;

gboolean wl_probes_create(WlSession *session, const GArray *binaries, GError **error);

/* The kernel's counts so far, one for each of session->probes. */
WlProbeCount *wl_probes_count(const WlSession *session);

void wl_probes_report(const WlSession *session, const WlProbeCount *at_start,
                      const WlProbeCount *at_end);
