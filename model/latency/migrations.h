#pragma once

#include "task.h"

typedef struct {
    WlTime time; /* Of sched_migrate_task, or else of the first sign of it on the new CPU. */
    int from_cpu, to_cpu;
} WlMigration;

/* The first `limit` moves in the range, as WlMigration. */
GArray *wl_task_migrations(const WlTask *task, WlRange range, guint limit);
guint32 wl_task_count_migrations(const WlTask *task, WlRange range);
