/* The window's command line, which takes KernelShark's options too. */
#pragma once

#include "shell/opening.h"

/* A WlOpening for each window; none for an empty one. */
GPtrArray *wl_arguments_parse(char **argv, GError **error);
