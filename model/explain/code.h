/* Where in their code those were who took part in a delay. */
#pragma once

#include "events/stack.h"
#include "explain/explain.h"

typedef enum {
    WL_STACK_OF_VICTIM,  /* Where it waited, or spent its time. */
    WL_STACK_OF_WAKER,   /* Where that woke the victim. */
    WL_STACK_OF_CULPRIT, /* Where that spent the time, on or off the CPU. */
    WL_N_STACK_ROLES,
} WlStackRole;

typedef struct {
    WlStackRole role;
    guint32 task;
    GArray *frames; /* WlStackFrame, innermost first. Their texts last as long as the trace. */
    const WlStackFrame *site; /* The innermost in the user's own code, or NULL. */
    gboolean is_sampled;      /* The task was running there. */
    gboolean is_unusual;      /* The victim's other cycles hardly run it. */
} WlCallStack;

/* NULL if the trace does not show it. All are read from the file at the first call. */
const WlCallStack *wl_explanation_stack(const WlExplanation *explanation, WlStackRole role);
/* Only the function of the victim's `site`, or NULL. It lasts as long as the trace. */
const char *wl_victim_s_site_name(const WlExplanation *explanation, WlPass *pass);
/* Where a thread rests, or happened to be preempted, says nothing of why it was late. */
gboolean wl_victim_s_site_matters(const WlExplanation *explanation);
/* Whether it is the kernel's, a language's runtime, or a header of theirs. */
gboolean wl_frame_is_system(const WlStackFrame *frame);
void wl_call_stacks_free(WlCallStack *stacks);
