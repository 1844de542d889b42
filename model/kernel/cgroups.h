/* The cgroups of tasks and their limits, as the recorder noted them. */
#pragma once

#include "trace.h"

/* "/app/web", or NULL if it is not known. */
const char *wl_task_cgroup(const WlTrace *trace, const WlTask *task);
const char *wl_task_memory_cgroup(const WlTrace *trace, const WlTask *task);
/* -1 if it is not known, or there is no limit. */
gint64 wl_cgroup_number(const WlTrace *trace, const char *cgroup, const char *key);
/* Cuts the path down to its parent's. Fails at the root. */
gboolean wl_cgroup_go_up(char *cgroup);
/* Whether `inner`, which may be NULL, is `cgroup` or lies beneath it. */
gboolean wl_cgroup_holds(const char *cgroup, const char *inner);

/* The setting of a task, unless its thread id went to another before the recorder looked. */
const char *wl_task_setting(const WlTrace *trace, const WlTask *task, const char *key);
