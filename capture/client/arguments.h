/* The command lines of `wakeline record` and `wakeline check`. */
#pragma once

#include "common/setup.h"

/* `argv` starts with the subcommand. Presets and the bpftrace script are read here, so the set-up
 * names no file of this machine but the output and probed binaries. `command` is left empty if
 * there is none. Prints the help and exits on --help. */
gboolean wl_arguments_parse(char **argv, WlSetup *setup, GStrv *command, GError **error);
