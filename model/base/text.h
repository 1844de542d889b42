/* Writing text, and making that of a trace or a user safe to show. */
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

/* For output of many million lines, where printf and g_string_append_len() would take most time. */
static inline void wl_append_bytes(GString *out, const char *bytes, gsize size)
{
    if (G_UNLIKELY(out->len + size >= out->allocated_len)) {
        g_string_append_len(out, bytes, (gssize)size);
        return;
    }
    memcpy(out->str + out->len, bytes, size);
    out->str[out->len += size] = '\0';
}

void wl_append_number(GString *out, gint64 value);
/* Filled up to `width`, at most 20, on the left. */
void wl_append_padded(GString *out, guint64 value, guint width, char padding);
void wl_append_hexadecimal(GString *out, guint64 value, guint width);
