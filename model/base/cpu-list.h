#pragma once

#include <glib.h>

/* Adds the CPUs of a list such as "1,4-7" to `cpus`, as guint32, each once and in order. */
gboolean wl_parse_cpu_list(const char *text, GArray *cpus);
/* "0-3,6", from a flag for each CPU. */
char *wl_format_cpu_list(const guint8 *listed, guint count);
