/* One run of wakeline-record, with the user's rights. docs/recording.md lists its messages. */
#pragma once

#include <json-glib/json-glib.h>

typedef struct {
    /* Every message but the errors. */
    void (*message)(gpointer owner, const char *type, JsonObject *message);
    /* Standard error, in pieces of any size. May be NULL. */
    void (*output)(gpointer owner, const char *bytes, gsize size);
    /* `error` is NULL if none was reported. The slot is already clear. */
    void (*finished)(gpointer owner, const char *error);
} WlRecorderListener;

typedef struct WlRecorder WlRecorder;

/* Abandons what `slot` holds, and runs the recorder with `arguments` in its place. */
void wl_recorder_start(WlRecorder **slot, const char *const *arguments,
                       const WlRecorderListener *listener, gpointer owner);
/* Makes a recording stop and save. The listener hears the rest. */
void wl_recorder_stop(WlRecorder *recorder);
/* The same, but the listener gets no more messages. The owner must call this before it goes. */
void wl_recorder_abandon(WlRecorder **slot);

/* An absent or null member is "" or 0. */
const char *wl_message_text(JsonObject *message, const char *member);
gint64 wl_message_number(JsonObject *message, const char *member);
GStrv wl_message_list(JsonObject *message, const char *member);
/* The recorder's "cannot write x" as "Cannot write x.". */
char *wl_message_sentence(const char *text);
