/* The side that runs as the user: it opens the files, starts the server and runs the command. */
#pragma once

#include "common/report.h"
#include "common/setup.h"

WlExit wl_client_record(const WlSetup *setup, GStrv command, const WlReport *report);
WlExit wl_client_check(const WlSetup *setup, const WlReport *report);
