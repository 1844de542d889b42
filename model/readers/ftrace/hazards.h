/*
 * What in a record would bring libtraceevent down when it prints by a given format. It trusts
 * lengths, indices and divisors, and a trial run does not take every branch.
 */
#pragma once

#include <event-parse.h>

#include "store/event.h"

/* Printing a harmless record reaches no further than this into the memory that holds it. */
#define WL_RECORD_ROOM (12 << 16)
#define WL_MAX_HAZARDS 8

typedef struct {
    const WlField *fields[WL_MAX_HAZARDS];
    guint count;
} WlFieldList;

typedef struct {
    gboolean is_hopeless; /* Some hazard is computed, or there whatever the record. */
    guint32 least_size;   /* Of a record in which every open-ended field begins. */
    WlFieldList lengths;  /* With indices and widths. */
    WlFieldList divisors;
} WlHazards;

void wl_hazards_find(WlHazards *hazards, const WlEventType *type, const struct tep_event *format);
gboolean wl_hazards_spare(const WlHazards *hazards, const WlEvent *event);
/* Our own description of the field that `arg` names, or NULL. */
const WlField *wl_field_of_argument(const WlEventType *type, const struct tep_print_arg *arg);
