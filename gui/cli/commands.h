/* The subcommands, one file each. `argv[0]` is the subcommand's name. */
#pragma once

#include "command.h"

WlExit wl_info_command(char **argv);
WlExit wl_events_command(char **argv);
WlExit wl_latency_command(char **argv);
WlExit wl_problems_command(char **argv);
WlExit wl_incidents_command(char **argv);
WlExit wl_explain_command(char **argv);
WlExit wl_stats_command(char **argv);
WlExit wl_compare_command(char **argv);
WlExit wl_export_command(char **argv);
WlExit wl_cut_command(char **argv);
WlExit wl_query_command(char **argv);
