#include "kernel/scope.h"

guint8 *wl_scope_flags(const GArray *set, guint count)
{
    guint8 *flags = g_new0(guint8, count + 1);
    if (!set || set->len == 0)
        return memset(flags, TRUE, count);
    for (guint i = 0; i < set->len; i++)
        flags[MIN(g_array_index(set, guint32, i), count)] = TRUE;
    return flags;
}

const WlTask *wl_scope_only_task(const WlTrace *trace, const WlScope *scope)
{
    if (!scope->tasks || scope->tasks->ids->len != 1)
        return NULL;
    return wl_trace_task(trace, g_array_index(scope->tasks->ids, guint32, 0));
}

WlSieve wl_sieve_of(const WlTrace *trace, const WlScope *scope)
{
    return (WlSieve){scope->range, scope->tasks, wl_scope_flags(scope->cpus, trace->n_cpus)};
}

void wl_sieve_clear(WlSieve *sieve)
{

    g_free(sieve->cpus);
}
