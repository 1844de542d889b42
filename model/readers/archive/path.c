#include "readers/archive/path.h"

#include <string.h>

char *wl_path_on_disk(const char *path)
{
    g_autofree char *start = g_strdup(path);
    for (char *slash; !g_file_test(start, G_FILE_TEST_EXISTS) && (slash = strrchr(start, '/'));)
        *slash = '\0';
    return g_strdup(g_file_test(start, G_FILE_TEST_IS_REGULAR) ? start : path);
}

gboolean wl_path_test(const char *path, GFileTest test)
{
    g_autofree char *on_disk = wl_path_on_disk(path);
    return g_file_test(on_disk, test);
}
