/* An event as a line of text, CSV or JSON. */
#pragma once

#include "base/json.h"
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

/* As an object. */
void wl_json_event_fields(WlJson *json, const char *key, const WlEvent *event);
