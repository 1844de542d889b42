/* What each of Wakeline's programs does first, and how they find each other. */
#pragma once

#include <glib.h>

void wl_program_init(void);
/* The path of one of our programs, which are installed side by side. */
char *wl_program_path(const char *name);
/* A path under the installation's share/; in a build tree, its last part under data/. */
char *wl_program_data_path(const char *relative);
