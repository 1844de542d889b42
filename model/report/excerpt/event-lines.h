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
/* Fills in `line`, which is valid until the decoder's next use. Fails if the file has changed. */
gboolean wl_event_line_read(WlEventLine *line, const WlTrace *trace, WlDecoder *decoder,
                            WlEventRef ref);

/* Appends `before`, and then printable text as a JSON string. */
void wl_append_json_string(GString *out, const char *before, const char *text);
/* The members of an object. */
void wl_append_json_fields(GString *out, const WlEvent *event);
