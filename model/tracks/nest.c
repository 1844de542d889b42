#include "tracks/nest.h"

#include "base/limits.h"

void wl_nest_clear(WlNest *nest)
{
    for (guint i = 0; i < nest->n_levels; i++)
        wl_steps_clear(&nest->levels[i]);
    g_free(nest->levels);
    *nest = (WlNest){0};
}

WlSteps *wl_nest_level(WlNest *nest, guint level)
{
    if (level >= nest->n_levels)
        nest->levels = g_renew(WlSteps, nest->levels, level + 1);
    while (level >= nest->n_levels)
        nest->levels[nest->n_levels++] = (WlSteps){0};
    return &nest->levels[level];
}

gboolean wl_nest_begin(WlNest *nest, WlTime time, WlName name)
{
    if (nest->depth++ >= WL_MAX_NESTING)
        return FALSE;
    wl_steps_append(wl_nest_level(nest, nest->depth - 1), time, wl_span_value(WL_SPAN_WHOLE, name));
    return TRUE;
}

void wl_span_end(WlSteps *track, WlTime time, WlSpanClass how)
{
    guint32 *open = &track->values[track->length - 1];
    *open = wl_span_value(how, wl_span_payload(*open));
    wl_steps_append(track, time, WL_SPAN_NONE);
}

const WlSteps *wl_nest_end(WlNest *nest, WlTime time, WlSpanClass how)
{
    if (nest->depth == 0 || --nest->depth >= WL_MAX_NESTING)
        return NULL;
    wl_span_end(&nest->levels[nest->depth], time, how);
    return &nest->levels[nest->depth];
}
