#pragma once

#include "explain/words.h"

/* A sentence on the futex or kernel lock on which the task fell asleep at `step`, or NULL. */
const char *wl_phrase_sleep_site(WlWords *words, const WlTask *task, guint32 step);
