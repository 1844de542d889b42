/* Formats that Wakeline knows and does not read. */
#pragma once

#include <glib.h>

/* A sentence that names the format of the file that begins so and says what to do; or NULL. */
const char *wl_foreign_advice(const guint8 *head, gsize size);
