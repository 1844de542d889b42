/* Errors, and the small conversions that every part of the recorder needs. */
#pragma once

#include "base/text.h"
#include "base/units.h"

#include <glib/gi18n.h>
#include <sched.h>
#include <unistd.h>

#define WL_CAPTURE_ERROR (g_quark_from_static_string("wl-capture-error"))

/* The program's exit statuses, and the codes of WL_CAPTURE_ERROR. */
typedef enum {
    WL_EXIT_DONE,
    WL_EXIT_FAILED,
    WL_EXIT_USAGE,
} WlExit;

/* These set `error` and return FALSE. The last one appends the text for the current errno. */
gboolean wl_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean wl_fail_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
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

/* Appends `"key":"value"` or `"key":number` to an open JSON object, or with no key the bare value
 * to an open array, with a comma where one is due. A NULL value is null. */
void wl_json_append_string(GString *json, const char *key, const char *value);
void wl_json_append_raw(GString *json, const char *key, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void wl_json_append_number(GString *json, const char *key, gint64 value);

/* " Did you mean a, b?" from those of `names` that are nearest to `typed`, or "". */
char *wl_suggest(const char *typed, const char *const *names);

/* The non-empty parts of `text` between any of `separators`. */
GStrv wl_split(const char *text, const char *separators);

/* In place; returns `names`. */
GStrv wl_sort(GStrv names);

/* "0-3,6" */
char *wl_format_cpus(const cpu_set_t *cpus);

gint64 wl_now_ns(void);
