/*
 * An explanation in words, made on request and in the user's language. Every name goes through the
 * namer, which may be NULL. The caller frees what is not const.
 */
#pragma once

#include "base/namer.h"
#include "explain/code.h"

/* "Wake-up latency", "Span “cycle”" */
char *wl_tell_what(const WlExplanation *explanation, WlNamer *namer);
/* "higher-priority", as in JSON. */
const char *wl_reason_name(const WlExplanation *explanation);
/* "Higher priority" */
const char *wl_tell_reason(const WlExplanation *explanation);
/* "behind sensor-fusion" */
char *wl_tell_headline(const WlExplanation *explanation, WlNamer *namer);
/* The same without thread ids, for all delays of its kind. */
char *wl_tell_common_headline(const WlExplanation *explanation, WlNamer *namer);
/* "audio-engine waited 36.9 ms behind sensor-fusion" */
char *wl_tell_title(const WlExplanation *explanation, WlNamer *namer);
/* What happened, and why. It may read a few thousand events from the file. */
char *wl_tell_summary(const WlExplanation *explanation, WlNamer *namer);
/* The same in few words, to follow the title on a slide. */
char *wl_tell_gist(const WlExplanation *explanation, WlNamer *namer);
/* What to change, or NULL if the trace suggests nothing. */
char *wl_tell_remedy(const WlExplanation *explanation, WlNamer *namer);
/* The circumstances, and what the trace cannot say. */
GStrv wl_tell_notes(const WlExplanation *explanation, WlNamer *namer);

/* "hard-interrupt", as in JSON. */
const char *wl_part_kind_name(WlPartKind kind);
char *wl_tell_part(const WlExplanation *explanation, const WlPart *part, WlNamer *namer);

/* "victim", as in JSON. */
const char *wl_link_kind_name(WlLinkKind kind);
const char *wl_tell_link_kind(WlLinkKind kind);

/* "waker", as in JSON. */
const char *wl_stack_role_name(WlStackRole role);
/* "Where logger woke it" */
char *wl_tell_stack(const WlExplanation *explanation, const WlCallStack *stack, WlNamer *namer);
/* "read_params (synth.c:18)" */
char *wl_tell_frame(const WlTrace *trace, const WlStackFrame *frame, WlNamer *namer);

/* "control-loop boosted logger (RT 10) to RT 50 for 608 µs by priority inheritance." */
char *wl_tell_boost(const WlTrace *trace, const WlBoost *boost, WlNamer *namer);

/* What a figure writes above the row of a task or CPU. */
typedef struct {
    const char *role; /* NULL if it took no part. */
    char *deed;       /* The caller frees it. */
    gboolean is_cause;
} WlCaption;

WlCaption wl_tell_task_caption(const WlExplanation *explanation, guint32 task, WlNamer *namer);
WlCaption wl_tell_cpu_caption(const WlExplanation *explanation, int cpu, WlNamer *namer);
/* The role is NULL unless the reason is one that the states of tasks and CPUs do not show. */
WlCaption wl_tell_reason_caption(const WlExplanation *explanation);
