/* What the saved events refer to, so that the file carries those symbols and task names only. */
#pragma once

#include "common/report.h"
#include "server/formats.h"

typedef struct {
    guint64 n_events;
    GHashTable *addresses; /* a set of guint64 */
    GHashTable *tasks;     /* pid -> the name that it was last seen with, or NULL */
    gboolean has_switches; /* they give the names, so /proc need not be asked */
    int last_pid;
} WlUsage;

void wl_usage_init(WlUsage *usage);
void wl_usage_clear(WlUsage *usage);
void wl_usage_add_page(WlUsage *usage, WlFormats *formats, const void *page);

/* Moves all of `from` into `usage`. */
void wl_usage_merge(WlUsage *usage, WlUsage *from);

/* pid -> name, as the kernel remembers them. */
GHashTable *wl_usage_read_saved_names(const char *tracefs);

void wl_usage_save_symbols(const WlUsage *usage, WlDatWriter *writer, const WlReport *report);
void wl_usage_save_tasks(const WlUsage *usage, const char *tracefs, gboolean with_tgids,
                         WlDatWriter *writer);
