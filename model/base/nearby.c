#include "base/nearby.h"

_Thread_local guint32 wl_guesses[1 << WL_GUESS_BITS];
