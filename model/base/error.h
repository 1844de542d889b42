#pragma once

#include <glib.h>

#define WL_ERROR (wl_error_quark())

typedef enum {
    WL_ERROR_NOT_A_TRACE,
    WL_ERROR_UNSUPPORTED,
    WL_ERROR_DAMAGED,
    WL_ERROR_LIMIT,
    WL_ERROR_NO_MEMORY,
    WL_ERROR_NOT_FOUND,
    WL_ERROR_INVALID,
} WlError;

GQuark wl_error_quark(void);

/* Sets `error` and returns FALSE. */
gboolean wl_fail(GError **error, WlError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Likewise, with what errno says. */
gboolean wl_fail_with_errno(GError **error);
