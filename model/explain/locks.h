/* What the judges of locks share. */
#pragma once

#include "explain/sleeping.h"

/* `lock` is a phrase such as "a lock". */
const char *wl_tell_lock(WlWords *words, const WlExplanation *found, const char *lock);
