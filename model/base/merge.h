/* A heap for merging sorted sources by time. Of equal times, the lower source comes first. */
#pragma once

#include "base/units.h"

typedef struct {
    WlTime time;
    guint32 source;
} WlMergeHead;

/* `heads[0]` is the earliest while `count` is not zero. The caller provides the room. */
typedef struct {
    WlMergeHead *heads;
    guint32 count;
} WlMerge;

static inline gboolean wl_merge_precedes(WlMergeHead a, WlMergeHead b)
{
    return a.time < b.time || (a.time == b.time && a.source < b.source);
}

static inline void wl_merge_add(WlMerge *merge, guint32 source, WlTime time)
{
    WlMergeHead head = {time, source};
    guint32 at = merge->count++;
    for (; at > 0 && wl_merge_precedes(head, merge->heads[(at - 1) / 2]); at = (at - 1) / 2)
        merge->heads[at] = merge->heads[(at - 1) / 2];
    merge->heads[at] = head;
}

static inline void wl_merge_sink(WlMerge *merge, WlMergeHead head)
{
    guint32 at = 0;
    for (guint32 child = 1; child < merge->count; at = child, child = 2 * at + 1) {
        if (child + 1 < merge->count &&
            wl_merge_precedes(merge->heads[child + 1], merge->heads[child]))
            child++;
        if (!wl_merge_precedes(merge->heads[child], head))
            break;
        merge->heads[at] = merge->heads[child];
    }
    merge->heads[at] = head;
}

/* The earliest source has moved on to `time`. */
static inline void wl_merge_advance(WlMerge *merge, WlTime time)
{
    wl_merge_sink(merge, (WlMergeHead){time, merge->heads[0].source});
}

/* The earliest source has ended. */
static inline void wl_merge_drop(WlMerge *merge)
{
    wl_merge_sink(merge, merge->heads[--merge->count]);
}
