/* An event as a line of text, CSV or JSON. Written by hand, as there may be 100 million. */
#pragma once

#include "events/decoder.h"

typedef struct {
    WlEvent event;
    const char *task, *buffer, *text;
} WlEventLine;

typedef struct {
    const char *name, *header, *separator, *footer;
    void (*append)(GString *out, const WlEventLine *line);
} WlLineFormat;

const WlLineFormat *wl_line_format_find(const char *name);
