/* A trace in an archive is named as if that were a folder: "logs.zip/run-1/trace.dat". */
#pragma once

#include <glib.h>

/* The archive that `path` leads into, or else `path` itself. */
char *wl_path_on_disk(const char *path);
/* g_file_test() of that. */
gboolean wl_path_test(const char *path, GFileTest test);
