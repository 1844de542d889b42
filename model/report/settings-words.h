#pragma once

#include "store/settings.h"

/* The pairs of one thing's settings, as "cpu quota 40 ms, cpu period 200 ms". */
char *wl_tell_settings(const char *const *pairs);
