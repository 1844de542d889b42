/* A file that takes its name only once it is whole, and that never costs the user another. */
#pragma once

#include "common/report.h"
#include "common/setup.h"

typedef struct {
    const WlSetup *setup;
    const char *signature; /* what an earlier file of this kind holds near its start */
    gboolean is_trace;     /* cannot be made again, so an earlier one is kept */
    char *path;
    char *partial;         /* the name meanwhile; NULL for standard output, pipes and devices */
    gboolean is_elsewhere; /* `partial` is in the temporary folder, for lack of room */
    WlFd fd;
} WlOutput;

#define WL_OUTPUT_INIT ((WlOutput){.fd = -1})

/* The file of -o, where "-" is standard output. */
gboolean wl_output_open_trace(WlOutput *output, const WlSetup *setup, const WlReport *report,
                              GError **error);
gboolean wl_output_open_text(WlOutput *output, const WlSetup *setup, const char *path,
                             const char *signature, GError **error);

/* A nameless file, on the output's disk if it has one. */
WlFd wl_output_open_scratch(const WlOutput *output, GError **error);

gboolean wl_output_commit(WlOutput *output, const WlReport *report, GError **error);

/* After a failure: leaves what was written, if anything, under the partial name, and says so. */
void wl_output_keep_partial(WlOutput *output, const WlReport *report);

/* These two are private, and under sudo the caller's. They fail with errno set. */
WlFd wl_output_create(char *template);
gboolean wl_output_make_folder(const char *path);
/* Fails with EEXIST if the name is taken. */
gboolean wl_output_rename_to_free(const char *from, const char *to);

/* Removes the file unless it was committed or kept. */
void wl_output_clear(WlOutput *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlOutput, wl_output_clear)
