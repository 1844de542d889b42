/* Records on another machine: its recorder writes the trace to ssh's standard output, reports on
 * standard error, and stops when standard input closes. */
#pragma once

#include "common/report.h"
#include "common/setup.h"

WlExit wl_remote_record(const WlSetup *setup, GStrv command, const WlReport *report);
