/* The time, tasks and CPUs to which a question is narrowed. */
#pragma once

#include "selection.h"

typedef struct {
    WlRange range;
    const WlSelection *tasks; /* NULL for all. */
    const GArray *cpus;       /* guint32; NULL or empty for all. */
    WlJob *job; /* May be NULL. Once it is cancelled, rows may be missing or incomplete. */
} WlScope;

/* For each id below `count`, whether it is in the set; all are if that is NULL or empty. */
guint8 *wl_scope_flags(const GArray *set, guint count);
/* NULL unless the scope names exactly one. */
const WlTask *wl_scope_only_task(const WlTrace *trace, const WlScope *scope);

/* A scope as flags by id. */
typedef struct {
    WlRange range;
    const WlSelection *tasks; /* NULL if the scope names none, and so takes in what has no task. */
    guint8 *cpus;
} WlSieve;

WlSieve wl_sieve_of(const WlTrace *trace, const WlScope *scope);
void wl_sieve_clear(WlSieve *sieve);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlSieve, wl_sieve_clear)

static inline gboolean wl_sieve_has_task(const WlSieve *sieve, guint32 task, WlTime time)
{
    return wl_selection_covers(sieve->tasks, task, time);
}

static inline gboolean wl_sieve_has_time(const WlSieve *sieve, WlTime time)
{
    return time >= sieve->range.from && time <= sieve->range.to;
}
