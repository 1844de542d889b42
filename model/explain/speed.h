/* How fast the CPUs were on which a task ran. */
#pragma once

#include "explain/judge.h"

/* Says that the main part ran on a little core or at a low frequency, if it did. */
gboolean wl_say_speed(WlWords *words, const WlExplanation *found);
