/* All that the recorder tells its user: sentences on standard error, or JSON lines. */
#pragma once

#include "base/json.h"
#include "common/text.h"

/* What the reader of a pipe or a terminal has not taken yet. */
typedef struct {
    GString *text;
    gint64 n_dropped; /* lines */
} WlBacklog;

typedef struct {
    gboolean json;
    int out; /* for JSON lines and listings; standard error when the trace takes the output */
    /* A recording must go on, and end, whether or not anyone reads. Without this, output waits. */
    WlBacklog *backlog;
} WlReport;

WlReport wl_report_new(gboolean json, int out, gboolean may_wait);

/* Waits a little for the reader, and warns of what it has not taken. */
void wl_report_finish(WlReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlReport, wl_report_finish)

/* Writes as much of the backlog as is taken within this time. FALSE if the reader is gone. */
gboolean wl_report_flush(const WlReport *report, WlTime patience);

/* Starts the object of a JSON line, for one of the next two. */
WlJson *wl_report_begin(const char *type);

/* Takes `object`. With --json it is printed, with the sentence as its "message"; otherwise the
 * sentence is. */
void wl_report_send(const WlReport *report, WlJson *object, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Takes `object`, and prints it with --json. */
void wl_report_data(const WlReport *report, WlJson *object);

void wl_report_warning(const WlReport *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns the exit status that goes with the error. */
WlExit wl_report_error(const WlReport *report, const GError *error);

/* Prints one line of a listing, made safe for a terminal. */
void wl_report_line(const WlReport *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
