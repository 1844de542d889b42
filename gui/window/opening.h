/* Loading a trace off the main thread, and making the document that the command line asked for. */
#pragma once

#include "document.h"

typedef struct {
    char *path;
    GStrv tasks;  /* May be NULL. */
    GArray *cpus; /* guint32; may be NULL. */
    WlTime at;    /* Or WL_NO_TIME. */

    WlTrace *trace; /* After wl_opening_load(), one of these is set. */
    GError *error;
} WlOpening;

WlOpening *wl_opening_new(const char *path);
void wl_opening_free(WlOpening *opening);
/* For a thread. */
void wl_opening_load(WlOpening *opening, WlJob *job);
/* `complaint` is set if part of the request could not be met. */
WlDocument *wl_opening_make_document(const WlOpening *opening, char **complaint);
