/* The one way by which a name from a trace gets into a sentence or a figure, so it can be replaced.
 */
#pragma once

#include <glib.h>

typedef enum {
    WL_NAME_TASK,
    WL_NAME_MARKER,
    WL_NAME_COUNTER,
    WL_NAME_FILE,
    WL_NAME_CGROUP,
    WL_NAME_TEXT, /* Free text, from a trace or the user, in which any of these may occur. */
    WL_N_NAME_KINDS,
} WlNameKind;

typedef struct WlNamer WlNamer;
struct WlNamer {
    /* The result lasts as long as the namer and `real` both do. */
    const char *(*rename)(WlNamer *self, WlNameKind kind, const char *real);
};

/* With no namer, the real name. */
static inline const char *wl_shown_name(WlNamer *namer, WlNameKind kind, const char *real)
{
    return namer ? namer->rename(namer, kind, real) : real;
}
