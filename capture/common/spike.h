/* What passed the limit, and how a catch of it travels from the recorder to the user's folder. */
#pragma once

#include "base/json.h"
#include "common/setup.h"

#define WL_TASK_NAME_SIZE 16

/* A wait, a cycle or a span; or a marker, which has no duration. */
typedef struct {
    guint64 start_ns, duration_ns;
    int pid;
    char name[WL_TASK_NAME_SIZE + 1];
} WlMeasured;

/* "audio (312) waited 2.10 ms after its wake-up" */
char *wl_measured_tell(const WlMeasured *measured, const WlSetup *setup);
void wl_measured_add_to_json(const WlMeasured *measured, WlJson *json);

/* With --catch the recorder's output is a stream: such a note as one line, then that trace, and
 * so on. It is the same through a pipe and through ssh. */
typedef struct {
    guint64 size;
    gint64 date_us; /* when the worst spike began */
    guint64 n_spikes;
    WlMeasured worst;
} WlCatchNote;

#define WL_LONGEST_CATCH_NOTE 256

char *wl_catch_note_format(const WlCatchNote *note);
/* `line` may come from another machine. */
gboolean wl_catch_note_parse(const char *line, WlCatchNote *note);
