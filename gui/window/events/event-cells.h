/* The columns of the event list, and an event's text for each. */
#pragma once

#include "events/decoder.h"
#include "filter/listing.h"

typedef enum {
    WL_COLUMN_ROW,
    WL_COLUMN_TIME,
    WL_COLUMN_CPU,
    WL_COLUMN_TASK,
    WL_COLUMN_PID,
    WL_COLUMN_FLAGS,
    WL_COLUMN_EVENT,
    WL_COLUMN_TEXT,
    WL_COLUMN_TRACE, /* Shown only while there are several. */
    WL_N_COLUMNS,
} WlEventColumn;

const char *wl_event_column_title(WlEventColumn column);
gboolean wl_event_column_is_number(WlEventColumn column);
/* Text as wide as the column should be. */
char *wl_event_column_sample(WlEventColumn column, const WlListingPart *part, guint64 n_rows);
/* One line for each column. */
GStrv wl_event_cells(const WlListingPart *part, WlDecoder *decoder, WlEventRef ref, guint64 row);
