/* What the file says of the recording itself: what it left out, whose threads are the recorder's,
 * and why it stopped. */
#pragma once

#include "server/recording.h"

/* For threads that end before the rest is noted. */
void wl_provenance_note_threads(const WlRecording *recording);
void wl_provenance_note_rest(const WlRecording *recording);
