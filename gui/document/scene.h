/* All that decides what the timeline shows, in the window or in a figure, whatever its size. */
#pragma once

#include "events/event-set.h"
#include "explain/explain.h"
#include "filter/listing.h"
#include "labels.h"
#include "row.h"
#include "viewport.h"

#define WL_N_MARKS 2

/* A bookmark or note on a time or a range. */
typedef struct {
    WlRange range;
    char *text;
} WlNote;

/* One of the traces on the scene's axis. Its index among them is called its source. */
typedef struct {
    WlTrace *trace;
    GStrv overlays;     /* The files of script lines that were read into it; may be NULL. */
    WlTime offset;      /* Added to its times. */
    WlEventSet *filter; /* The events that get ticks; NULL for all. */
} WlSceneTrace;

typedef struct WlRowLoader WlRowLoader;

typedef struct {
    /* WlSceneTrace. The first is the primary one: the axis is its clock, and analyses are of it. */
    GArray *traces;
    WlTrace *trace; /* The primary one, for short. */
    WlRange view;

    const WlRowKinds *kinds;
    GPtrArray *rows;        /* WlRow; arrange.h has their functions. */
    WlRowLoader *loader;    /* A document's; NULL in any other scene. */
    gboolean awaits_loader; /* It is being arranged for a document, so costly rows can wait. */

    WlLatencyKind kind;
    gboolean linear_axis;
    gboolean plots_chosen_only; /* Only the tasks that have rows, if any do. */
    gboolean plots_victim;      /* Only the focus's task, whatever the last says, */
    gboolean plots_spans;       /* and its spans of the focus's name in place of `kind`. */
    GArray *instances;         /* WlPoint by time: the problem that the focus is one of; or NULL. */
    gboolean counts_from_mark; /* The ruler does, from A. */

    WlRange selection;        /* Or WL_NO_RANGE. */
    WlTime marks[WL_N_MARKS]; /* A and B; or WL_NO_TIME. */
    WlTime cursor;            /* The selected event's time, or WL_NO_TIME, */
    int cursor_cpu;           /* and its CPU. */
    GArray *notes;            /* WlNote, by time. */

    WlExplanation *focus; /* Of the span that is being looked into; or NULL. */
    GVariant *filters;    /* a(ss): "timeline", "list" or "both", and an expression. */
    WlEventSet *hits;     /* What a search found in the primary trace; or NULL. */
} WlScene;

/* The whole trace, with no rows. `overlays` may be NULL. */
WlScene *wl_scene_new(const WlRowKinds *kinds, const WlTrace *trace, GStrv overlays);
WlScene *wl_scene_copy(const WlScene *scene);
/* The same traces and notes, and nothing else. */
WlScene *wl_scene_copy_bare(const WlScene *scene);
void wl_scene_free(WlScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlScene, wl_scene_free)

/* `focus` may be NULL. */
void wl_scene_set_focus(WlScene *scene, const WlExplanation *focus);
/* The primary trace's tasks that the plot shows, as guint32; none for all. */
GArray *wl_scene_plotted_tasks(const WlScene *scene);
/* WL_NO_RANGE for NULL. */
WlRange wl_focus_range(const WlExplanation *focus);
/* Sinks `filters` if it is floating. */
void wl_scene_set_filters(WlScene *scene, GVariant *filters);

/* A list of WlNote that owns their texts, with those of `notes` unless that is NULL. */
GArray *wl_notes_copy(const GArray *notes);
/* Copies `text`. The list stays in order of time. */
void wl_notes_add(GArray *notes, WlRange range, const char *text);
gboolean wl_notes_have(const GArray *notes, const WlNote *note);

static inline WlSceneTrace *wl_scene_source(const WlScene *scene, guint source)
{
    return &g_array_index(scene->traces, WlSceneTrace, source);
}

static inline const WlTrace *wl_scene_trace_of(const WlScene *scene, guint source)
{
    return wl_scene_source(scene, source)->trace;
}

static inline WlTime wl_scene_offset_of(const WlScene *scene, guint source)
{
    return wl_scene_source(scene, source)->offset;
}

/* Without rows. Returns its source. There can be WL_MAX_LISTED_TRACES in all. */
guint wl_scene_add_trace(WlScene *scene, const WlTrace *trace, GStrv overlays);
/* The next four are for added traces. This one fails if the times would go out of bounds. */
gboolean wl_scene_shift_trace(WlScene *scene, guint source, WlTime offset);
/* Its name and its CPUs, with the host's vCPU threads if it and the primary are host and guest. */
void wl_scene_add_rows_of_trace(WlScene *scene, guint source);
void wl_scene_remove_trace(WlScene *scene, guint source);
/* A copy in which this trace is the primary one. */
WlScene *wl_scene_with_primary(const WlScene *scene, guint source);

/* What all of its traces cover. */
WlRange wl_scene_extent(const WlScene *scene);
/* The widest view. */
WlRange wl_scene_whole(const WlScene *scene);
/* The events of all its traces; of a trace that `only` has, just those. `only` may be NULL. */
WlListing wl_scene_listing(const WlScene *scene, const WlListing *only);
/* Only these events get ticks; NULL for all. */
void wl_scene_filter_ticks(WlScene *scene, const WlListing *only);
