/*
 * Keeps a window moving while the data of a row is read from a large trace.
 *
 * Inside a main loop, such data is made on a thread, one piece at a time and only for rows that are
 * drawn. Anywhere else, as for a figure, the caller just goes ahead and waits.
 */
#pragma once

#include "frame.h"

/* The height of a row until its data is there. */
#define WL_PENDING_HEIGHT 24.0

typedef struct {
    /* Calls whatever derives the data. */
    void (*make)(const WlTrace *trace, guint kind, guint32 id);
    guint kind;
    guint32 id;
    guint64 n_events; /* That it has to read. */
} WlRowData;

/* Whether it can be asked for without a long wait. */
gboolean wl_row_data_is_ready(const WlTrace *trace, WlRowData data);
/* Likewise; if not, has it made, and says so in `box`. */
gboolean wl_row_data_await(const WlFrame *frame, WlRowData data, WlBox box);

/* `ready` is called in the main loop after each piece, for as long as the GObject `owner` lives. */
void wl_row_data_listen(const WlTrace *trace, void (*ready)(gpointer owner), gpointer owner);
