/* Making text from a trace or a user safe to show. */
#pragma once

#include <glib.h>

typedef enum {
    WL_TEXT_ONE_LINE,
    WL_TEXT_KEEP_LINES, /* Newlines and tabs pass. */
} WlTextMode;

/* Appends `text` as valid UTF-8, with \xNN for stray bytes and for control characters. */
void wl_append_printable(GString *out, const char *text, gsize length, WlTextMode mode);
char *wl_printable(const char *text);
/* Quoted where need be, and with an apostrophe before what a spreadsheet would run as a formula. */
void wl_append_csv_cell(GString *out, const char *text);
