/* Errors, and the small conversions that every part of the recorder needs. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

#include <glib/gi18n.h>
#include <sched.h>
#include <unistd.h>

typedef enum {
    WL_EXIT_DONE,
    WL_EXIT_FAILED,
    WL_EXIT_USAGE,
} WlExit;

/* These set `error` and return FALSE. Wrong usage has an exit status of its own. The last one
 * appends the text for the current errno. */
#define wl_fail_run(error, ...) wl_fail(error, WL_ERROR_UNSUPPORTED, __VA_ARGS__)
#define wl_fail_usage(error, ...) wl_fail(error, WL_ERROR_INVALID, __VA_ARGS__)
gboolean wl_fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A descriptor for g_auto(); -1 when there is none. */
typedef int WlFd;
static inline void wl_close(WlFd *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlFd, wl_close)

/* " Did you mean a, b?" from those of `names` that are nearest to `typed`, or "". */
char *wl_suggest(const char *typed, const char *const *names);

/* The non-empty parts of `text` between any of `separators`. */
GStrv wl_split(const char *text, const char *separators);

/* In place; returns `names`. */
GStrv wl_sort(GStrv names);

/* "0-3,6" */
char *wl_format_cpus(const cpu_set_t *cpus);

gint64 wl_now_ns(void);
