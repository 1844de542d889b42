/* Putting slices in an order in which a reader of markers pairs them rightly. */
#pragma once

#include "readers/slices/slices.h"

/* A beginning, an end, or a slice that has no length. */
typedef struct {
    const WlSlice *slice;
    WlTime time;
    const char *arguments;
    gboolean is_end;
    guint32 cookie; /* Not 0 if the span does not nest in its thread's. */
} WlSliceEdge;

/* Returns whether to go on. */
typedef gboolean (*WlSliceEdgeFunc)(const WlSliceEdge *edge, gpointer data);

/*
 * Sorts the WlSlices, and gives their edges in time order. An end without a beginning, and a
 * beginning whose end may have been lost, become instants.
 */
void wl_slices_nest(WlArray *slices, WlSliceEdgeFunc take, gpointer data);
