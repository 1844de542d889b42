/* The kernel's events, and how the user's choice of them differs from the preset's. */
#pragma once

#include <glib.h>

typedef struct {
    char *system, *name, *id; /* The id is "SYSTEM:NAME". */
    gboolean in_preset;
    gboolean added, removed; /* By the user. These outlast a change of preset. */
} WlKernelEvent;

/* An array of WlKernelEvent, in which those of one system are neighbours. */
GArray *wl_event_choice_new(void);
void wl_event_choice_append(GArray *events, const char *system, const char *name);
/* `patterns` are as for the recorder's -e and --exclude. */
void wl_event_choice_set_preset(GArray *events, GStrv patterns, GStrv excluded);
void wl_event_choice_add_arguments(const GArray *events, GStrvBuilder *arguments);

gboolean wl_kernel_event_is_chosen(const WlKernelEvent *event);
void wl_kernel_event_choose(WlKernelEvent *event, gboolean chosen);
/* A search that is no glob finds any event whose id contains it. */
gboolean wl_kernel_event_is_found(const WlKernelEvent *event, const char *search);
