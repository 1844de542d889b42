#include "session/places.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "base/error.h"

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
    /* A damaged file is never replaced by saving, so set the last session's aside too. */
    WlSession *last = read_or_set_aside(last_path, remarks);
    g_clear_pointer(&last, wl_session_free);
    return read_or_set_aside(path, remarks);
}

static GArray *merge_notes(const GArray *saved, const GArray *known, const GArray *own)
{
    GArray *merged = wl_notes_copy(NULL);
    for (guint i = 0; i < saved->len; i++) {
        const WlNote *note = &g_array_index(saved, WlNote, i);
        if (wl_notes_have(own, note) || !wl_notes_have(known, note))
            wl_notes_add(merged, note->range, note->text);
    }
    for (guint i = 0; i < own->len; i++) {
        const WlNote *note = &g_array_index(own, WlNote, i);
        if (!wl_notes_have(known, note) && !wl_notes_have(saved, note))
            wl_notes_add(merged, note->range, note->text);
    }
    return merged;
}

static gboolean write_merged(const WlSession *session, const char *place, const GArray *known,
                             GError **error)
{
    g_autoptr(WlSession) saved = wl_session_read(place, NULL);
    /* A missing file does not mean that another window removed the notes. */
    g_autoptr(GArray) notes = merge_notes(saved ? saved->notes : known, known, session->notes);
    if (notes->len > WL_SESSION_MAX_NOTES)
        return wl_fail(error, WL_ERROR_LIMIT, _("This trace cannot have more notes"));
    WlSession merged = *session;
    merged.notes = notes;
    return wl_session_write(&merged, place, error);
}

gboolean wl_place_write(const WlSession *session, const char *place, const GArray *known,
                        GError **error)
{
    g_autofree char *last = wl_place_of_last_session(), *folder = g_path_get_dirname(last);
    g_mkdir_with_parents(folder, 0700);
    /* So that no other window saves between the reading and the writing. */
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    gboolean saved = !place || write_merged(session, place, known, error);
    if (saved)
        wl_session_write(session, last, NULL);
    if (lock >= 0)
        g_close(lock, NULL);
    return saved;
}
