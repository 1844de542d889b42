/* The choice of a tracer. All are on offer, since only root may ask which the kernel has. */
#pragma once

#include <adwaita.h>
#include <json-glib/json-glib.h>

void wl_tracer_row_set_up(AdwComboRow *row);
/* "" for none. */
const char *wl_tracer_row_name(AdwComboRow *row);
/* Takes note of one of the recorder's `tracer` messages. */
void wl_tracer_row_learn(AdwComboRow *row, JsonObject *message);
