/* The catches that are kept so far, newest first, each with its explanation in one line. */
#pragma once

#include <adwaita.h>
#include <json-glib/json-glib.h>

#define WL_TYPE_CATCH_LIST (wl_catch_list_get_type())
G_DECLARE_FINAL_TYPE(WlCatchList, wl_catch_list, WL, CATCH_LIST, AdwBin)

void wl_catch_list_clear(WlCatchList *self);
/* Takes the recorder's `caught` message. */
void wl_catch_list_add(WlCatchList *self, JsonObject *message);
guint wl_catch_list_count(WlCatchList *self);
