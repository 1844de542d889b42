/* What a page's figures are about, copied from the document for a thread to work on. */
#pragma once

#include "document.h"

typedef struct {
    WlTrace *trace;
    WlRange range; /* The selection, or else all time. */
    WlLatencyKind kind;
    GArray *chosen; /* guint32: the tasks that have rows. */
} WlQuery;

void wl_query_init(WlQuery *query, WlDocument *document);
void wl_query_clear(WlQuery *query);
/* The selection, or else all time. */
WlRange wl_scope_range(const WlScene *scene);
/* "Whole trace" or "Selection, 12.3 ms" */
char *wl_scope_label(const WlTrace *trace, WlRange range);
