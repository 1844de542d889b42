/* The stretches in which priority inheritance lifted a task, and who lent the priority. */
#include <glib/gi18n-lib.h>

#include "frame.h"
#include "report/account.h"

static void free_track(gpointer steps)
{
    wl_steps_clear(steps);
    g_free(steps);
}

/* By task, for those that have any: steps whose payload is the index of a boost. */
static gpointer make_tracks(const WlTrace *trace, guint unused)
{
    GHashTable *tracks = g_hash_table_new_full(NULL, NULL, NULL, free_track);
    for (guint i = 0; i < trace->boosts->len; i++) {
        const WlBoost *boost = &g_array_index(trace->boosts, WlBoost, i);
        WlSteps *steps = g_hash_table_lookup(tracks, GUINT_TO_POINTER(boost->task));
        if (!steps)
            g_hash_table_insert(tracks, GUINT_TO_POINTER(boost->task), steps = g_new0(WlSteps, 1));
        wl_steps_append(steps, boost->start, wl_span_value(1, i));
        wl_steps_append(steps, boost->end, 0);
    }
    return tracks;
}

static const WlSteps *track_of(const WlTrace *trace, guint32 task)
{
    static const WlDerived derived = {make_tracks, (GDestroyNotify)g_hash_table_unref};
    return g_hash_table_lookup((GHashTable *)wl_trace_derive(trace, &derived, 0),
                               GUINT_TO_POINTER(task));
}

static gboolean exists(const WlTrace *trace, guint32 task)
{
    return track_of(trace, task) != NULL;
}

static char *title(const WlTrace *trace, guint32 task)
{
    return g_strdup_printf(_("Priority boosts of %s"), wl_trace_task(trace, task)->name);
}

static const WlBoost *boost_of(const WlTrace *trace, guint32 value)
{
    return &g_array_index(trace->boosts, WlBoost, wl_span_payload(value));
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const WlTheme *theme = frame->theme;
    wl_frame_subheading(frame, heading, _("Priority boosts"));
    WlPiece piece;
    for (WlSweep sweep = wl_sweep(frame, track_of(frame->trace, row->id));
         wl_sweep_next(&sweep, &piece);) {
        WlBox bar = {piece.x, box.y + 3, piece.width, box.height - 7};
        wl_canvas_fill(frame->canvas, bar, theme->blocked);
        if (bar.width < WL_MIN_LABELLED_WIDTH)
            continue;
        const WlBoost *boost = boost_of(frame->trace, piece.value);
        g_autofree char *donor =
            boost->donor == WL_NO_TASK
                ? NULL
                : g_strdup_printf(_("from %s"), wl_frame_task_name(frame, boost->donor));
        wl_frame_label(frame, bar, wl_format_priority(boost->priority).text, donor,
                       WL_TEXT_SMALL | WL_TEXT_BOLD, theme->text_on_strong);
    }
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlSteps *steps = track_of(probe->trace, row->id);
    guint32 step = wl_probe_step(probe, steps);
    if (step == WL_NO_STEP)
        return;
    const WlBoost *boost = boost_of(probe->trace, steps->values[step]);
    hit->title = g_strdup(_("Priority boost"));
    hit->text = wl_tell_boost(probe->trace, boost, NULL);
    hit->task = boost->donor;
    wl_hit_set_span(hit, probe->trace, (WlRange){boost->start, boost->end});
}

const WlRowClass wl_boosts_row = {
    .name = "boosts",
    .scope = WL_SCOPE_TASK,
    .automatic = TRUE,
    .exists = exists,
    .title = title,
    .height = 23,
    .draw = draw,
    .hit = hit_row,
};
