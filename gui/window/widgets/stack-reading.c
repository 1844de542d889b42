#include "widgets/stack-reading.h"

#include "explain/code.h"
#include "kernel/stacks.h"

typedef struct {
    WlTrace *trace;
    WlExplanation *explanation;
    void (*ready)(gpointer owner);
} Reading;

static gpointer read_stacks(gpointer reading, WlJob *job)
{
    wl_explanation_stack(((Reading *)reading)->explanation, WL_STACK_OF_VICTIM);
    return reading;
}

static void tell_owner(gpointer owner, gpointer reading)
{
    ((Reading *)reading)->ready(owner);
}

static void free_reading(gpointer reading)
{
    wl_explanation_unref(((Reading *)reading)->explanation);
    wl_trace_unref(((Reading *)reading)->trace);
    g_free(reading);
}

void wl_await_stacks(WlBackground **slot, const WlExplanation *explanation,
                     void (*ready)(gpointer owner), gpointer owner)
{
    static const WlWork work = {read_stacks, tell_owner, free_reading, NULL};
    if (!explanation || !wl_trace_has_stacks(explanation->trace)) {
        wl_background_cancel(slot);
        ready(owner);
        return;
    }
    Reading reading = {wl_trace_ref(explanation->trace), wl_explanation_ref(explanation), ready};
    wl_background_start(slot, &work, g_memdup2(&reading, sizeof reading), owner);
}
