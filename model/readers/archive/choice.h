/* The error of an archive that holds several traces, which carries their list. */
#pragma once

#include <glib.h>

typedef struct {
    char *name; /* Within the archive. */
    const char *format;
    guint64 size;
} WlChoice;

typedef struct {
    char *archive;
    GArray *choices; /* WlChoice, by name. */
} WlChoices;

/* Sets `error`, keeping a reference to `choices`, and returns FALSE. */
gboolean wl_fail_with_choices(GError **error, const char *archive, GArray *choices);
/* NULL for any other error. */
const WlChoices *wl_error_choices(const GError *error);
