/* All that the recorder tells its user: sentences on standard error, or JSON lines. */
#pragma once

#include "common/text.h"

#include <stdio.h>

typedef struct {
    gboolean json;
    FILE *out; /* for JSON lines and listings; standard error when the trace takes the output */
} WlReport;

/* Starts the object of a JSON line, for wl_report_send(). */
GString *wl_report_begin(const char *type);

/* Takes `object`. With --json it is printed, with the sentence as its "message"; otherwise the
 * sentence is, unless it is empty. */
void wl_report_send(const WlReport *report, GString *object, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

void wl_report_warning(const WlReport *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns the exit status that goes with the error. */
WlExit wl_report_error(const WlReport *report, const GError *error);

/* Prints one line of a listing, made safe for a terminal. */
void wl_report_line(const WlReport *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
