/* A file that takes its name only once it is whole. */
#pragma once

#include "common/report.h"

typedef struct {
    char *path;
    char *partial; /* the name meanwhile; NULL for standard output, pipes and devices */
    WlFd fd;
    gboolean no_clobber; /* set before opening */
} WlOutput;

#define WL_OUTPUT_INIT ((WlOutput){.fd = -1})

/* "-" is standard output. */
gboolean wl_output_open(WlOutput *output, const char *path, GError **error);

/* A nameless scratch file, on the output's disk if it has one. */
WlFd wl_output_open_spool(const WlOutput *output, GError **error);

gboolean wl_output_commit(WlOutput *output, const WlReport *report, GError **error);

/* After a failure: leaves what was written, if anything, under the partial name, and says so. */
void wl_output_keep_partial(WlOutput *output, const WlReport *report);

/* Removes the file unless it was committed or kept. */
void wl_output_clear(WlOutput *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlOutput, wl_output_clear)
