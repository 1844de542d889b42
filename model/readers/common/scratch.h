/* A private folder that goes away with its owner, even one that is killed. */
#pragma once

#include <glib.h>

typedef struct {
    char *path;
    GPid sweeper;
    int pipe;
} WlScratchFolder;

WlScratchFolder *wl_scratch_folder_new(GError **error);
void wl_scratch_folder_free(WlScratchFolder *folder);
