/*
 * Further traces on a scene's axis. Their rows all have the kind wl_companion_row, so that code
 * which knows of one trace only never takes their ids for that trace's.
 */
#pragma once

#include "filter/listing.h"
#include "scene.h"

#define WL_MAX_COMPANIONS (WL_MAX_LISTED_TRACES - 1)

/* As an `own_kind`, it is the band that names the trace. */
extern const WlRowClass wl_companion_row;

/* `source` is 0 for the scene's own trace. */
const WlTrace *wl_scene_trace_of(const WlScene *scene, guint source);
WlTime wl_scene_offset_of(const WlScene *scene, guint source);
/* The events of all its traces; of a trace that `only` has, just those. `only` may be NULL. */
WlListing wl_scene_listing(const WlScene *scene, const WlListing *only);
/* Only these events get ticks; NULL for all. */
void wl_scene_filter_ticks(WlScene *scene, const WlListing *only);

/* Without rows. Returns its number. */
guint wl_scene_add_companion(WlScene *scene, const WlTrace *trace);
/* Its name and its CPUs, with the host's vCPU threads if it and the first are host and guest. */
void wl_scene_add_companion_rows(WlScene *scene, guint source);
void wl_scene_remove_companion(WlScene *scene, guint source);
/* Fails if that would take its times out of bounds. */
gboolean wl_scene_shift_companion(WlScene *scene, guint source, WlTime offset);
/* The same rows, view and notes, with this companion as the main trace and on its clock. */
WlScene *wl_scene_promote(const WlScene *scene, guint source);
/* "+1.5 ms" */
WlLabel wl_offset_label(WlTime offset);
