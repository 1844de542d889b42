#include "history.h"

#define PAUSE_US (G_USEC_PER_SEC * 3 / 4)

void wl_history_leave(WlHistory *history, WlRange view, gboolean glides)
{
    gint64 now = g_get_monotonic_time();
    gboolean continues = glides && history->last_glide && now - history->last_glide < PAUSE_US;
    history->last_glide = glides ? now : 0;
    if (continues)
        return;
    if (history->here == WL_HISTORY_LENGTH)
        memmove(history->views, history->views + 1, --history->here * sizeof view);
    history->views[history->here++] = view;
    history->end = history->here;
}

gboolean wl_history_can_step(const WlHistory *history, int direction)
{
    return direction < 0 ? history->here > 0 : history->here < history->end;
}

WlRange wl_history_step(WlHistory *history, WlRange view, int direction)
{
    if (!wl_history_can_step(history, direction))
        return view;
    WlRange *slot = &history->views[direction < 0 ? --history->here : history->here++];
    WlRange next = *slot;
    *slot = view;
    history->last_glide = 0;
    return next;
}
