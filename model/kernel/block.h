/* Block I/O requests from issue to completion, from the block events or the blk tracer. */
#pragma once

#include "kernel/pass.h"

typedef struct {
    WlTime start, end;
    guint64 sector, bytes;
    guint32 task; /* Who queued it, else who issued it; or WL_NO_TASK. */
    int cpu, error;
    char operation; /* R, W, F for a flush, D for a discard, or N. */
} WlBlockRequest;

typedef struct {
    guint32 number;     /* The kernel's: major << 20 | minor. */
    WlArray *requests;  /* WlBlockRequest: those seen whole, by start. */
    WlSeries latencies; /* One for each request. */
    WlSeries depth;     /* How many had been issued and not completed. */
    WlNest lanes;       /* The requests, each on the first level that was free. */
} WlBlockDevice;

guint64 wl_block_events(const WlTrace *trace);
/* WlBlockDevice, by number. Made at the first call. */
const GPtrArray *wl_block_devices(const WlTrace *trace);
const WlBlockDevice *wl_block_device(const WlTrace *trace, guint32 number);
/* Their numbers, as guint32. In a large trace it goes by a sample of the events. */
const GArray *wl_block_device_numbers(const WlTrace *trace);

/* "8,0" */
WlLabel wl_block_device_name(guint32 number);
/* "write", translated. */
const char *wl_block_operation_label(char operation);
