/*
 * Shares the reading of streams among threads. One with more than a thread's share is cut into
 * pieces, which are read side by side and then joined. A piece whose start depends on what came
 * before it is read again, so the result is that of one thread.
 */
#pragma once

#include "readers/dat/pages.h"

/* WlDatPiece, the largest first, so that the threads end together. Walk each of them. */
GArray *wl_dat_cut_streams(WlDatStream *streams, guint n_streams, WlRange kept);
/* Leaves all events in their streams' intakes. */
void wl_dat_join_pieces(GArray *pieces, const WlPageContext *context);
