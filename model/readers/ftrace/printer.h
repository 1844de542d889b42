/* The text of ftrace records, by libtraceevent, with raw fields where that is not safe. */
#pragma once

#include "readers/ftrace/formats.h"

/* One for each thread. */
typedef struct WlFtracePrinter WlFtracePrinter;

WlFtracePrinter *wl_ftrace_printer_new(const WlFtrace *ftrace, WlSymbols *symbols);
void wl_ftrace_printer_free(WlFtracePrinter *printer);
void wl_ftrace_print(WlFtracePrinter *printer, const WlEvent *event, GString *text);

/*
 * Call once all events are added. libtraceevent crashes on some damaged formats, so a helper
 * program tries each one in use, and only those that it survives become printable.
 */
void wl_ftrace_vet(WlFtrace *ftrace, WlBuilder *builder);
