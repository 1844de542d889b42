/*
 * The open traces and how they are being looked at. Widgets read its scene, change it through these
 * functions, and listen to its signal; none of them knows of another.
 *
 * Signal: "changed" (WlChange what), with 0 if a new drawing is all that it takes.
 */
#pragma once

#include <glib-object.h>

#include "arrange.h"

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
    WL_CHANGE_TRACES = 1 << 12,   /* An added trace was shifted or closed. */
    WL_CHANGE_FILTERS = 1 << 13,  /* Or their errors. */
    WL_CHANGE_LISTED = 1 << 14,   /* The filters' results are in. */
    WL_CHANGE_ACTIVITY = 1 << 15, /* There is no delay to open on. */
} WlChange;

#define WL_TYPE_DOCUMENT (wl_document_get_type())
G_DECLARE_FINAL_TYPE(WlDocument, wl_document, WL, DOCUMENT, GObject)

/* Works out the latencies of this kind, which would hold up the first frame. Thread-safe. */
void wl_document_prepare(const WlTrace *trace, WlLatencyKind kind);
/* Takes `scene`. */
WlDocument *wl_document_new(WlScene *scene);

const WlScene *wl_document_scene(WlDocument *self);
/* The primary one. */
const WlTrace *wl_document_trace(WlDocument *self);
/* For when something that rows show has been derived. */
void wl_document_redraw(WlDocument *self);

void wl_document_set_view(WlDocument *self, WlRange view);
/* Whether the user, a session or the command line has chosen what to look at. */
gboolean wl_document_has_chosen_view(WlDocument *self);
/* Counts the view as chosen, even if it is the whole trace. */
void wl_document_keep_view(WlDocument *self);
/* For drags, wheels and held keys: a run of these is one step of the history. */
void wl_document_glide_view(WlDocument *self, WlRange view);
/* Back through the views for a negative `direction`, else forward. */
gboolean wl_document_can_step_history(WlDocument *self, int direction);
void wl_document_step_history(WlDocument *self, int direction);
void wl_document_set_selection(WlDocument *self, WlRange selection);
void wl_document_set_mark(WlDocument *self, guint mark, WlTime time);
void wl_document_count_from_mark(WlDocument *self, gboolean counts);
/* Whose points the plot shows, in the order of the toolbar's drop-down. */
typedef enum {
    WL_PLOTS_ALL,
    WL_PLOTS_CHOSEN,
    WL_PLOTS_VICTIM,
} WlPlotsWhom;

void wl_document_set_plot(WlDocument *self, gboolean linear_axis, WlPlotsWhom whom);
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

/* Adds the row if need be, with those that come with it, and selects it. */
void wl_document_show_row(WlDocument *self, WlRowKey key);
/* Adds it, or else removes it with its family. */
void wl_document_toggle_row(WlDocument *self, WlRowKey key);
/* As the first of the rows that scroll. */
void wl_document_add_top_row(WlDocument *self, const WlRowClass *kind, guint32 id);
/* `row` may be NULL. A task's row selects the task too. */
void wl_document_select_row(WlDocument *self, const WlRow *row, gboolean scrolls);
/* Scrolls to the selected row, or else to the task that was last shown. */
void wl_document_reveal(WlDocument *self);
/* arrange.h says what these do to a row's family. */
void wl_document_move_row(WlDocument *self, const WlRow *row, const WlRow *before, gboolean pinned);
void wl_document_nudge_row(WlDocument *self, const WlRow *row, int direction);
void wl_document_resize_row(WlDocument *self, const WlRow *row, double height);
void wl_document_toggle_pinned(WlDocument *self, const WlRow *row);
void wl_document_toggle_collapsed(WlDocument *self, const WlRow *row);
/* Expands them all if any is collapsed. */
void wl_document_toggle_all_collapsed(WlDocument *self);
void wl_document_remove_task_rows(WlDocument *self);
guint wl_document_group_by_process(WlDocument *self);
guint wl_document_add_tasks_of_cpu(WlDocument *self, const WlRow *cpu, WlRange range);

/* `target` is as in WlScene. Blank and repeated filters are dropped. */
void wl_document_add_filter(WlDocument *self, const char *target, const char *expression);
/* A NULL target removes the filter. */
void wl_document_retarget_filter(WlDocument *self, guint index, const char *target);
void wl_document_clear_filters(WlDocument *self);
/* Why a filter is not in force, or NULL. */
const char *wl_document_filter_error(WlDocument *self, guint index);
gboolean wl_document_is_filtering(WlDocument *self);
/* The events that the list shows, and those that get ticks. Good until the next signal. */
WlListing wl_document_listed(WlDocument *self);
WlListing wl_document_ticked(WlDocument *self);
/* What a search found; may be NULL. */
void wl_document_set_hits(WlDocument *self, const WlEventSet *hits);

/* Replaces the note at `index`, or adds one if there is none. A NULL text removes it. */
void wl_document_put_note(WlDocument *self, guint index, WlRange range, const char *text);

/* `focus` may be NULL. */
void wl_document_set_focus(WlDocument *self, const WlExplanation *focus);
/* Also zooms to it, with the rows of all who took part. */
void wl_document_go_to(WlDocument *self, const WlExplanation *focus);
/* Likewise, and the plot turns to the incident's own measure and thread. */
void wl_document_go_to_incident(WlDocument *self, const WlExplanation *focus);
/* The places of the focus's problem, as WlPoint. It sorts and keeps them. */
void wl_document_set_instances(WlDocument *self, GArray *points);
/* Adds the row of the task that the focus waited for below the victim's, and does not scroll. */
void wl_document_show_waker(WlDocument *self);
/* For a trace with no incident to show: adds its busiest processes, unless a view or tasks were
 * chosen. */
void wl_document_show_activity(WlDocument *self);

/* Pans if the event is out of view. */
void wl_document_select_listed(WlDocument *self, WlListed event);
/* The same for a row of the primary trace, as events/order.h counts them. */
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

/* What a key has just led to, to be shown on the timeline and read out. */
void wl_document_say(WlDocument *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *wl_document_message(WlDocument *self);
