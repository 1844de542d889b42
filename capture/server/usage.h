/* What the saved events refer to, so that the file carries those symbols and task names only. */
#pragma once

#include "common/report.h"
#include "server/formats.h"

/* Fields that hold heap addresses can be as many as the events. At this many, every symbol is
 * kept instead. */
#define WL_MAX_ADDRESSES 200000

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

/* The names of running tasks, kept until they are cleared. */
typedef struct {
    const char *tracefs;
    GHashTable *by_pid;
} WlLiveNames;

const char *wl_live_names_get(WlLiveNames *names, int pid);
void wl_live_names_clear(WlLiveNames *names);

void wl_usage_save_tasks(const WlUsage *usage, const char *tracefs, gboolean with_tgids,
                         WlDatWriter *writer);
/* Only the names that the events themselves give. */
void wl_usage_save_switched_tasks(const WlUsage *usage, WlDatWriter *writer);
