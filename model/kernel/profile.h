/* The samples of one running task. */
#pragma once

#include "kernel/scan.h"

/* Up to `most` WlEventRefs, evenly spread over the task's samples in the range. */
GArray *wl_pick_samples(const WlTrace *trace, const WlTask *task, WlRange range, guint most);
/* Whether most of them have a frame with one of `fragments` at a word's start, which end with NULL.
 */
gboolean wl_samples_are_in(const WlTrace *trace, WlPass *pass, const WlTask *task, WlRange range,
                           gboolean in_user_code, const char *const *fragments);
