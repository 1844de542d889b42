/* The kernel's tracing files: where they are, and what they say. Nothing here mounts anything. */
#pragma once

#include "common/text.h"
#include "store/settings.h"

typedef enum {
    WL_WRITE_REPLACE,
    WL_WRITE_APPEND, /* for lists, which truncation would empty */
} WlWriteMode;

/* Where tracefs is mounted; or NULL, with the remedy. */
char *wl_kernel_find_tracefs(GError **error);

/* The same, but it also fails if this process may not trace. */
char *wl_kernel_open_tracefs(GError **error);
gboolean wl_kernel_may_trace(void);

/* "none", "integrity" or "confidentiality"; NULL if securityfs does not say. */
char *wl_kernel_get_lockdown(void);

/* Never NULL: a file that cannot be read is empty. */
char *wl_kernel_read(const char *dir, const char *file);
char *wl_kernel_read_value(const char *dir, const char *file);  /* without outer white space */
GStrv wl_kernel_read_lines(const char *dir, const char *file);  /* without comments */
char *wl_kernel_read_choice(const char *dir, const char *file); /* the word in brackets */
gboolean wl_kernel_has(const char *dir, const char *file);

/* A one-value file, and its key in the trace's settings. */
typedef struct {
    const char *key, *file;
    gint64 unit; /* if not 0, a number is multiplied by it, and a negative one becomes "max" */
} WlKernelValue;

/* Copies those that `dir` has. `values` ends with a NULL key. */
void wl_kernel_note(WlSettings *settings, WlAbout about, const char *name, const char *dir,
                    const WlKernelValue *values);
void wl_kernel_note_value(WlSettings *settings, WlAbout about, const char *name,
                          const WlKernelValue *value, const char *text);

/* Fails with errno set. */
gboolean wl_kernel_write(const char *dir, const char *file, const char *text, WlWriteMode mode);

/* Like wl_kernel_write(), with the kernel's explanation from error_log as the error. The log is
 * left empty if it was found so. */
gboolean wl_kernel_submit(const char *dir, const char *file, const char *text, WlWriteMode mode,
                          GError **error);

/* Sorted. */
GStrv wl_kernel_list_dir(const char *dir, const char *subdir);

/* One more than the highest CPU that has a buffer. */
guint wl_kernel_count_cpus(const char *buffer_dir);

gboolean wl_kernel_is_online(guint cpu);
gboolean wl_kernel_has_traced(const char *buffer_dir, guint cpu);

/* Then the thread ids that this process sees are not those that the kernel traces. */
gboolean wl_kernel_in_pid_namespace(void);

/* A file of /proc on a thread of the trace. Empty in such a namespace, where the id is another's.
 */
char *wl_kernel_read_task(int pid, const char *file);

typedef struct {
    guint64 entries;     /* waiting to be read */
    guint64 overwritten; /* by newer events */
    guint64 dropped;     /* never stored */
} WlBufferStats;

/* Adds one CPU's figures to `stats`. */
void wl_kernel_add_stats(const char *buffer_dir, guint cpu, WlBufferStats *stats);
WlBufferStats wl_kernel_get_stats(const char *buffer_dir);

/* Why the top-level buffer must be left alone, or NULL if no one uses it. */
char *wl_kernel_describe_top_level_use(const char *tracefs);

/* Names a buffer that runs one of `tracers`, or returns NULL. */
char *wl_kernel_find_tracer_user(const char *tracefs, const char *const *tracers);

/* The functions that ftrace can trace, without their modules. */
GStrv wl_kernel_list_functions(const char *tracefs);
