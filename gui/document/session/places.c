#include "session/places.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

static char *path_in_state(const char *name)
{
    return g_build_filename(g_get_user_state_dir(), "wakeline", name, NULL);
}

char *wl_place_of_last_session(void)
{
    return path_in_state("last" WL_SESSION_SUFFIX);
}

/* By what the trace holds, so that it may be moved, and a new recording starts clean. */
char *wl_place_of_trace(const WlTrace *trace)
{
    g_autofree char *name = g_strdup_printf("%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT
                                            "-%" G_GUINT64_FORMAT WL_SESSION_SUFFIX,
                                            trace->start, trace->end, trace->n_events);
    return path_in_state(name);
}

static WlSession *read_or_set_aside(const char *path, GPtrArray *remarks)
{
    g_autoptr(GError) error = NULL;
    WlSession *session =
        g_file_test(path, G_FILE_TEST_EXISTS) ? wl_session_read(path, &error) : NULL;
    if (!error)
        return session;
    g_autofree char *aside = g_strdup_printf("%s.%" G_GINT64_FORMAT, path, g_get_real_time());
    g_autofree char *shown = g_filename_display_name(aside);
    if (g_rename(path, aside) != 0)
        g_ptr_array_add(remarks, g_strdup(error->message));
    else
        g_ptr_array_add(
            remarks,
            g_strdup_printf(_("A saved view could not be read. It was kept as %s"), shown));
    return NULL;
}

WlSession *wl_place_read(const WlTrace *trace, GPtrArray *remarks)
{
    g_autofree char *path = wl_place_of_trace(trace), *last_path = wl_place_of_last_session();
    /* Were the last session damaged, it could never be saved again. */
    WlSession *last = read_or_set_aside(last_path, remarks);
    g_clear_pointer(&last, wl_session_free);
    return read_or_set_aside(path, remarks);
}
