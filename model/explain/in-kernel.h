/* What the judges share who blame a task for not giving way while it was in the kernel. */
#pragma once

#include "explain/judge.h"

/* Gives the piece to the segment's occupant. */
void wl_piece_set_occupant(WlPart *piece, const WlSegment *segment);
/* Whether the subject is the section that an irqsoff or preemptoff tracer reports. */
gboolean wl_subject_is_section(const WlTrial *trial, gboolean *interrupts_off);
/* "do_sys_poll ← poll", from stacks taken meanwhile; or NULL. */
const char *wl_phrase_kernel_code(WlWords *words, const WlExplanation *found);
void wl_say_kernel_code(WlWords *words, const WlExplanation *found);
/* Says to move the main part's task away from the victim's CPU. */
void wl_advise_parting(WlWords *words, const WlExplanation *found);
