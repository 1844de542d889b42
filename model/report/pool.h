/* The problems of several traces, which are read one at a time. */
#pragma once

#include "report/problem-words.h"

typedef struct {
    WlRange range;
    GStrv tasks; /* Names or thread ids; NULL for all. */
    WlTime deadline;
    WlPortrayFunc extra; /* May be NULL. */
} WlPoolOptions;

/* Whether it is a folder of trace files, rather than one trace in a folder, as LTTng writes. */
gboolean wl_is_folder_of_traces(const char *path);
/*
 * A folder of traces among `paths` stands for its files. What cannot be read is left out with a
 * warning, and counted in `n_unread` if `paths` names it. Fails if nothing is left.
 */
WlProblems *wl_pool_problems(const char *const *paths, const WlPoolOptions *options,
                             guint *n_unread, WlJob *job, GError **error);
