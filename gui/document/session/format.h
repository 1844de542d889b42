/* What the readers and the writer of session files share. */
#pragma once

#include "session/json-input.h"
#include "session/session.h"

#define WL_SESSION_FORMAT "wakeline-session"
#define WL_SESSION_VERSION 1
#define WL_SESSION_MAX_FILTERS 1000

/* The first that exists of: `relative` to the folder, `absolute`, and its name in the folder. */
char *wl_session_locate(const char *folder, const char *relative, const char *absolute);
/* Fills in `session` from one of KernelShark's. */
void wl_session_import(WlJsonInput *input, JsonObject *root, const char *folder,
                       WlSession *session);
/* The time of a row of KernelShark's list of events; WL_NO_TIME if that cannot be told. */
WlTime wl_time_of_imported_row(const WlScene *scene, guint64 row);
/* Whether the file is a session in our own format that can be read. */
gboolean wl_session_is_sound(const char *path);
