/* All that decides what the timeline shows, in the window or in a figure, whatever its size. */
#pragma once

#include "events/event-set.h"
#include "explain/explain.h"
#include "row.h"

#define WL_N_MARKS 2

/* A bookmark or note on a time or a range. */
typedef struct {
    WlRange range;
    char *text;
} WlNote;

/* A further trace on the same axis. arrange/companions.h has its functions. */
typedef struct {
    WlTrace *trace;
    WlTime offset;      /* Added to its times. */
    WlEventSet *filter; /* As the scene's own. */
} WlCompanion;

struct WlScene {
    WlTrace *trace;
    WlRange view;
    GPtrArray *rows; /* WlRow */

    WlLatencyKind kind;
    gboolean linear_axis;
    gboolean plots_chosen_only; /* Only the tasks that have rows, if any do. */

    WlRange selection;        /* Or WL_NO_RANGE. */
    WlTime marks[WL_N_MARKS]; /* A and B; or WL_NO_TIME. */
    WlTime cursor;            /* The selected event's time, or WL_NO_TIME, */
    int cursor_cpu;           /* and its CPU. */
    GArray *notes;            /* WlNote, by time. */

    WlExplanation *focus; /* Of the span that is being looked into; or NULL. */
    WlEventSet *filter;   /* The events that get ticks; NULL for all. */
    WlEventSet *hits;     /* What a search found; or NULL. */

    gboolean counts_from_mark; /* The ruler does, from A. */
    GArray *companions;        /* WlCompanion; numbered from 1. */
    GStrv layers;              /* The files of script lines that lie over `trace`; may be NULL. */
};

/* The whole trace, with no rows. */
WlScene *wl_scene_new(const WlTrace *trace);
WlScene *wl_scene_copy(const WlScene *scene);
void wl_scene_free(WlScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlScene, wl_scene_free)

/* Does what is costly for a first frame. Thread-safe. */
void wl_scene_prepare(const WlTrace *trace);

/* The plot, where there can be one, and the listed CPUs; for NULL or none, all that have events. */
void wl_scene_add_default_rows(WlScene *scene, const GArray *cpus);
WlRow *wl_scene_find_row(const WlScene *scene, const WlRowClass *kind, guint32 id);
/* Adds the row at the end, unless it is there already. */
WlRow *wl_scene_add_row(WlScene *scene, const WlRowClass *kind, guint32 id);
void wl_scene_remove_row(WlScene *scene, const WlRowClass *kind, guint32 id);
/* A CPU's row, with those that belong under it. */
void wl_scene_add_cpu(WlScene *scene, guint32 cpu);
/* A task's row, with those that belong under it. */
void wl_scene_add_task(WlScene *scene, guint32 task);
void wl_scene_remove_task(WlScene *scene, guint32 task);
/* `focus` may be NULL. */
void wl_scene_set_focus(WlScene *scene, const WlExplanation *focus);
/* Copies `text`, and returns the note's place. */
guint wl_scene_add_note(WlScene *scene, WlRange range, const char *text);

/* What all of its traces cover. */
WlRange wl_scene_extent(const WlScene *scene);
/* The widest view. */
WlRange wl_scene_whole(const WlScene *scene);
