/*
 * The columns of the function_graph tracer, every one of which is optional:
 *
 *   384.905506 |  12 us |  1)  ping-1556  |  d..2 | + 15.986 us |    finish_task_switch();
 */
#pragma once

#include "readers/text/head.h"

typedef struct {
    WlLineHead head;
    guint n_columns;
    WlTime duration; /* WL_NO_TIME unless the line has one. */
    guint depth;
} WlGraphLine;

void wl_graph_parse_columns(const char *text, WlGraphLine *line);
/* Takes the last column, and the indentation, off the line's body. */
void wl_graph_parse_duration(WlGraphLine *line);
/* "ping-1556", ending at `end` but for blanks. */
gboolean wl_graph_parse_task(const char *start, const char *end, WlLineHead *head);
/* One past the name in "name() {" or "name [module](arguments);"; NULL for any other text. */
const char *wl_graph_end_of_name(const char *body);
/* Whether a brace follows the call. trace-cmd may put the caller, as a comment, before it. */
gboolean wl_graph_opens_call(const char *text);
/* Whether the text is a call or a return. */
gboolean wl_graph_recognise(const char *text);
