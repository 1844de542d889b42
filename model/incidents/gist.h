/* What grouping and folding need of an explanation, small enough to keep for every suspect. */
#pragma once

#include "explain/explain.h"

typedef struct {
    const WlJudge *judge;
    WlTime start, end; /* Of its subject, as the explanation has them. */
    guint32 task, culprit;
    guint32 interrupt; /* That is to blame, or WL_NO_INTERRUPT. */
    WlName site;       /* The function in which the victim lost its time. */
    WlCause cause;
    int cpu, priority;
    guint32 n_segments; /* Of its path. */
    guint8 inferred, is_recorder_s;
    guint8 depth; /* Of its main part. */
    guint8 n_links;
    guint32 links[]; /* The tasks of its chain, after the victim. */
} WlGist;

/* For `site`; WL_NO_NAME where it does not matter. It can be costly. */
WlName wl_victim_s_function(const WlExplanation *found, WlPass *pass);
const WlGist *wl_gist_new(WlArena *arena, const WlExplanation *found, WlName site);
