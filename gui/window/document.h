/*
 * An open trace and how it is being looked at. Widgets change it and listen to it; none of them
 * knows of another.
 *
 * Signal: "changed" (WlChange what)
 */
#pragma once

#include <glib-object.h>

#include "filter/listing.h"
#include "scene.h"

typedef enum {
    WL_CHANGE_VIEW = 1 << 0,
    WL_CHANGE_ROWS = 1 << 1,
    WL_CHANGE_PLOT = 1 << 2, /* Its axis or tasks. */
    WL_CHANGE_KIND = 1 << 3,
    WL_CHANGE_SELECTION = 1 << 4,
    WL_CHANGE_MARKS = 1 << 5,
    WL_CHANGE_EVENT = 1 << 6,
    WL_CHANGE_FOCUS = 1 << 7,
    WL_CHANGE_REVEAL = 1 << 8,       /* wl_document_revealed_task() should scroll into view. */
    WL_CHANGE_SELECTED_ROW = 1 << 9, /* It should scroll into view. */
    WL_CHANGE_NOTES = 1 << 10,
    WL_CHANGE_MESSAGE = 1 << 11,
    WL_CHANGE_TRACES = 1 << 12, /* An added trace was shifted or closed. */
} WlChange;

#define WL_TYPE_DOCUMENT (wl_document_get_type())
G_DECLARE_FINAL_TYPE(WlDocument, wl_document, WL, DOCUMENT, GObject)

/* Does all that would otherwise hold up the first frame. Thread-safe. */
void wl_document_prepare(const WlTrace *trace);
/* Takes `scene`. */
WlDocument *wl_document_new_for_scene(WlScene *scene);
/* Works out the latencies that the scene shows. Thread-safe. */
void wl_document_prepare_kind(const WlScene *scene);

const WlTrace *wl_document_trace(WlDocument *self);
/* Whoever writes to it then calls wl_document_changed(). */
WlScene *wl_document_scene(WlDocument *self);
void wl_document_changed(WlDocument *self, WlChange what);

void wl_document_set_view(WlDocument *self, WlRange view);
/* Whether the user, a session or the command line has chosen what to look at. */
gboolean wl_document_has_chosen_view(WlDocument *self);
/* Counts the view as chosen, even if it is the whole trace. */
void wl_document_keep_view(WlDocument *self);
/* For drags, wheels and held keys: a run of these is one step of the history. */
void wl_document_glide_view(WlDocument *self, WlRange view);
/* Back through the views for a negative `direction`, else forward. */
gboolean wl_document_can_retrace(WlDocument *self, int direction);
void wl_document_retrace(WlDocument *self, int direction);
void wl_document_set_selection(WlDocument *self, WlRange selection);
void wl_document_set_mark(WlDocument *self, guint mark, WlTime time);
/* Takes effect once that kind's latencies have been worked out. */
void wl_document_set_kind(WlDocument *self, WlLatencyKind kind);
/* WlLatencyRow for the whole trace and the current kind. */
const GArray *wl_document_latency_table(WlDocument *self);

/* Fails if that would take the added trace's times out of bounds. */
gboolean wl_document_shift_trace(WlDocument *self, guint source, WlTime offset);
void wl_document_close_trace(WlDocument *self, guint source);

gboolean wl_document_has_task_row(WlDocument *self, guint32 task);
/* Adds the task's row if need be, and scrolls to it. */
void wl_document_show_task(WlDocument *self, guint32 task);
/* The same for many, given as guint32. It scrolls to the last. */
void wl_document_show_tasks(WlDocument *self, const GArray *tasks);
void wl_document_hide_task(WlDocument *self, guint32 task);
guint32 wl_document_revealed_task(WlDocument *self);

/* `focus` may be NULL. */
void wl_document_set_focus(WlDocument *self, const WlExplanation *focus);
/* Also zooms to it, with the rows of all who took part. */
void wl_document_go_to(WlDocument *self, const WlExplanation *focus);

/* Pans if the event is out of view. */
void wl_document_select_listed(WlDocument *self, WlListed event);
/* The same for a row of the main trace, as events/order.h counts them. */
void wl_document_select_event(WlDocument *self, guint64 row);
WlListed wl_document_selected_event(WlDocument *self);
/* Selects the event nearest to `time`; on `cpu`, unless that is negative. Does not pan. */
void wl_document_select_event_near(WlDocument *self, WlTime time, int cpu);
/* The same in any of the traces. */
void wl_document_select_event_in(WlDocument *self, guint source, WlTime time, int cpu);
/* Puts the cursor at exactly `time`, selects the nearest event, and pans if need be. */
void wl_document_go_to_time(WlDocument *self, WlTime time, int cpu);

/* The task that was last clicked, shown or selected, in any view; or WL_NO_TASK. */
guint32 wl_document_selected_task(WlDocument *self);
void wl_document_select_task(WlDocument *self, guint32 task);
/* `row` may be NULL. A task's row selects the task too. */
void wl_document_select_row(WlDocument *self, const WlRow *row);

/* What a key has just led to, to be shown on the timeline and read out. */
void wl_document_say(WlDocument *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *wl_document_message(WlDocument *self);
