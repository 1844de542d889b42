/* The side that has the rights to trace. It opens no path that the user names: files come as
 * descriptors. */
#pragma once

#include "common/channel.h"
#include "common/report.h"
#include "common/setup.h"

typedef struct {
    WlSetup *setup;
    WlReport report;
    GArray *binaries; /* the WlMessage of each uprobe */
    int channel;
    WlFd output, scratch, signals;
} WlRequest;

/* Serves one request. */
WlExit wl_server_run(int channel);

/* The client's next message; or WL_MESSAGE_END at a signal, so that a client that has stalled
 * cannot make a root process unstoppable. */
WlMessage wl_request_receive(const WlRequest *request);

/* Whether a signal or the client asks to stop, after waiting up to `timeout_ms` for that. */
gboolean wl_request_is_cancelled(const WlRequest *request, int timeout_ms);

/* What a request can be. */
gboolean wl_record(const WlRequest *request, GError **error);
gboolean wl_extract(const WlRequest *request, GError **error);
gboolean wl_check(const WlRequest *request, GError **error);
gboolean wl_list(const WlRequest *request, GError **error);
gboolean wl_measure_overhead(const WlRequest *request, GError **error);
