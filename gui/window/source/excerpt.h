/* The lines around one line of a source file whose path comes from a trace, and so from anyone. */
#pragma once

#include <glib.h>

typedef struct {
    char *problem;   /* Why there is no text, as a sentence; or NULL. */
    GString *text;   /* Valid UTF-8, with one line for each of the file's. */
    int first, last; /* The numbers of those lines, from 1. */
    int n_lines;     /* In the whole file. */
    gint64 modified; /* Seconds since 1970. */
} WlSourceExcerpt;

/* Opens only a regular file of a bounded size. A slow disk may still block it. */
WlSourceExcerpt *wl_source_excerpt_read(const char *path, int line);
void wl_source_excerpt_free(WlSourceExcerpt *self);
