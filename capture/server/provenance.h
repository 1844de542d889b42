/* What the file says of the recording itself: what it left out, whose threads are the recorder's,
 * and why it stopped. */
#pragma once

#include "server/recording.h"

/* Call it while the recorder's threads still run. */
void wl_provenance_note_start(const WlRecording *recording);
void wl_provenance_note_end(const WlRecording *recording);
