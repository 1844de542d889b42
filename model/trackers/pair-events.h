/* The events of which two make a span, and those that give such spans their names. */
#pragma once

#include "trackers/facts.h"

typedef enum {
    WL_PAIR_NONE,
    WL_PAIR_CALLBACK,  /* On its thread. The first key is its address. */
    WL_PAIR_GPU_QUEUE, /* From submission until the driver has it. The keys are its fence. */
    WL_PAIR_GPU_JOB,   /* From then until it is done. */
    WL_PAIR_VBLANK,    /* Until the next. The keys are the CRTC and its count. */
} WlPairKind;

/* What an event says of the object at its first key, which is part of that at its second. */
typedef enum {
    WL_LINK_NONE,
    WL_LINK_NEW, /* It has this owner and label, whatever had the address before. */
    WL_LINK_OWNER,
    WL_LINK_SYMBOL, /* The label serves if it has no owner. */
} WlLinkKind;

/* One event may end a span and begin the next. */
typedef union {
    struct {
        guint8 begins : 4, ends : 4; /* WlPairKind */
        guint8 link;                 /* WlLinkKind */
    };
    guint16 bits;
} WlPairRole;

/* Its kind is WL_FACT_NONE for other events. */
WlFactPlan wl_pair_plan(const WlEventType *type);
gboolean wl_pair_take(const WlFactPlan *plan, const WlEvent *event, WlNames *names,
                      WlNameCache *cache, WlFact *fact);
